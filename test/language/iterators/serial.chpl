// Serial, zipped and recursive iterators. The program ends by zipping two of different lengths.
iter fibonacci(count: int) {
  var (current, next) = (0, 1);
  for 1..count {
    yield current;
    (current, next) = (next, current + next);
  }
}
proc square(x: int) do return x * x;

var Stored = fibonacci(6);
writeln(Stored, " ", Stored.domain);
writeln(square(fibonacci(6)), " | ", fibonacci(4) + 1, " | ", + reduce fibonacci(10));

iter upTo(values, limit) {
  for value in values {
    if value > limit then return;
    yield value;
  }
}
writeln(upTo(fibonacci(50), 10));

iter announced(name: string) {
  for i in 1..2 {
    write(name, i, " ");
    yield i;
  }
}
for (a, b, c) in zip(announced("a"), announced("b"), 10..) do write("body", a + b + c, " ");
writeln();

iter diagonal(ref Grid: [] int) ref {
  for i in Grid.dim(0) do yield Grid[i, i];
}
var Grid: [1..2, 1..2] int;
for (cell, value) in zip(diagonal(Grid), 5..) do cell = value;
writeln(Grid);

class Tree {
  var key: int;
  var left, right: owned Tree?;

  iter these() ref: int {
    if left then for key in left! do yield key;
    yield key;
    if right then for key in right! do yield key;
  }
}
var tree = new Tree(3, new Tree(1, nil, new Tree(2)), new Tree(4));
for key in tree do key *= 10;
for (key, letter) in zip(tree, "abcd") do write(key, letter, ";");
writeln();

iter down(n: int): int { yield n; if n > 0 then for x in across(n - 1) do yield x; }
iter across(n: int): int { yield -n; if n > 0 then for x in down(n - 1) do yield x; }
writeln(down(4));

iter permutations(done: string, rest: string): string {
  if rest == "" then yield done;
  for i in rest.indices do
    for each in permutations(done + rest[i], rest[..<i] + rest[i + 1..]) do yield each;
}
writeln(permutations("", "abc"));

proc countsUp() {
  var next = 1;
  iter twice() { yield next; yield next; }
  for value in twice() do next += value;
  return next;
}
writeln(countsUp());

for zip(fibonacci(2), fibonacci(3)) { }
