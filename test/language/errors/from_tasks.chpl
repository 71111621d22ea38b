// Errors from tasks arrive together, as one flat TaskErrors.
class OddError: Error { }

proc check(i: int) throws {
  if i % 2 == 1 then throw new OddError();
  if i == 4 then throw new IllegalArgumentError("four");
}

proc report(construct: string, errors: borrowed TaskErrors) {
  var all, odd = 0;
  for errors do all += 1;
  for errors.filter(OddError) do odd += 1;
  writeln(construct, ": ", all, " errors, ", odd, " odd, ", errors.contains(IllegalArgumentError));
}

try { coforall i in 1..5 do check(i); } catch e: TaskErrors { report("coforall", e); }
try { coforall 1..2 do coforall i in 1..3 do check(i); } catch e: TaskErrors { report("nested", e); }
try { cobegin { check(2); check(4); } } catch e: TaskErrors { report("cobegin", e); }
try { sync { begin check(1); begin check(3); } } catch e: TaskErrors { report("sync", e); }
try { forall i in 0..2 do check(i); } catch e: TaskErrors { report("forall", e); }
try { on Locales[0] do check(1); } catch e: OddError { writeln("on: not wrapped"); }

var finished: atomic int;
try {
  coforall i in 1..4 {
    defer finished.add(1);
    check(i);
  }
} catch {
  writeln(finished.read(), " tasks ended first");
}
