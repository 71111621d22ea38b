// Reductions and loop expressions use an iterator's parallel overload, and that may call itself.
var serialRuns, parallelRuns: atomic int;

iter halves(r: range): int {
  serialRuns.add(1);
  for i in r do yield i;
}
iter halves(r: range, param tag: iterKind): int where tag == iterKind.standalone {
  parallelRuns.add(1);
  if r.size <= 25 {
    for i in r do yield i;
  } else {
    const middle = r.low + r.size / 2;
    cobegin {
      for i in halves(r.low..<middle, tag) do yield i;
      for i in halves(middle..r.high, tag) do yield i;
    }
  }
}
proc runs() do return (serialRuns.exchange(0), parallelRuns.exchange(0));

var seen: [1..100] int;
forall i in halves(1..100) with (ref seen) do seen[i] += 1;
writeln(&& reduce (seen == 1), " ", runs());

var total = 0;
forall i in halves(1..100) with (+ reduce total) do total += i;
writeln(total, " ", runs());

writeln(+ reduce halves(1..100), " ", runs());
writeln(+ reduce [i in halves(1..100)] if i % 10 == 0 then i * 0.5, " ", runs());
writeln(+ reduce for i in halves(1..100) do i, " ", runs());

record Blocks {
  const n: int;
  iter these() { serialRuns.add(1); for i in 0..<n do yield i; }
  iter these(param tag: iterKind) where tag == iterKind.leader {
    parallelRuns.add(1);
    coforall half in 0..1 do yield (half * n / 2..<(half + 1) * n / 2,);
  }
  iter these(param tag: iterKind, followThis) where tag == iterKind.follower {
    for i in followThis(0) do yield i;
  }
}
const heights = [3, 9, 1, 9, 4, 0];
writeln(maxloc reduce zip(new Blocks(6), heights), " ", runs());
