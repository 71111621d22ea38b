// What each intent copies, and when the caller sees a change.
require "../support/Tracing.chpl";
use Tracing;

proc byDefault(r: Traced) do note("id", r.id);
proc byConstIn(const in r: Traced) do note("id", r.id);
proc byIn(in r: Traced) { r.id += 1; }
proc byRef(ref r: Traced) { r.id += 1; }
proc byInout(inout r: Traced) { r.id += 1; }
proc byOut(out r: Traced) { r = new Traced(7); }

scenario("setup");
var r = new Traced(1);
scenario("default");
byDefault(r);
scenario("const in");
byConstIn(r);
scenario("in");
byIn(r);
note("id", r.id);
scenario("ref");
byRef(r);
note("id", r.id);
scenario("inout");
byInout(r);
note("id", r.id);
scenario("out");
byOut(r);
note("id", r.id);

scenario("out that is not set on every path");
proc maybeSet(out result: Traced) {
  if yes then return;
  result = new Traced(1);
}
{
  var result: Traced;
  maybeSet(result);
}

scenario("out when the callee throws");
proc setsThenThrows(out result: Traced) throws {
  result = new Traced(1);
  fail();
}
try { setsThenThrows(r); } catch { note("id", r.id); }

scenario("when a change is seen");
var shared_ = 1;
proc late(inout x: int) { x += 1; note(shared_); }
proc early(ref x: int) { x += 1; note(shared_); }
proc watches(const ref x: int) { shared_ += 1; note(x); }
late(shared_);
early(shared_);
watches(shared_);

scenario("out starts from its default, and converts");
proc adds(out x: int, out y: int = 4) { x += 1; y += 1; }
var x = 100, y = 0.5;
adds(x, y);
note((x, y));

scenario("out gives its type");
proc describe(out count, out name) { count = 3; name = "three"; }
record Source { proc measure(out count) { count = 2.5; } }
{
  var count, name, amount;
  describe(count, name);
  (new Source()).measure(amount);
  note((count, name, amount));
}

scenario("arrays");
proc scribble(in A: [] int) { A[0] = -1; }
proc fill(ref A: [] int) { A = 7; }
proc bump(inout A: [] int) { A += 1; }
var A = [1, 2];
scribble(A);
note(A);
fill(A);
bump(A);
note(A);

scenario("end");
