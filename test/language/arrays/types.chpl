// The domains that array and sparse types carry, and methods that a program adds to all arrays.

type Vec = [1..3] real;
proc origin(): Vec { var zero: Vec; return zero; }
record particle { var position: Vec; }
writeln(origin(), " ", new particle());

var Rows: [1..2] [0..2] int;
proc shapes(A: [?Outer] [?Inner] int) do writeln(Outer, " ", Inner);
shapes(Rows);
var row: Rows.eltType;
proc blank(A: [] ?t) { var element: t; return element; }
writeln(row.domain, " ", blank(Rows));

const Parent = {1..5};
var some: sparse subdomain(Parent);
var more: some.type;
writeln(more.parentDom, " ", more.type: string);

proc _array.total() do return + reduce this;
proc _domain.half do return this.size / 2;
var Line = [1, 2, 3], Table = [1 => 5, 2 => 6];
writeln(Line.total(), " ", Line[1..].total(), " ", Table.total(), " ", Parent.half, " ", Table.domain.half);
