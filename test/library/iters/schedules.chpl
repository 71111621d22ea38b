// Each schedule visits every index once, and stays in step with what it is zipped with.
use DynamicIters, DistributedIters;

const r = 5..3000 by -7, D = {1..13, 0..40 by 4};
var A: [r] atomic int, B: [D] atomic int;

forall i in dynamic(r) do A[i].add(1);
forall i in dynamic(r, 16, numTasks=3) do A[i].add(1);
forall i in guided(r, 4) do A[i].add(1);
forall i in adaptive(r, 4) do A[i].add(1);
forall i in distributedDynamic(c=r, chunkSize=5, localeChunkSize=2, coordinated=false) do A[i].add(1);
forall i in distributedGuided(r) do A[i].add(1);
for i in dynamic(r) do A[i].add(1);
for a in A do assert(a.read() == 7);

forall i in dynamic(D, 2, 3, parDim=1) do B[i].add(1);
forall i in guided(D) do B[i].add(1);
forall i in adaptive(D, numTasks=5) do B[i].add(1);
for b in B do assert(b.read() == 3);

var C: [0..<100] int, total = 0;
forall (i, c) in zip(dynamic(1..100, 3), C) with (+ reduce total) {
  c = i;
  total += i;
}
forall (c, i) in zip(C, guided(1..100)) do assert(c == i);
forall i in adaptive(1..0) do halt(i);
writeln(total, " ", C[0], " ", C[99]);
