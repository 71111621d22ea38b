// Context managers are left in reverse order on every way out, and see the error.
require "../support/Tracing.chpl";
use Tracing;

record Counter: contextManager {
  var name: string;
  var swallows = false;
  var count: int;

  proc ref enterContext() ref: int {
    note("enter", name);
    return count;
  }

  proc ref exitContext(in error: owned Error?) throws {
    note(if error then "abort" else "exit", name);
    if error != nil && !swallows then throw error;
  }
}

var a = new Counter("a"), b = new Counter("b"), quiet = new Counter("quiet", swallows = true);

scenario("two managers");
manage a as alias, b as var copy {
  alias = 8;
  copy = 9;
}
note((a.count, b.count));

scenario("return");
proc returns() throws {
  manage a as const ref count {
    var r = new Traced(1);
    return count;
  }
  return 0;
}
note(returns());

scenario("continue and break");
for i in 1..3 do
  manage new Counter(i:string) {
    if i == 1 then continue;
    break;
  }

scenario("error passes through");
try {
  manage a, b {
    var r = new Traced(1);
    fail();
  }
} catch e {
  note(e.message());
}

scenario("error is swallowed");
proc swallowed() throws {
  manage a, quiet do fail();
  note("after");
}
swallowed();
