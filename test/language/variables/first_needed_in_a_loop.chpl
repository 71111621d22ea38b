// A module's array keeps its type though a parallel loop is the first to mention it.
config const isLate = false;
proc weight(i: int) do return if isLate then Weights[i] else i;
forall i in 1..2 do weight(i);
var Weights: [1..2] int = [10, 20];
writeln(Weights);
