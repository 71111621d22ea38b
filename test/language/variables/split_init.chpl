// A declaration with no value is initialised by its first assignment, if every path has one before any other mention.
require "../support/Tracing.chpl";
use Tracing;

scenario("straight");
{
  var r: Traced;
  note("declared");
  r = new Traced(1);
}

scenario("mentioned first");
{
  var r: Traced;
  note("id", r.id);
  r = new Traced(1);
}

scenario("both branches");
{
  const r: Traced;
  if yes then r = new Traced(1);
  else { { r = new Traced(2); } }
  note("id", r.id);
}

scenario("one branch");
{
  var r: Traced;
  if yes then r = new Traced(1);
}

scenario("other branch returns");
proc otherBranchReturns(takesFirst: bool) {
  var r: Traced;
  if takesFirst then r = new Traced(1);
  else return;
  note("id", r.id);
}
otherBranchReturns(true);
otherBranchReturns(false);

scenario("select");
{
  var complete: Traced, partial: Traced;
  select yes {
    when true do complete = new Traced(1);
    otherwise complete = new Traced(2);
  }
  select yes {
    when true do partial = new Traced(3);
    when false do partial = new Traced(4);
  }
}

scenario("not in a loop");
{
  var r: Traced;
  for i in 1..1 do r = new Traced(i);
}

scenario("dropped in reverse order of initialisation");
{
  var a: Traced;
  var b: Traced;
  b = new Traced(2);
  a = new Traced(1);
}

scenario("inner variable of the same name");
{
  var r: Traced;
  {
    var r = new Traced(1);
    r = new Traced(2);
  }
  r = new Traced(3);
}

scenario("throw before the initialisation");
proc throwsFirst() {
  var r: Traced;
  try {
    fail();
    r = new Traced(1);
  } catch {
    note("caught");
    return;
  }
}
throwsFirst();

scenario("catch mentions it");
proc catchMentions() {
  var r: Traced;
  try {
    r = new Traced(fail());
  } catch {
    note("id", r.id);
    return;
  }
}
catchMentions();

scenario("out argument");
proc make(out r: Traced) { r = new Traced(5); }
{
  var r: Traced;
  make(r);
}

scenario("type from the branch that a param takes");
proc pick(param isNumber: bool) {
  var x;
  if isNumber then x = 1;
  else x = "one";
  note(x.type:string);
}
pick(true);
pick(false);

scenario("references, params, types and owned objects");
class Box { var value: int; }
{
  var target = 1;
  ref alias;
  alias = target;
  alias = 2;
  param p;
  p = 3;
  type t;
  t = real;
  var box: owned Box;
  if yes then box = new Box(4);
  else box = new Box(5);
  note((target, p, t:string, box));
}
