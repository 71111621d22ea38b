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
