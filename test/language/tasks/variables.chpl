// Every operation on sync and atomic variables.

var cell: sync int, full: sync real = 1.5;
writeln((cell.isFull, full.isFull, cell.readXX(), full.readFF(), full.readFE(), full.isFull));
cell.writeEF(1);
cell.writeFF(2);
cell.writeXF(cell.readXX() + 1);
writeln(cell.readFF(), " ", cell.type: string);
cell.reset();
writeln(cell.isFull, " ", cell.readXX());

// A chain of tasks, each waiting for the one before.
var Links: [0..50] sync int;
Links[0].writeEF(0);
coforall i in 1..50 by -1 with (ref Links) do Links[i].writeEF(Links[i - 1].readFE() + i);
writeln(Links[50].readFE());

class Parcel { var weight: int; }
var post: sync owned Parcel?;
proc send(box: sync string) { box.writeEF("sent"); }
var letter: sync string;
begin post.writeEF(new Parcel(4));
begin send(letter);
writeln(post.readFE(), " ", letter.readFE());

var n: atomic int = 5, expected = 4;
writeln((n.read(), n.exchange(6), n.fetchAdd(4), n.fetchSub(3), n.fetchOr(8), n.fetchAnd(12), n.fetchXor(5)));
writeln(n.compareExchange(expected, 1), " ", expected: string);
writeln(n.compareExchange(expected, 1), " ", n.compareAndSwap(1, 2), " ", n.compareAndSwap(1, 3));
while !n.compareExchangeWeak(expected, 20) {}
n.add(4); n.sub(1); n.or(64); n.and(~1); n.xor(2);
writeln(n.read(memoryOrder.relaxed));
writeln(n.fetchMin(50), " ", n.fetchMax(60));
n.min(70); n.max(65);
n.compareExchange(expected, 0, memoryOrder.acqRel, memoryOrder.acquire);
atomicFence();
writeln(n, " ", expected, " ", n.type: string);

var flag: atomic bool, total: atomic real, tiny: atomic uint(8), Counts: [0..2] atomic int;
writeln(flag.testAndSet(), " ", flag.testAndSet());
flag.clear();
begin { total.write(0.5, memoryOrder.release); flag.write(true); }
flag.waitFor(true);
forall i in 1..300 with (ref Counts) { total.add(0.25); tiny.add(1); Counts[i % 3].add(1); }
writeln(total.read(), " ", tiny.read(), " ", Counts, " ", + reduce Counts.read());
Counts.write(7);

record tally { var hits: atomic int; }
var original: tally;
original.hits.add(2);
var copy = original;
copy.hits.add(1);
n = copy.hits;
writeln(original, copy, n, " ", Counts);
