// Tasks share `parSafe` containers, and `forall` loops run over all kinds.
use List, Map, Set;

record increment {
  proc this(key: int, ref count: int) {
    count += 1;
    return none;
  }
}

var l: list(int, parSafe=true), s: set(int, parSafe=true), m: map(int, int, parSafe=true);
forall i in 1..10000 with (ref l, ref s, ref m) {
  l.pushBack(i);
  s.add(i % 100);
  m.add(i % 10, 0);
  try! m.update(i % 10, new increment());
}
writeln(l.size, " ", s.size, " ", m.size, " ", m.get(3, 0));

var plain: list(int) = l;
plain.sort();
forall x in plain do x *= 2;
var A: [1..10000] int;
forall (a, x) in zip(A, plain) do a = x;
forall (x, i) in zip(plain, 1..10000) do assert(x == 2 * i && A[i] == x);
forall (x, y) in zip(s, s.toArray()) do assert(x == y);
forall count in m.values() do count += 1;
writeln(+ reduce plain, " ", + reduce s, " ", + reduce m.keys(), " ", + reduce m.values());
