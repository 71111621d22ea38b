// Each instantiation has its own variable, initialised once and dropped at the end.
record Counter {
  var n: int;
  proc init() { writeln("init"); }
  proc deinit() { writeln("deinit ", n); }
}

proc count() {
  @functionStatic ref counter = new Counter();
  counter.n += 1;
  return counter.n;
}
writeln(count());
writeln(count());

inline proc total(x) {
  @functionStatic var sum: x.type;
  sum += x;
  return sum;
}
for 1..2 do writeln(total(1), " ", total(0.25));

var tables: atomic int;
proc squares(n) {
  tables.add(1);
  const A = [i in 1..n] i * i;
  return A;
}
proc square(i) {
  @functionStatic const table = squares(100);
  return table[i];
}
writeln(+ reduce [i in 1..100] square(i), " ", tables.read());

proc positive(n: int) throws {
  if n < 0 then throw new Error("negative");
  return n;
}
proc first(n: int) throws {
  @functionStatic const kept = positive(n);
  return kept;
}
try { first(-1); } catch e { writeln(e.message()); }
writeln(first(5), " ", first(6));

// Only a call through the parent class reaches this one.
record Farewell { proc deinit() { writeln("farewell"); } }
class Base { proc visit() {} }
class Derived: Base { override proc visit() { @functionStatic var last: Farewell; } }
const visitor: owned Base = new Derived();
visitor.visit();
