// Kernels read and write what the host holds.
record settings { var scale: int; var Table: [0..2] int; var big: 100*int; }
class Node { var value: int; var Parts: [1..2] int; }

var options = new settings(2, [5, 6, 7]);
var Ragged: [1..3] [1..2] int;
var Nodes = [i in 1..3] new Node(i);
var flag: atomic bool, hits: atomic int;
var last = 0;
options.big(42) = 1000;

on here.gpus[0] {
  var A: [0..2] int;
  @assertOnGpu forall i in 0..2 do A[i] = options.scale * options.Table[i] + options.big(40 + i);
  writeln(A);
  @assertOnGpu forall i in 0..2 with (ref options) { options.Table[i] = -i; options.big(i) = i + 1; }
  writeln(options.Table, " ", options.big(2));
  @assertOnGpu forall (i, j) in {1..3, 1..2} do Ragged[i][j] = i * j;
  writeln(Ragged);
  @assertOnGpu forall node in Nodes { node.value *= 2; node.Parts[2] = node.value + 1; }
  writeln([node in Nodes] node.Parts[2]);
  @assertOnGpu forall i in 1..1000 with (ref last) {
    hits.add(1);
    if i == 617 { last = i; flag.write(true); }
  }
  writeln(hits.read(), " ", last, " ", flag.read());
}
