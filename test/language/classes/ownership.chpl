// When an owned, shared or unmanaged object is deleted.
require "../support/Tracing.chpl";
use Tracing;

class Node {
  var id: int;
  var next: owned Node?;
  proc deinit() do note("delete", id);
}
proc sink(in node: owned Node?) do note("sink");

scenario("owned ends with its variable");
{
  var a = new Node(1);
  { var b = a.borrow(); }
  note("end");
}

scenario("transfer leaves nil");
{
  var a: owned Node? = new Node(1);
  var b = a;
  note(a == nil);
  sink(b);
  note(b == nil);
}

scenario("assignment deletes the old object");
{
  var a: owned Node? = new Node(1);
  note(a!.id);
  a = new Node(2);
  a = nil;
  note("end");
}

scenario("a list drops its head");
{
  var head: owned Node? = new Node(1, new Node(2, new Node(3)));
  head = head!.next;
  note(head!.id);
}

scenario("swap");
{
  var a = new Node(1), b = new Node(2);
  a <=> b;
}

scenario("a non-nilable object is handed on where nothing mentions it afterwards");
proc keep(in node: owned Node) do note("kept");
iter nodes() { yield new Node(2); }
{
  var a = new Node(1);
  if yes then keep(a);
  else note(a.id);
  for node in nodes() do keep(node);
}

scenario("shared ends with its last owner");
record Owner { var node: shared Node?; }
{
  var kept: Owner;
  note(kept.node == nil);
  {
    var a = new shared Node(1);
    var all = [a, a], pair = (a, new Owner(a));
    kept.node = a;
    kept.node = kept.node;
  }
  note("kept");
  kept.node = nil;
  note("end");
}

scenario("unmanaged");
{
  var a = new unmanaged Node(1), b = new unmanaged Node(2);
  delete a;
  note("between");
  delete b;
}

scenario("release and adopt");
{
  var a: owned Node? = new Node(1);
  var raw = owned.release(a);
  note(a == nil);
  var again = owned.adopt(raw);
  var common = shared.adopt(again);
  note(common!.id);
}

scenario("derived before base, each before its fields");
class Base {
  var held = new Traced(1);
  proc deinit() do note("base");
  proc take(in r: Traced) { }
}
class Derived: Base {
  var more = new Traced(2);
  proc deinit() do note("derived");
  override proc take(in r: Traced) do note("taken");
}
{
  var object: owned Base = new Derived();
  object.take(new Traced(3));
}

scenario("initializer that throws");
class Fragile {
  var held: Traced;
  proc init() throws {
    held = new Traced(1);
    init this;
    fail();
  }
}
try { var object = new Fragile(); } catch { note("caught"); }
