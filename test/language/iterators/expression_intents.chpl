// The `with` clause of a loop expression, on its own and inside other array expressions.

var A = [1, 2, 3];

var Shifted = forall a in A with (const offset = 10) do a + offset;
writeln(Shifted);

// Each task changes only its own copy.
proc overwritten(ref scratch: [] int, value: int) {
  scratch = value;
  return + reduce scratch;
}
var Scratch = [7, 7];
writeln([a in A with (in Scratch)] overwritten(Scratch, a), "; ", Scratch);

proc counted(ref count: int, value: int) {
  count += 1;
  return value * value;
}
var calls = 100;
const total = + reduce (A + [a in A with (+ reduce calls)] counted(calls, a));
writeln(total, " after ", calls, " calls");

// A loop's own clause and its iterand's are both kept.
var sum = 0;
forall x in [a in A with (const factor = 2)] factor * a with (+ reduce sum, const bonus = 1) do sum += x + bonus;
writeln(sum);
