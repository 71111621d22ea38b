// A copy from a local variable that is not mentioned again is a move.
require "../support/Tracing.chpl";
use Tracing;

proc consume(in r: Traced) do note("consumed");

scenario("last mention");
{
  var a = new Traced(1);
  var b = a;
  note("end");
}

scenario("mentioned again");
{
  var a = new Traced(1);
  var b = a;
  note("id", a.id);
}

scenario("in argument");
{
  const a = new Traced(1);
  consume(a);
  consume(a);
  note("end");
}

scenario("twice in one call");
proc both(in a: Traced, const ref b: Traced) do note("id", b.id);
{
  var a = new Traced(1);
  both(a, a);
}

scenario("in a loop");
{
  var a = new Traced(1);
  for 1..2 do consume(a);
}

scenario("both branches");
{
  var a = new Traced(1);
  if yes then consume(a);
  else consume(a);
  note("end");
}

scenario("one branch");
{
  var a = new Traced(1);
  if yes then consume(a);
  note("end");
}

scenario("branch that returns");
proc returnsEarly(isEarly: bool) {
  var a = new Traced(1);
  if isEarly {
    consume(a);
    return;
  }
  note("id", a.id);
}
returnsEarly(true);
returnsEarly(false);

scenario("branch that throws to a handler");
{
  var a = new Traced(1);
  try {
    if yes {
      consume(a);
      throw new Error();
    }
  } catch {
    note("caught");
  }
  note("id", a.id);
}

scenario("after split initialisation");
{
  var a: Traced;
  a = new Traced(1);
  consume(a);
  note("end");
}

scenario("through a reference");
{
  var a = new Traced(1);
  ref alias = a;
  consume(alias);
}

scenario("field");
record Holder { var held: Traced; }
{
  var holder = new Holder(new Traced(1));
  consume(holder.held);
}

scenario("returned local");
proc made() {
  var a = new Traced(1);
  return a;
}
{ var b = made(); }

scenario("returned formal");
proc same(r: Traced) do return r;
proc passedOn(in r: Traced) do return r;
{ var b = same(new Traced(1)); }
{ var b = passedOn(new Traced(2)); }

scenario("returned twice");
proc pair() {
  var a = new Traced(1);
  return (a, a);
}
{ var b = pair(); }

scenario("out formal");
proc setAndCopy(out r: Traced) {
  r = new Traced(1);
  consume(r);
}
{
  var r: Traced;
  setAndCopy(r);
  note("end");
}

scenario("mention that a param rules out");
{
  param isVerbose = false;
  var a = new Traced(1);
  var b = a;
  if isVerbose then note("id", a.id);
}

scenario("module variable");
var global = new Traced(9);
consume(global);
