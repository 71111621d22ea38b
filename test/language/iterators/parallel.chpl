// Standalone, leader and follower iterators, and which of them a loop takes.
var serials, standalones, leaders, followers: atomic int;
proc report(result) {
  writeln(result, " | ", (serials.exchange(0), standalones.exchange(0), leaders.exchange(0), followers.exchange(0)));
}

iter count(n: int, tasks = 2) {
  serials.add(1);
  for i in 1..n do yield i;
}
iter count(param tag: iterKind, n: int, tasks = 2) where tag == iterKind.standalone {
  standalones.add(1);
  coforall task in 1..tasks do
    for i in task..n by tasks do yield i;
}
iter count(param tag: iterKind, n: int, tasks = 2) where tag == iterKind.leader {
  leaders.add(1);
  coforall task in 0..<tasks do yield (task * n / tasks..<(task + 1) * n / tasks,);
}
iter count(param tag: iterKind, n: int, tasks = 2, followThis) where tag == iterKind.follower {
  followers.add(1);
  for i in followThis(0) do yield i + 1;
}

var sum = 0;
for i in count(10) do sum += i;
report(sum);

forall i in count(10, tasks = 3) with (+ reduce sum) do sum += i;
report(sum);

var A: [11..16] int;
forall (i, a, j) in zip(count(6, 3), A, count(6)) do a = i * j;
report(A);

// The array leads, in as many chunks as it likes.
forall (a, i) in zip(A, count(6)) do a -= i;
followers.write(0);
report(A);

var offset = 100, largest = 0;
forall i in count(4) with (in offset, var scratch: [1..2] int, max reduce largest) {
  scratch = i;
  largest reduce= offset + + reduce scratch;
}
report(largest);

try {
  forall i in count(4) do if i == 3 then throw new Error("three");
} catch errors: TaskErrors {
  for error in errors do report(error!.message());
}

// A record passes on the parallel iterators of its array.
record Bag {
  var items = [1, 2, 3, 4];
  iter ref these() ref { for item in items do yield item; }
  iter ref these(param tag: iterKind) ref where tag == iterKind.standalone { forall item in items do yield item; }
  iter these(param tag: iterKind) where tag == iterKind.leader { for chunk in items.these(tag) do yield chunk; }
  iter ref these(param tag: iterKind, followThis) ref where tag == iterKind.follower {
    for item in items.these(tag, followThis) do yield item;
  }
}
var bag: Bag;
forall item in bag do item *= 10;
forall (item, i) in zip(bag, 1..4) do item += i;
writeln(bag.items);

iter unordered(n: int) { foreach i in 1..n do yield i; }
var product = 1;
forall i in unordered(5) with (* reduce product) do product *= i;
writeln(product);

iter onlyParallel(param tag: iterKind) where tag == iterKind.standalone { coforall i in 1..3 do yield i; }
forall i in onlyParallel() with (* reduce product) do product *= i;
writeln(product);
