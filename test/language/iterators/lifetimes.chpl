// An iterator's variables and `defer`s end however the loop does.
require "../support/Tracing.chpl";
use Tracing;

iter holding(id: int, throwsAfterFirst = false) throws {
  var held = new Traced(id);
  defer note("defer");
  yield 1;
  if throwsAfterFirst then fail();
  yield 2;
}

scenario("to the end");
for i in holding(1) do note(i);

scenario("break");
for i in holding(1) do break;

scenario("return");
proc first() throws {
  for i in holding(1) do return i;
  return 0;
}
note(first());

scenario("continue an outer loop");
label outer for id in 1..2 do
  for holding(id) do continue outer;

scenario("the body throws");
try { for holding(1) do fail(); } catch { note("caught"); }

scenario("the iterator throws");
try { for i in holding(1, true) do note(i); } catch { note("caught"); }

scenario("the iterator's handler does not see the body's error");
iter guarded() {
  try { yield 1; } catch { note("wrong handler"); }
}
try { for guarded() do fail(); } catch { note("caught"); }

scenario("break from a zip");
for zip(holding(1), holding(1)) do break;

scenario("a follower throws");
try { for zip(holding(1), holding(2, true)) do note("body"); } catch { note("caught"); }

scenario("break from a recursion");
iter descend(depth: int): int {
  var held = new Traced(depth);
  if depth > 0 then for x in descend(depth - 1) do yield x;
  yield depth;
}
for depth in descend(2) {
  note(depth);
  if depth == 1 then break;
}

scenario("yielded values end with their iteration");
iter made() {
  yield new Traced(1);
  yield new Traced(2);
}
for r in made() do note("id", r.id);

scenario("a temporary argument lasts for the loop");
iter twice(r: Traced) {
  yield r.id;
  yield r.id;
}
for id in twice(new Traced(1)) do note(id);

scenario("an in argument is the iterator's own");
iter owning(in r: Traced) {
  yield r.id;
  yield r.id;
}
for owning(new Traced(1)) do break;

scenario("an iterator that never starts");
try { for zip(owning(new Traced(1)), holding(fail())) { } } catch { note("caught"); }
