// Queries and operations on rectangular domains.

const Line = {2..6}, Grid = {1..3, 0..8 by 4};
var Unset: domain(2, int(32)), Any: domain(1, strides=strideKind.any) = Line;
writeln(Line, " ", Grid, " ", Unset, " ", Any);
writeln(Line.type: string, " ", Grid.type: string);
writeln((Grid.rank, Grid.strides, Grid.size, Grid.shape, Grid.sizeAs(uint), Unset.isEmpty()));
writeln(Grid.idxType: string, " ", Grid.fullIdxType: string, " ", index(Line): string);
writeln(Grid.dims(), " ", Grid.dim(1), " ", Line.dims(), " ", Line.shape);
writeln((Line.low, Line.high, Line.first, Line.last, Line.stride, (Line by -3).first));
writeln(Grid.lowBound, Grid.highBound, Grid.stride, Grid.alignment, {0..9 by 4, 1..2}.high);
writeln((Grid.isRectangular(), Grid.isIrregular(), Grid.isAssociative(), Grid.isSparse(), Line.hasUnitStride()));
writeln((Grid.contains(2, 4), Grid.contains((2, 5)), Line.contains(6), Line.contains(7)));
writeln((Line.contains({3..4}), Line.isSuper({1..4}), {3..4}.isSubset(Line), Line.contains({2, 5})));
writeln(Grid.orderToIndex(5), " ", Line.orderToIndex(1), " ", Grid.indexOrder((3, 0)), " ", Line.indexOrder(9));
for i in {1..2, 3..4 by -1} do write(i);
writeln();

const Square = {1..4, 1..4};
writeln(Square.expand(1), Square.expand(0, -1), Square.expand((2, 1)));
writeln(Square.translate(1, -1), Square.interior(1, -2), Square.exterior((0, 2)), Line.translate(1));
writeln(Square by 2, Square by (1, -1), Square by 3 align (0, 1), Line by 2 align 1);
writeln(Square # (2, -1), Line # 2, Grid.boundingBox());
writeln(Square[2.., ..3], Square[.., 2], Square[{0..2, 3..9}], Square[(2..3, 1..1)], Line[.. by 2 align 0]);
writeln(Square[7, ..].size, " ", Square.localSlice(1..2, 1..1), " ", Square.localSubdomain());
writeln((Line == {2..6}, Line != Any, Square == Grid, {1..0} == {5..2}, Line == Square));
writeln(makeRectangularDomain(1, 3), makeRectangularDomain((0, 1), 4, inclusive=false));
writeln({1..2, 1: int(8)..3: int(8)}.idxType: string, " ", {(...Square.dims())});

var Changing: domain(2) = (1..2, 1..3);
writeln(Changing);
Changing = Square;
Changing.setIndices((0..1, 0..1));
Any = 1..9 by -4;
writeln(Changing, Any, Changing.getIndices());
Changing.clear();
Any = Line;
writeln(Changing, Any: domain(1), Line: string, try! Any.tryCast(domain(1)));

var Part: subdomain(Square) = Square[2..3, ..], at: index(Square);
writeln(Part, at);
enum side { north, east, south, west }
const Sides = {side.east..side.west};
writeln(Sides, " ", Sides.size, " ", Sides.contains(side.north), " ", Sides.last);
proc describe(D: domain(?)) do return D.rank;
proc describeFlat(D: domain(2)) do return D.size;
writeln(describe(Line), describe(Grid), describe({"a"}), describeFlat(Square));
writeln(try! Line.tryCreateArray(int), " | ", try! Line.tryCreateArray(int, 7));
