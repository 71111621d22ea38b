// Copies of arrays and slices, each of which is one transfer.
use GpuDiagnostics;

record sample { var id: int(32); var at: 2*real; }

proc counts() {
  const seen = getGpuDiagnostics()[0];
  resetGpuDiagnostics();
  return (seen.host_to_device, seen.device_to_host, seen.device_to_device);
}

var Cube: [1..3, 1..4, 1..5] int = [(i, j, k) in {1..3, 1..4, 1..5}] 100 * i + 10 * j + k;
on here.gpus[0] var Device: [Cube.domain] int, Plane: [1..3, 1..5] int, Line: [1..6] int;
startGpuDiagnostics();

Device = Cube;
Plane = Device[.., 2, ..];
var Column: [0..2] int = Plane[.., 4];
writeln(Column, " ", counts());

Line[1..5 by 2] = Cube[2, 3, 2..4];
var Reversed: [1..6] int = Line[.. by -1];
writeln(Reversed, " ", counts());

var Corner: [1..2, 1..2, 1..2] int = Device[2..3, 1..4 by 3, 4..5];
writeln(+ reduce Corner, " ", Corner[2, 2, 1], " ", counts());

Line[2..6] = Line[1..5];
Line[1..0] = Column[1..0];
Reversed = Line;
writeln(Reversed, " ", counts());

var Samples = [i in 1..2] new sample(i: int(32), (i / 2.0, -i: real));
on here.gpus[0] {
  var Moved = Samples;
  forall s in Moved do s.at += (1.0, 1.0);
  Samples = Moved;
}
writeln(Samples, " ", counts());
