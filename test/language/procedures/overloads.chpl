// Which of several candidates is the most specific.
var i8: int(8), i32: int(32), i64: int, u32: uint(32), u64: uint, r32: real(32);

// The same kind of number comes first, then the same width.
proc number(x: int) do return "int";
proc number(x: int(32)) do return "int32";
proc number(x: real) do return "real";
proc number(x: real(32)) do return "real32";
proc number(x: complex) do return "complex";
writeln((number(1), number(i8), number(u32), number(u64), number(true), number(r32), number(1.0), number(1.0i)));

proc fraction(x: real) do return "real";
proc fraction(x: real(32)) do return "real32";
writeln((fraction(i64), fraction(i32), fraction(i8), fraction(1)));

proc plus(a: int(32), b: int(32)) do return "int32";
proc plus(a: int, b: int) do return "int";
proc plus(a: uint(32), b: uint(32)) do return "uint32";
proc plus(a: uint, b: uint) do return "uint";
proc plus(a: real, b: real) do return "real";
writeln((plus(i32, i64), plus(i32, u32), plus(i64, u64), plus(i32, 1), plus(u32, 1), plus(1, 2), plus(i64, 1.0)));

// Arguments that are not params decide before those that are, and narrowing a param is a last resort.
proc mixed(a: int(32), b: real) do return "first";
proc mixed(a: int, b: int) do return "second";
proc narrows(x: int(8)) do return "int8";
proc narrows(x: real) do return "real";
writeln((mixed(i32, 1), narrows(1), narrows(i8)));

// The less generic wins a tie, but an exact generic match beats a conversion.
proc generic(x: int) do return "int";
proc generic(x: integral) do return "integral";
proc generic(x) do return "any";
writeln((generic(1), generic(i8), generic("s")));

record Pair { type first, second; }
proc partial(p: Pair(int, ?)) do return "int first";
proc partial(p: Pair(?)) do return "any pair";
writeln((partial(new Pair(int, real)), partial(new Pair(real, real))));

proc known(param x: int) do return "param";
proc known(x: int) do return "value";
proc guarded(x) where isReal(x) do return "where";
proc guarded(x) do return "plain";
writeln((known(1), known(i64), guarded(1.0), guarded(1)));

class Animal { }
class Dog: Animal { }
class Puppy: Dog { }
proc nearest(x: borrowed Animal) do return "animal";
proc nearest(x: borrowed Dog) do return "dog";
proc exact(x: borrowed Animal) do return "animal";
proc exact(x) do return "any";
var animal = new Animal(), puppy = new Puppy();
writeln((nearest(animal), nearest(puppy), exact(animal.borrow()), exact(puppy.borrow())));

// Promotion loses to a whole array, and an outer scope to an inner one.
proc whole(x: int) do return "element";
proc whole(x: []) do return "array";
writeln(whole([1, 2]));
{
  proc number(x: real) do return "inner";
  proc whole(x: int) do return "inner";
  writeln(number(1), " ", whole([1, 2]));
}

proc width(a: int(8), b: int(8)) do return "int8";
proc width(a: int, b: int) do return "int";
writeln((width(i8, 1), width(1:int(8), 1)));

// A user's operator hides the predefined one, and `isTrue` extends `&&` and `||`.
{
  operator ==(a: real, b: real) do return abs(a - b) < 1e-9;
  var tenth = 0.1;
  record Switch { var isOn: bool; }
  proc isTrue(s: Switch) do return s.isOn;
  writeln((tenth + 0.2 == 0.3, new Switch(true) && new Switch(false), new Switch(false) || new Switch(true)));
}

proc elements(A: [] int) do return "ints";
proc elements(A: []) do return "any";
writeln((elements([1]), elements([1.0])));

// A last resort is not even looked at while another overload fits.
proc pick(x: real) do return "converted";
pragma "last resort" proc pick(x) where x(0).type == int do return "last resort";
// Actuals after a variadic formal's may go to a formal that has a default.
proc total(counts: int..., scale = 1.0) do return (+ reduce counts) * scale;
writeln(pick(1), " ", pick((1, 2)), " ", total(1, 2), " ", total(1, 2, 0.5));

// An operator that replaces a built-in one can still reach it.
{
  operator %(a: int(8), b: int(8)) do return __primitive("%", __primitive("+", __primitive("%", a, b), b), b);
  var negative = -7: int(8), modulus = 3: int(8);
  writeln(negative % modulus);
}
