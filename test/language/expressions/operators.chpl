// Precedence, and the operators on integers, reals and bools at run time.
var one = 1, two = 2, three = 3, seven = 7;

writeln((-two**2, two**three**2, one + two * three, one + one << 1, 8 + one & three, seven & three == three));
writeln((one | two ^ three & one, seven - two - one, 100 / 10 / two, !(one < two) || two < three && one == 1));
writeln((1..two + two, + reduce [1, 2] * three, three:real / two, ~one * two));

writeln((seven / two, -seven / two, (-seven) % three, seven % (-three), mod(-seven, three)));
writeln((two**10, two**(-one), one**(-one), (-one)**(-three), 0**(one - 1), 2.0**(-three), 16.0**0.25));
writeln(((-8 * one) >> 1, (0x80:uint(8)) >> seven, one << 62, ~0:uint(8), 5.5 % two));

// Integers of different signs compare by value.
var minusOne = -1, largest = max(uint), tiny: int(8) = -1, byte: uint(8) = 255;
writeln((minusOne < largest, minusOne == largest, tiny < byte, tiny == byte, byte < 300, largest > -1));

var yes = true, no = false;
writeln((yes | no, yes & no, yes ^ yes, yes + yes, yes > no, !seven));

var x = 5;
x |= 2; write(x, " ");
x %= 3; write(x, " ");
x ^= 2; write(x, " ");
x <<= 2; write(x, " ");
x **= 2; write(x, " ");
x >>= 3; write(x, " ");
x &= 6; write(x, " ");
x -= 11; write(x, " ");
x /= 2; write(x, " ");
x *= -1; writeln(x);

writeln(if yes then 1 else 2.5, " ", if true then 1 else "unchecked".noSuchMethod());
writeln(let side = three, area = side * side in area + side);
writeln(for i in 1..6 do if i % 2 == 0 then i * i);
