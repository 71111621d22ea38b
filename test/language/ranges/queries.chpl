// What a range tells about its bounds, stride, size and members.

const plain = 2..9, strided = 2..19 by 5 align 0, falling = 2..19 by -4, empty = 5..4;
writeln(plain, " ", strided, " ", falling, " ", empty);
writeln((plain.low, plain.high, plain.first, plain.last, plain.size, plain.stride));
writeln((strided.lowBound, strided.highBound, strided.low, strided.high, strided.size));
writeln((falling.first, falling.last, falling.low, falling.stride, falling.alignment));
writeln((empty.isEmpty(), empty.size, empty.hasFirst(), empty.hasLast(), plain.isEmpty()));
writeln((1..2 by 5 align 4).isEmpty(), " ", plain.sizeAs(uint(8)).type: string);
writeln((plain.strides, strided.strides, falling.strides, (plain by -1).strides));
writeln((plain.hasUnitStride(), falling.hasPositiveStride(), falling.hasNegativeStride()));

// Unbounded ranges
const up = 3.., down = ..7 by -1, all = ..;
writeln(up, " ", down, " ", all, " ", ..<4, " ", .. by 2);
writeln((up.bounds, down.bounds, all.bounds, plain.bounds));
writeln((up.hasLowBound(), up.hasHighBound(), up.hasFirst(), up.hasLast(), down.first));
writeln((up.isBounded(), (.. by 2).isAligned(), (.. by 2 align 1).isAligned()));

// Defaults
var closed: range, open: range(bounds=boundKind.low), any: range(int(32), strides=strideKind.any);
var back: range(strides=strideKind.negOne), top: range(bounds=boundKind.high);
writeln(closed, " ", open, " ", any, " ", back, " ", top);
writeln(closed.type: string, " ", any.type: string);

// Members and their order
writeln((strided.contains(10), strided.contains(11), strided.contains(20), up.contains(1000)));
writeln((plain.contains(3..5), plain.contains(1..5), plain.contains(empty), up.contains(plain)));
writeln((strided.contains(5..15 by 10), strided.contains(5..15), all.contains(up)));
writeln((falling.indexOrder(11), falling.indexOrder(12), falling.orderToIndex(3), up.orderToIndex(4)));
writeln((plain.boundsCheck(3..), plain.boundsCheck(0..4), plain.boundsCheck(9)));
writeln(plain.contains([1, 2, 10]));

// Related ranges
writeln(plain.translate(3), " ", strided.translate(-1), " ", up.translate(1));
writeln(plain.expand(2), " ", plain.expand(-2));
writeln(plain.interior(3), " ", plain.interior(-3), " ", plain.interior(0));
writeln(plain.exterior(3), " ", plain.exterior(-3), " ", plain.exterior(0));
writeln((0..20 by 4).offset(1));

// What the type decides is known while compiling.
param known = (plain.hasPositiveStride() && falling.hasNegativeStride() && plain.isAligned()): int + plain.alignment;
param endless = up.hasFirst() && !up.hasLast() && down.hasFirst() && !all.hasFirst();
writeln(endless, " ", known, " ", plain.contains(ind=2), " ", plain.indexOrder(ind=4), " ", plain.orderToIndex(ord=1));

// A partial type takes the rest from the value.
const loose: range(strides=strideKind.any, ?) = up;
writeln(loose.type: string, " ", (falling: range(int(8), ?)).type: string);
for r in (1..100, 1..200) do
  try { writeln(r.tryCast(range(int(8)))); } catch e: IllegalArgumentError { writeln("too wide"); }

var backwards = -1;
for i in 1.. by backwards do break;
