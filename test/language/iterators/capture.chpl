// An iterator as an argument, a method of a type, and the source of an array.
iter noisySquares(count: int) {
  for i in 1..count {
    write("<", i, ">");
    yield i * i;
  }
}

// A generic formal gets the iterator unevaluated; an `in` formal gets its values.
proc lazily(values) {
  write("start");
  for value in values do write(value);
  writeln();
}
proc eagerly(in values: [] int) do writeln("start ", values);
lazily(noisySquares(2));
eagerly(noisySquares(2));

var Target: [5..7] real;
Target = noisySquares(3);
writeln(Target);

record Suit {
  iter type these() { yield "hearts"; yield "spades"; }
  iter type ranks(count: int) { for rank in 1..count do yield rank; }
}
for suit in Suit do
  for rank in Suit.ranks(2) do write(rank, suit[0], ";");
writeln();

// Yields of different types convert to one.
iter mixed() { yield 1; yield 2.5; }
iter empty(): int { }
const None = empty();
writeln(mixed(), " ", None.size);

class Job { var id: int; }
iter jobs(count: int) { for id in 1..count do yield new Job(id); }
var Jobs = jobs(3), total: atomic int;
coforall job in jobs(4) do total.add(job.id);
writeln(Jobs.id, " ", total.read());

// A `for` expression runs only as far as its callee asks.
iter below(values, limit) { for x in values { if x >= limit then return; yield x; } }
writeln(below(for i in 1.. do i * i, 10));

// A zip of one yields no tuples.
const lone = (1..2,);
writeln(for x in zip(3..4) do x, " ", for x in zip((...lone)) do x);

var Table = [1, 2; 3, 4];
iter rows() ref { for i in 0..1 do yield Table[i, ..]; }
for row in rows() do row[1] = 0;
writeln(Table);

// A serial zip that ends early never learns that the lengths differ.
for (i, value) in zip(1..100, [10, 20, 30]) {
  write(i * value, ";");
  if value == 20 then break;
}
writeln();
