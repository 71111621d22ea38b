// Tolerances, expected errors, and the names of the errors that assertions throw.

use UnitTest;

const test = new Test();

proc attempt(name: string, check) {
  try {
    check();
    writeln(name, ": passes");
  } catch e: UnitTest.TestError.AssertionError {
    writeln(name, ": fails");
  } catch e {
    writeln(name, ": ", e.message());
  }
}

proc parse(text: string) throws do return text: int;
proc refuse() throws { throw new IllegalArgumentError("not now"); }

attempt("nan", proc() throws { test.assertClose([1.0, nan], [1.0, nan]); });
attempt("strict nan", proc() throws { test.assertClose(nan, nan, equalNan=false); });
attempt("one nan", proc() throws { test.assertClose(nan, 1.0); });
attempt("complex", proc() throws { test.assertClose(1.0 + 1e-7i, 1.0 + 0i); });
attempt("negative", proc() throws { test.assertClose(1.0, 1.0, relTol=-1); });
attempt("shape", proc() throws { test.assertClose([1.0], [1.0, 2.0]); });

attempt("throws", proc() throws { test.assertThrows(refuse, Error, match="now"); });
attempt("arguments", proc() throws { test.assertThrows(parse, IllegalArgumentError, ("x",)); });
attempt("no error", proc() throws { test.assertThrows(parse, Error, ("1",)); });
attempt("other error", proc() throws { test.assertThrows(refuse, NilClassError); });
attempt("other message", proc() throws { test.assertThrows(refuse, Error, match="later"); });

{
  use UnitTest.TestError;
  writeln(isSubtype(AssertionError, TestError));
}

attempt("pattern", proc() throws { test.assertRegexMatch("abc", "a.+"); });
attempt("pattern later", proc() throws { test.assertRegexMatch(b"abc", b"b"); });
attempt("regex", proc() throws { use Regex; test.assertRegexMatch("ABC", new regex("ab", ignoreCase=true)); });
