// However values are drawn, they are those that `next` gives one by one.
use Random;

config const n = 50000;

var single = new randomStream(int, 3), bulk = single;

proc expectNext(A) do for a in A do assert(a == single.next());

var A: [1..n] int, B: [1..300, 0..400 by -2] int;
bulk.fill(A);
expectNext(A);
bulk.fill(B);
expectNext(B);
bulk.fill(B[2..200 by 3, 10..300]);
expectNext(B[2..200 by 3, 10..300]);
bulk.fill(A, 0, 3000000000);
for a in A do assert(a == single.next(0, 3000000000));

on here.gpus[0] {
  var G: [1..n] int;
  bulk.fill(G);
  A = G;
}
expectNext(A);

expectNext(bulk.next({1..10}));
forall (b, x) in zip(B, bulk.next(B.domain)) do b = x;
expectNext(B);
forall (x, a) in zip(bulk.next(A.domain, 1, 6), A) do a = x;
for a in A do assert(a == single.next(1, 6));
writeln(bulk.next() == single.next());
