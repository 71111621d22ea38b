// The expected values come from a separate implementation of PCG. Those of real and uint(16) match a Chapel primer.
use Random;

proc show(type t) {
  var stream = new randomStream(t, 17);
  var A: [1..3] t;
  for a in A do a = stream.next();
  writeln(t: string, ": ", A);
}

proc show(low, high) {
  var A: [1..4] low.type;
  fillRandom(A, low, high, seed=17);
  writeln(low, " to ", high, ": ", A);
}

show(bool);
show(int(8));
show(uint(16));
show(int(32));
show(int);
show(uint);
show(real(32));
show(real);
show(imag);
show(complex(64));
show(complex);

show(-100: int(8), 100: int(8));
show(1, 6);
// A quarter of the draws are rejected.
show(0: uint(32), 3221225471: uint(32));
show(0, 3221225471);
show(-5000000000, 5000000000);
show(-10.0, 10.0);

var stream = new randomStream(real, 17);
stream.skipTo(7);
var copy = stream;
writeln(stream.next(), " ", stream.next(), " ", copy.next(), " ", stream);
var old = new RandomStream(real, 17);
writeln(old.getNth(4), " ", old.getNext());
writeln((new randomStream(int)).seed != (new randomStream(int)).seed);
