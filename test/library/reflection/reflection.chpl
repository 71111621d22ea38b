// Fields, calls and places, as the compiler sees them.

use Reflection;

record sample {
  type unit;
  param digits: int;
  var amount: unit;
  const name = "mass";
  proc scaled(by_: int) do return amount * by_;
  proc type blank() do return 0;
}
var s = new sample(real, 3, 1.5);
writeln(getNumFields(s.type), " ", getFieldName(s.type, 2), " ", getFieldIndex(s.type, "name"));
writeln(hasField(s.type, "digits"), " ", hasField(s.type, "scaled"), " ", getFieldIndex(s.type, "missing"));
param digits = getField(s, 1);
writeln(getField(s, 0): string, " ", getField(s, "unit"): string, " ", digits, getField(s, "digits"));
getFieldRef(s, 2) += 1;
getFieldRef(s, "amount") *= 2;
writeln(getField(s, 2), " ", getField(s, "name"));
writeln(isFieldBound(s.type, "unit"), " ", isFieldBound(sample(int, ?), 0), " ", isFieldBound(sample(int, ?), "digits"));

class Animal { var legs = 4; }
class Dog: Animal { var tricks = 2; }
const dog = new Dog();
getFieldRef(dog, "tricks") = 3;
getFieldRef(dog, 0) = 5;
for param i in 0..<getNumFields(Dog) do write(getFieldName(Dog, i), "=", getField(dog, i), ";");
writeln();

proc halve(x: real) do return x / 2;
proc tick() {}
writeln((canResolve("halve", 1), canResolve("halve", "one"), canResolve("tick"), canResolve("absent")));
writeln((canResolve("+", 1, 2), canResolve("+", s, s)));
writeln((canResolveMethod(s, "scaled", 2), canResolveMethod(s, "scaled"), canResolveMethod("a", "toUpper")));
writeln((canResolveTypeMethod(s.type, "blank"), canResolveTypeMethod(s.type, "blank", 1)));

proc whereAmI() do return (getLineNumber(), getFileName(), getRoutineName(), getModuleName());
writeln(whereAmI());
