// `min`, `max`, powers, enum queries and assertions.

var i = -3, u: uint = 2, small: int(8) = 5, single: real(32) = 1.5, x = 2.5, three = 3;
writeln((min(i, 4), max(i, 4), min(x, i), max(1, 7, i, 2), min(i, u), max(i, u), min(true, false)));
writeln((min(small, 1).type: string, max(single, 2.0).type: string, min(small, i).type: string));
param folded = max(2, 9, 4) - min(1, 2);
writeln(folded, " ", min("pear", "fig"), " ", max([1, 5], 3), " ", min(x, nan), " ", max(nan, x));

writeln((i ** 2, i ** 3, i ** three, 2 ** three, u ** 10, small ** 2, i ** 0, three ** 20));
writeln((2 ** i, (-1) ** i, 1 ** i, x ** 2, x ** -1, 4.0 ** (x - 2), single ** three, (single ** 2).type: string));
x **= 2;
writeln(x, " ", [1, 2, 3] ** 2);

enum season { spring, summer, autumn, winter }
var now = season.autumn;
writeln((season.first, season.last, season.size, chpl__enumToOrder(now), chpl__orderToEnum(1, season)));
writeln((min(now, season.summer), max(season), 7.hash() == (7: int(8)).hash(), (0.0).hash() == (-0.0).hash()));

compilerAssert(folded == 8, "params fold");
assert(three == 3);
assert(i > 0, "got ", (i, now), " from ", 1..2);
