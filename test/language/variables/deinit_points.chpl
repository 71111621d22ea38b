// Variables end with their block and temporaries with their statement, last first, on every way out.
require "../support/Tracing.chpl";
use Tracing;

proc successor(r: Traced) do return new Traced(r.id + 1);

scenario("block");
{
  var a = new Traced(1), b = new Traced(2);
  { var c = new Traced(3); }
  note("end");
}

scenario("temporaries of a statement");
successor(new Traced(1));
note("next");

scenario("temporary of a declaration");
{
  const r = successor(new Traced(1));
  note("end");
}

scenario("temporaries of a reference");
{
  const ref r = successor(new Traced(1));
  note("end");
}

scenario("temporary of a loop's condition");
{
  var i = 0;
  while (new Traced(i)).id < 1 do i += 1;
}

scenario("temporary of a conditional");
if (new Traced(1)).id == 1 then note("branch");

scenario("defer among variables");
{
  var a = new Traced(1);
  defer note("first defer");
  var b = new Traced(2);
  defer note("second defer");
}

scenario("return");
proc returns() {
  var a = new Traced(1);
  {
    var b = new Traced(2);
    if yes then return;
    defer note("never");
  }
}
returns();

scenario("break and continue");
label rows for i in 1..3 {
  var a = new Traced(i);
  while true {
    var b = new Traced(10 * i);
    if i == 1 then continue rows;
    break rows;
  }
}

scenario("throw");
proc throwsInside() throws {
  var a = new Traced(1);
  defer note("defer");
  var b = (new Traced(2), fail());
  var c = new Traced(3);
}
try {
  var outer = new Traced(0);
  throwsInside();
} catch {
  note("caught");
}

scenario("throw among arguments");
proc take(in r: Traced, count = fail()) throws { }
try { take(new Traced(1), fail()); } catch { note("caught"); }
try { take(new Traced(2)); } catch { note("caught"); }

scenario("destructured tuple");
proc two() do return (new Traced(1), new Traced(2));
{
  var (a, b) = two();
  note("end");
}

scenario("module variables");
var first = new Traced(1), second = new Traced(2);
proc deinit() do note("module");
