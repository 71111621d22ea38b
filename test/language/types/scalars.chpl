// The primitive types: their limits, default values and arithmetic; `nothing`; type aliases.
proc limits(type t) do writeln(t:string, " ", numBits(t), " ", min(t), " ", max(t));
limits(int(8)); limits(int(16)); limits(int(32)); limits(int);
limits(uint(8)); limits(uint(16)); limits(uint(32)); limits(uint);

proc default(type t) {
  var x: t;
  return x;
}
enum Side { left, right }
class Node { }
writeln((default(bool), default(uint(8)), default(real(32)), default(imag), default(complex), default(string).size));
writeln((default(Side), default(owned Node?), default(range), default((int, real))));

var small: uint(8) = 2;
writeln(255 + small, " ", small - 3, " ", small * 200);

var i = 2.0i;
writeln((i * i, i / i, i / 2, -i, i + i, 1 + i));

var z: complex;
z.re = 3;
z.im = 4;
writeln((z, abs(z), z * z, z / 2, z - 1, z == 3 + 4i));
var narrow: complex(64) = 1.5 - 0.5i;
writeln(narrow, " ", narrow.re.type:string, " ", (narrow * z).type:string);

var zero = 0.0;
writeln((1 / zero, -1 / zero, -zero, nan == nan));

record Optional {
  param hasName: bool;
  var id = 1;
  var name: if hasName then string else nothing;
}
proc describe(x) do return if x.type == nothing then "none" else "some";
writeln(new Optional(false), " ", new Optional(true, 2, "two"), " ", describe(none), " ", describe(1));

type Pair = 2*int, Row = [1..3] real;
var pair: Pair, row: Row;
writeln(pair, " ", row, " ", row.domain);

// An array type keeps its domain inside another type.
var grid: [1..2][1..3] int;
var byElementType: grid.eltType, byElement: grid[1].type, tagged: (int, [1..2] int), twins: 2*[1..2] int;
writeln(byElementType.domain, " ", byElement.size, " ", tagged, " ", twins);
