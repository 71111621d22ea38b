// Reduce intents and task-private variables.

var sum = 100, product = 1.0, least = max(int), most = 0, all = true, any = false, bits = 0;
forall i in 1..10 with (+ reduce sum, * reduce product, min reduce least, max reduce most) {
  sum += i;
  product *= 2;
  least reduce= i;
  most = max(most, i);
}
forall i in 1..4 with (&& reduce all, || reduce any, | reduce bits) {
  all &&= i < 4;
  any reduce= i == 2;
  bits |= 1 << i;
}
writeln((sum, product, least, most, all, any, bits));

var best = (min(int), 0);
forall i in 1..9 with (maxloc reduce best) do best reduce= (i * (8 - i), i);
writeln(best);

var Histogram: [0..2] int;
forall i in 1..100 with (+ reduce Histogram) do Histogram[i % 3] += 1;
coforall t in 0..2 with (+ reduce Histogram, + reduce sum) {
  Histogram[t] += 100;
  sum += 1;
}
writeln(Histogram, " ", sum);

var nested = 0;
forall i in 1..4 with (+ reduce nested) do
  forall j in 1..i with (+ reduce nested) do nested += j;
[i in 1..3 with (+ reduce nested)] nested += 100;
writeln(nested);

var Digits: [1..6] int, seed = 5;
forall i in Digits.domain with (var Scratch: [1..2] int, const base = 10, in seed, ref Digits) {
  Scratch = i;
  seed = 0;
  Digits[i] = base + (+ reduce Scratch);
}
writeln(Digits, " ", seed);

// The loop has its own copy of an outer scalar, whatever a procedure does to the original.
var level = 0;
proc raise() { level = 5; }
var highest = -1;
forall i in 1..1 with (max reduce highest) { raise(); highest = level; }
writeln(highest, " ", level);
