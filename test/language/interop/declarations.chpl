// Procedures, records, variables, types and macros of a required C file, which also calls back.
use CTypes;
require "geometry.h", "geometry.c";

extern const DIMENSIONS: c_int, NORTH: c_int;
extern proc TWICE(x: real): real;
writeln((DIMENSIONS, NORTH, TWICE(1.25)));

// A small record travels in registers, and a large one in memory.
extern record point { var x, y: real(32); }
extern "struct segment" record Segment { var from, to: point; var id: int; }
extern proc midpoint(a: point, b: point): point;
extern proc reversed(s: Segment): Segment;
const origin = new point(0, 0), corner = new point(2, 5);
writeln(midpoint(origin, corner), " ", reversed(new Segment(origin, corner, 7)));

extern var calls: int(32);
calls += 10;
reversed(new Segment());
writeln(calls);

extern proc divide(a: int, b: int, ref quotient: int, out remainder: int);
extern proc translate(ref p: point, by_: real(32) = 1);
var quotient, remainder: int, moved = corner;
divide(17, 5, quotient, remainder);
translate(moved);
writeln((quotient, remainder, moved));

extern "total" proc totalOfArray(values: [] real, count: c_int): real;
extern "total" proc totalOfPointer(values: c_ptrConst(real), count: c_int): real;
var values = [1.0, 2.0, 4.0];
writeln(totalOfArray(values, 3), " ", totalOfPointer(c_ptrToConst(values[1]), 2));

extern type small_t = int(16);
extern proc negate(x: small_t): small_t;
writeln(negate(300));

export "chapel_square" proc square(x: int): int do return x * x;
extern proc call_back(x: int): int;
writeln(square(3), " ", call_back(4));

export proc extent(s: Segment, scale: point): point {
  return new point((s.to.x - s.from.x) * scale.x, (s.to.y - s.from.y) * scale.y);
}
extern proc measure(): real(32);
writeln(measure());

// C passes an array by its address.
extern type triple = 3*real;
extern proc last(t: triple): real;
extern "last" proc lastOfArray(t: c_array(real, 3)): real;
var fixed: c_array(real, 3);
fixed[2] = 6;
writeln(last((1.0, 2.0, 3.0)), " ", lastOfArray(fixed));
