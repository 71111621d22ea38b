// A class that derives from ReduceScanOp serves in reductions, scans and intents.

class Longest: ReduceScanOp {
  type eltType;
  var value: eltType;

  proc identity: eltType do return "";
  proc accumulate(x) do accumulateOntoState(value, x);
  proc accumulateOntoState(ref state, x) { if x.size > state.size then state = x; }
  proc combine(other: borrowed Longest(?)) do accumulate(other.value);
  proc generate() do return value;
  proc clone() do return new unmanaged Longest(eltType=eltType);
}

const Words = ["be", "a", "three", "four"];
writeln(Longest reduce Words);
writeln(Longest scan Words);
var longest = "x";
forall word in Words with (Longest reduce longest) do longest reduce= word + "!";
writeln(longest);

// The built-in operators have class names too.
const Bits = [6, 3];
writeln((SumReduceScanOp reduce Bits, ProductReduceScanOp reduce Bits, MinReduceScanOp reduce Bits));
writeln((MaxReduceScanOp reduce Bits, BitwiseAndReduceScanOp reduce Bits, BitwiseOrReduceScanOp reduce Bits));
writeln((BitwiseXorReduceScanOp reduce Bits, LogicalAndReduceScanOp reduce (Bits > 3)));
writeln(LogicalOrReduceScanOp scan (Bits < 6));

// An intent may name an instance. The tasks' state has the identity's type, and the outer value has its own way in.
class CountAbove: ReduceScanOp {
  type eltType;
  var limit: int, value: int;
  proc identity do return 0;
  proc accumulate(x) { value += x; }
  proc initialAccumulate(outer) { value += 100 * outer: int; }
  proc accumulateOntoState(ref state: int, x) { if x > limit then state += 1; }
  proc combine(other) { value += other.value; }
  proc generate() do return value;
  proc clone() do return new unmanaged CountAbove(eltType, limit);
}
const aboveSeven = new unmanaged CountAbove(int, 7);
var large = 0, positive = 2.0, whole = 4.0;
forall i in 1..10 with (aboveSeven reduce large) do large reduce= i;
forall i in -1..2 with (CountAbove(int) reduce positive, SumReduceScanOp(int) reduce whole) {
  positive reduce= i;
  whole reduce= i;
}
writeln(large, " ", positive, " ", whole);
delete aboveSeven;
