// Each value that a container holds is copied only when it must be, and is dropped exactly once.
use List, Map, Set, Sort;

var live, copies: int;

record tracked {
  var id: int;
  proc init(id: int = 0) { this.id = id; live += 1; }
  proc init=(other: tracked) { this.id = other.id; live += 1; copies += 1; }
  proc deinit() { live -= 1; }
}

proc report(what: string) do writeln(what, ": ", live, " live, ", copies, " copies");

{
  var l: list(tracked);
  for i in 1..100 do l.pushBack(new tracked(i * 37 % 101));
  l.insert(3, new tracked(500));
  l.insert(-1, new tracked(501));
  l.replace(0, new tracked(502));
  l.sort();
  report("filled");
  l.popBack();
  l.getAndRemove(0);
  l.remove(new tracked(50));
  report("shrunk");
  var other = l;
  report("copied");
  l.clear();
  report("cleared");
}
copies = 0;
{
  var m: map(tracked, tracked), s: set(tracked);
  for i in 1..100 {
    m.addOrReplace(new tracked(i % 50), new tracked(i));
    s.add(new tracked(i % 20));
  }
  report("hashed");
  m.remove(new tracked(1));
  m.getAndRemove(new tracked(2));
  s.remove(new tracked(3));
  report("removed");
}
report("end");

class Node {
  var id: int;
  proc deinit() do writeln("drop ", id);
}

var nodes: list(owned Node), named: map(string, owned Node);
nodes.pushBack(new Node(1));
nodes.pushBack(new Node(2));
named.add("last", nodes.popBack());
writeln(nodes, " ", named, " ", nodes.getBorrowed(0).id, " ", named["last"].id);
named.clear();
nodes.clear();
