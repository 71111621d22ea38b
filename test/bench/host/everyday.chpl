// What programs do between their loops. The peers are in workloads.c and everyday.rs.
use IO, List, Map, Random, Sort, Time;

config const name = "", n = 1_000_000, trials = 5, path = "lines.txt";

var best = max(real);

// Yields each trial's number, and times the caller's work on all but the first.
iter timedTrials() {
  for trial in 0..trials {
    const began = timeSinceEpoch().totalSeconds();
    yield trial;
    if trial > 0 then best = min(best, timeSinceEpoch().totalSeconds() - began);
  }
}

inline proc scrambled(i: int) do return i * 2654435761 % 1000003;

proc smallForall() {
  var A: [0..<100] real;
  for timedTrials() do
    for 1..n do
      forall i in 0..<100 with (ref A) do A[i] += i;
  return + reduce A;
}

proc tasks() {
  var done: atomic int;
  for timedTrials() do
    sync for 1..n do begin done.add(1);
  return done.read();
}

proc writeLines() throws {
  for timedTrials() do
    for i in 0..<n do writeln("line ", i, " of ", n);
  return n;
}

proc readLines() throws {
  var total = 0, line: string;
  for timedTrials() {
    const reader = openReader(path, locking=false);
    while reader.readLine(line) do total += line.numBytes;
  }
  return total;
}

proc strings() {
  var total = 0;
  for timedTrials() {
    var text: string;
    for i in 0..<n {
      text += i: string;
      text += ", ";
    }
    total += text.numBytes;
  }
  return total;
}

proc lists() {
  var total = 0;
  for timedTrials() {
    var items: list(int);
    for i in 0..<n do items.pushBack(i);
    for item in items do total += item;
    for i in 0..<n do total += items[i];
    while !items.isEmpty() do total += items.popBack();
  }
  return total;
}

proc maps() throws {
  var total = 0;
  for timedTrials() {
    var squares: map(int, int);
    for i in 0..<n do squares[scrambled(i)] = i;
    for i in 0..<n do total += squares.get(i, 0);
  }
  return total;
}

proc sorts() {
  var A: [0..<n] int;
  for timedTrials() {
    for i in 0..<n do A[i] = scrambled(i);
    sort(A);
  }
  return A[n / 3];
}

// The generators differ, so the check is only that the mean is near a half.
proc fills() {
  var A: [0..<n] real;
  for trial in timedTrials() do fillRandom(A, trial);
  return round((+ reduce A) / n * 10);
}

proc run(): real throws {
  select name {
    when "small_forall" do return smallForall();
    when "tasks" do return tasks();
    when "writeln" do return writeLines();
    when "readLine" do return readLines();
    when "strings" do return strings();
    when "list" do return lists();
    when "map" do return maps();
    when "sort" do return sorts();
    when "fillRandom" do return fills();
  }
  halt("there is no case named '", name, "'");
}

const check = run();
stderr.writef("chpl %.6er %.9er\n", best, check);
