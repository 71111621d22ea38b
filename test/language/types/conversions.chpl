// Which conversions are implicit, which types operators give, and what casts do.
proc row(type from) {
  proc cell(type to) do write(if isCoercible(from, to) then "y" else "-");
  cell(bool); write(" ");
  cell(int(8)); cell(int(16)); cell(int(32)); cell(int); write(" ");
  cell(uint(8)); cell(uint(16)); cell(uint(32)); cell(uint); write(" ");
  cell(real(32)); cell(real); write(" ");
  cell(imag(32)); cell(imag); write(" ");
  cell(complex(64)); cell(complex);
  writeln(" ", from:string);
}
row(bool); row(int(16)); row(int); row(uint(16)); row(uint);
row(real(32)); row(real); row(imag(32)); row(imag); row(complex(64)); row(complex);

proc types(values...) {
  for param i in 0..<values.size do write(if i > 0 then " " else "", values(i).type:string);
  writeln();
}
var i8: int(8), i16: int(16), i32: int(32), i64: int, u8: uint(8), u32: uint(32), u64: uint;
var r32: real(32), m32: imag(32), m64: imag;
types(i8 + i16, i16 + u8, i32 + u32, i64 + u32, i64 + u64, true + true, i32 << i64);
types(i32 + r32, r32 + m32, r32 + m64, m64 * m64, m64 * 2);
// A param narrows to the other operand's type if it fits.
types(i8 + 1, u8 + 1, i8 + 1000, r32 * 0.1, r32 + 1, r32 + 2.0i);

var minusOne = -1, big = 300, fraction = 1.9, z = 1.5 + 2.5i;
writeln((minusOne:uint(8), minusOne:uint(32), big:int(8), (big - 100):int(8), minusOne:int(8):uint));
writeln((fraction:int, (-fraction):int, fraction:bool, 0.0:bool, true:real, fraction:imag, 2.0i:real));
writeln((z:real, z:imag, z:complex(64), fraction:complex, 2.0i:complex, (1, 2.5):complex));
writeln(("12":int, "-1.5e1":real, "true":bool, "2.0i":imag, "1.0 + 2.0i":complex, 12:string + 0.5:string));
try { writeln("12x":int); } catch e: IllegalArgumentError { writeln("not a number"); }

writeln((isSubtype(int(8), int), isSubtype(int(8), integral), isSubtype(real, numeric)));

// A record converts through `init=`, `=` and `:`.
record Celsius {
  var degrees: real;
  proc init=(other: Celsius) { degrees = other.degrees; }
  proc init=(value: real) { degrees = value; }
}
operator =(ref target: Celsius, source: Celsius) { target.degrees = source.degrees; }
operator =(ref target: Celsius, value: real) { target.degrees = value + 0.5; }
operator :(value: real, type t: Celsius) { var made: Celsius = value; return made; }
operator :(value: Celsius, type t: int) do return value.degrees:int;
proc boiling(): Celsius do return 100.0;

var heat: Celsius = 20.0;
writeln(heat);
heat = 30.0;
writeln((heat, heat:int, 5.0:Celsius, boiling()));
