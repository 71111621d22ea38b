// Return intents, overloads that differ only in them, and inferred return types.
var low, high = 0;
proc bound(isHigh: bool) ref {
  if isHigh then return high;
  return low;
}
bound(true) = 9;
bound(false) -= 1;
bound(true) <=> bound(false);
writeln((low, high));

var stored = 1;
proc slot() ref { write("ref "); return stored; }
proc slot() const ref { write("const-ref "); return stored; }
proc slot() { write("value "); return stored; }
proc increment(ref x: int) { x += 1; }
proc reads(x: int) { }
var copy = slot();
slot() = 2;
increment(slot());
reads(slot());
ref alias = slot();
const ref view = slot();
writeln(stored);

proc squares(param a: int, param b: int) param do return a**2 + b**2;
proc wider(type t) type do return if numBits(t) < 32 then int(32) else int;
proc Vector(size: int) type do return [1..size] real;
var tuple: squares(1, 2)*wider(int(8)), vector: Vector(3);
writeln(tuple.type:string, " ", vector);

proc widened(isWhole: bool) {
  if isWhole then return 1;
  return 2.5;
}
class Thing { }
proc perhaps(exists: bool) {
  if !exists then return nil;
  return new Thing?();
}
proc declared(): real do return 3;
proc filled(): [1..3] real do return 1..3;
writeln((widened(true), widened(false), perhaps(false), perhaps(true), declared(), filled()));

proc baseFirst(n: int) {
  if n <= 1 then return 1;
  return n * baseFirst(n - 1);
}
proc baseLast(n: int) {
  if n > 1 then return n * baseLast(n - 1);
  return 1;
}
proc isEven(n: int): bool do return n == 0 || isOdd(n - 1);
proc isOdd(n: int): bool do return n != 0 && isEven(n - 1);
writeln((baseFirst(5), baseLast(6), isEven(10), isOdd(10)));

// What follows a return is not checked.
proc sizeOf(x) {
  if x.type == int then return 1;
  return x.size;
}
writeln((sizeOf(5), sizeOf("abc")));

proc forwarded() const ref do return slot();
proc views(const ref x: int) { }
forwarded();
views(slot());
writeln();
