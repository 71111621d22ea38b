// Block-cyclic, replicated, hashed and dimensional distributions on one locale.

use BlockCycDist, ReplicatedVar, HashedDist, DimensionalDist2D, BlockDim, BlockCycDim, ReplicatedDim;

const Tiles = {0..2, 1..5} dmapped new blockCycDist(startIdx=(1, 1), blocksize=(2, 3));
var T: [Tiles] int = [(i, j) in Tiles] i * j;
writeln(T.hasSingleLocalSubdomain(), " ", Tiles.hasSingleLocalSubdomain());
for tile in T.localSubdomains() do writeln(tile, " ", + reduce T[tile]);
const Line: domain(1) dmapped new blockCycDist(startIdx=1, blocksize=2) = {1..3};
writeln(Line);

var Copies: [{1..3} dmapped new replicatedDist()] int = 2;
Copies.replicand(here)[2] = 7;
writeln(Copies, " | ", Copies.replicand(Locales[0]));

var level: [rcDomain] real, all: [rcCollectDomain] real;
rcReplicate(level, 1.5);
rcLocal(level) += 1;
rcCollect(level, all);
writeln(all, " ", rcRemote(level, here));

record first { proc this(key: string, targets: [] locale) do return 0; }
var Words: domain(string) dmapped new hashedDist(idxType=string, mapper=new first());
Words += ["b", "a"];
var lengths: [Words] int = 1;
writeln(Words.sorted(), " ", + reduce lengths);

const grid = reshape(Locales, {0..0, 0..0});
writeln({1..2, 1..4} dmapped new dimensionalDist2D(grid, new BlockDim(1, 1..2), new BlockCyclicDim(1, 1, 2)),
        {1..2, 1..3} dmapped new dimensionalDist2D(grid, new ReplicatedDim(1), new BlockDim(1, 1, 3)));
