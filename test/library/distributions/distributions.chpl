// The distributions on one locale, through each way to name them.

use BlockDist, CyclicDist, StencilDist, PrivateDist;

const Space = {1..2, 1..3};
const Mapped = Space dmapped new blockDist(boundingBox=Space), Older = Space dmapped blockDist(Space);
const Declared: domain(2) dmapped new cyclicDist(startIdx=Space.low) = Space;
writeln(Mapped, Older, Declared, Space dmapped Mapped.distribution);
writeln(blockDist.createDomain(Space), blockDist.createDomain(1..2, 0..<2), cyclicDist.createDomain(1..5));
writeln(blockDist.createDomain({1..4}, targetLocales=Locales), cyclicDist.createDomain(1..2, targetLocales=[here]));

var block = new blockDist({1..8}, Locales);
const cyclic = new cyclicDist(startIdx=1, dataParTasksPerLocale=2);
block.redistribute({0..9});
writeln(block.createDomain(2..3), cyclic.createDomain({1..9 by 2}), block.boundingBox, block == block);
writeln(block.idxToLocale(3), " ", cyclic.targetLocales(), " ", Mapped.targetLocales().domain);

var A = blockDist.createArray(Space, int), B = cyclicDist.createArray(1..3, real);
forall (i, j) in A.domain with (ref A) do A.localAccess[i, j] = 10 * i + j + here.id;
writeln(A, " | ", B);
writeln(blockDist.createArray(1..3, int, 7), " | ", blockDist.createArray({1..2}, real, [i in 1..2] i / 2.0));
writeln(blockDist.createArray(1..1, 1..2, bool, targetLocales=Locales), " | ", cyclicDist.createArray(0..1, int, [4, 5]));
coforall loc in A.targetLocales() do on loc do writeln(A.localSubdomain(), " ", + reduce A[A.localSubdomain()]);

var Growing = blockDist.createDomain(1..2);
var G: [Growing] int = 1;
Growing = {1..3};
writeln(G);

const Rod = stencilDist.createDomain({0..4}, fluff=(1,)), Plate = Space dmapped new stencilDist(Space, fluff=(1, 1));
var Heat: [Rod] real = [0.0, 0.0, 8.0, 0.0, 0.0], Next = stencilDist.createArray(0..4, real, fluff=(1,));
Heat.updateFluff();
forall i in Rod.expand(-1) with (ref Next) do Next[i] = (Heat[i - 1] + Heat[i + 1]) / 2;
writeln(Next, " ", Plate);

var PerLocale: [PrivateSpace] int;
forall p in PerLocale do p = here.id + 1;
writeln(PerLocale, " ", {0..0} dmapped new privateDist());

// These names are not reserved in other records.
const targetLocales = 3;
proc createDomain() do return 4;
record unrelated { proc sum() do return targetLocales + createDomain(); }
writeln(new unrelated().sum());
