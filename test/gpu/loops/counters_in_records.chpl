// Atomic updates of one field leave the others alone, even one whose bits would be a signalling NaN.
record bin { var total: atomic real(32); var tag: int(32) = -5_000_000; }

for place in (here, here.gpus[0]) do on place {
  var Bins: [0..3] bin;
  forall i in 1..8000 with (ref Bins) do Bins[i % 4].total.add(1, memoryOrder.relaxed);
  for b in Bins do writeln(b.total.read(), " ", b.tag);
}
