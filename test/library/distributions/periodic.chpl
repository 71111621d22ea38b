// A periodic stencil's arrays keep copies of the opposite edges, which only `updateFluff` refreshes.

use StencilDist;

var Torus = {1..2, 1..3} dmapped new stencilDist({1..2, 1..3}, fluff=(1, 1), periodic=true);
var A: [Torus] int;
forall (i, j) in Torus with (ref A) do A[i, j] = 10 * i + j;
writeln(A[0, 1], " ", A.domain, " ", A.size, " ", + reduce A);
A.updateFluff();
for i in 0..3 do writeln([j in 0..4] A[i, j]);

var B = A, C = A + 100, Same: [A.domain] real = A;
B[2, 3] = 0;
C.updateFluff();
Same.updateFluff();
writeln((B[0, 0], C[0, 0], Same[3, 4]));
A <=> B;
writeln(A[2, ..], " | ", B.noFluffView()[2, 3], " ", Torus == {1..2, 1..3}, " ", Torus by 2);

var Plain: [1..2, 1..3] int = B;
Plain[Torus] += 1;
A = Plain;
forall (a, b) in zip(A, B) do a -= b;
writeln(A);

Torus = {1..3, 1..3};
B.updateFluff();
writeln((A.size, B.size, Same.size), " ", B[0, 1], " ", B[4, 1]);

// The shift of a ring, over a strided domain and with `periodic` known only when it runs.
config const wraps = true;
var Ring = stencilDist.createArray(0..9 by 3, int, fluff=(2,), periodic=wraps);
Ring = [1, 2, 3, 4];
Ring.updateFluff();
const Shifted = [i in Ring.domain] Ring[i - 6];
writeln(Shifted, " | ", [i in Ring.domain] "<" + Ring[i + 3]: string);

const Open = stencilDist.createDomain(1..3, fluff=(1,), periodic=!wraps);
var Rod: [Open] int = 5;
Rod.updateFluff();
writeln(Rod);
const Typed: domain(1) dmapped new stencilDist({1..3}, fluff=(1,), periodic=false) = {1..3};
writeln(Typed);

record world {
  const Cells = stencilDist.createDomain({1..2}, fluff=(1,), periodic=true);
  var pairs: [Cells] [0..1] int;
}
var first: world;
first.pairs[2] = [7, 8];
var second = first;
second.pairs.updateFluff();
var Part: subdomain(first.Cells) = {2..2};
writeln(first.pairs[0], " | ", second.pairs[0], " ", Part);
