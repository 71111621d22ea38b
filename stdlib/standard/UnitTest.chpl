// Runs every procedure declared as `proc name(test: borrowed Test) throws`, and reports on each in the format that
// `mason test` reads.

use Containers, List, Map;
import UnitTestErrors;
public use UnitTestErrors except TestError;

module TestError {
  public use UnitTestErrors;
}

class Test {
  var _dependencies: list(string);
  var _leastLocales = 1, _mostLocales = max(int);

  proc skip(reason: string = "") throws {
    throw new TestSkipped(reason);
  }

  proc skipIf(condition: bool, reason: string = "") throws {
    if condition then skip(reason);
  }

  proc assertTrue(test: bool) throws {
    if !test then throw new AssertionError("assertTrue failed. Given expression is False");
  }

  proc assertFalse(test: bool) throws {
    if test then throw new AssertionError("assertFalse failed. Given expression is True");
  }

  proc assertEqual(const first, const second) throws {
    if !areAlike(first, second) then throw failure(first, "!=", second);
  }

  proc assertNotEqual(const first, const second) throws {
    if areAlike(first, second) then throw failure(first, "==", second);
  }

  proc assertGreaterThan(const first, const second) throws {
    if !isLess(second, first) then throw failure(first, "<=", second);
  }

  proc assertLessThan(const first, const second) throws {
    if !isLess(first, second) then throw failure(first, ">=", second);
  }

  // The match must begin at the start of `x`.
  proc assertRegexMatch(x: ?t, pattern: t) throws {
    import Regex.regex;
    assertRegexMatch(x, re=new regex(pattern));
  }

  proc assertRegexMatch(x: ?t, re) throws where !_isText(re.type) {
    use Regex;
    if !re.match(x).matched then throw failure(x, "doesn't match the regular expression", re: t);
  }

  proc defaultRelTol param: real do return 1e-5;
  proc defaultAbsTol param: real do return 0.0;

  proc assertClose(const actual, const expected, relTol: real = defaultRelTol, absTol: real = defaultAbsTol,
                   equalNan = true) throws {
    if relTol < 0 || absTol < 0 then throw new IllegalArgumentError("relTol and absTol must both be nonnegative.");
    if isArray(actual) && isArray(expected) && actual.shape != expected.shape then
      throw new IllegalArgumentError(_concatenate("the shapes ", actual.shape, " and ", expected.shape, " differ"));
    const isNear = areNear(actual, expected, relTol, absTol, equalNan);
    if !(if isArray(isNear) then && reduce isNear else isNear) then throw failure(actual, "is not close to", expected);
  }

  // `args` is a tuple of arguments for `func`, and `match` a part of the error's message.
  proc assertThrows(func, type errorType, const args: ? = none, match = "") throws {
    try {
      if isNothing(args) then func(); else func((...args));
    } catch e {
      if e.borrow(): borrowed errorType? == nil then
        throw new AssertionError(_concatenate("assert failed - threw an unexpected error: ", e));
      if e.message().find(match) == -1 && !match.isEmpty() then
        throw new AssertionError("assert failed - threw an error with an unexpected message: " + e.message());
      return;
    }
    throw new AssertionError("assert failed - did not throw any error");
  }

  proc maxLocales(value: int) throws {
    _mostLocales = value;
    if value < 1 then throw new UnexpectedLocales("Max Locales is less than 1");
    _checkLocales();
  }

  proc minLocales(value: int) throws {
    _leastLocales = value;
    _checkLocales();
  }

  proc _checkLocales() throws {
    if _mostLocales < _leastLocales then throw new UnexpectedLocales("Max Locales is less than Min Locales");
    if _leastLocales > numLocales then throw new TestIncorrectNumLocales("Required Locales = " + _leastLocales: string);
  }

  proc addNumLocales(locales: int...) throws {
    for count in locales do
      if count == numLocales then return;
    var counts = new list(int);
    for count in locales do counts.pushBack(count);
    throw new TestIncorrectNumLocales("Required Locales = {" + _concatenate(counts).strip("[]") + "}");
  }

  // The test starts again once these have passed, and is skipped if one has not.
  proc dependsOn(tests...) throws {
    if !_dependencies.isEmpty() then return;
    for param i in 0..<tests.size do _dependencies.pushBack(tests(i): string);
    throw new DependencyFound();
  }
}

private proc failure(const first, relation: string, const second) do
  return new AssertionError(_concatenate("assert failed - '", first, "' ", relation, " '", second, "'"));

private proc areNear(actual: numeric, expected: numeric, relTol: real, absTol: real, equalNan: bool): bool {
  const a = actual: complex, b = expected: complex;
  proc isNear(x, y) do return abs(x - y) <= absTol + relTol * abs(y);
  proc partsMatch(x: real, y: real) do return isNear(x, y) || isNan(x) && isNan(y);
  return if equalNan && isNan(abs(a - b)) then partsMatch(a.re, b.re) && partsMatch(a.im, b.im) else isNear(a, b);
}

private proc areAlike(const a, const b): bool {
  if isArray(a) != isArray(b) || isTuple(a) != isTuple(b) then return false;
  else if isTuple(a) && a.size != b.size then return false;
  else if isArray(a) || __primitive("resolves", "==", a, b) then return _areEqual(a, b);
  else if isCoercible(a.type, b.type) || isCoercible(b.type, a.type) then return a == b;
  else return false;
}

// The first elements that differ decide between arrays.
private proc isLess(const a, const b): bool {
  if isArray(a) {
    if a.shape != b.shape then return false;
    for (x, y) in zip(a, b) do
      if x != y then return x < y;
    return false;
  } else {
    return a < b;
  }
}

private enum outcome { running, passed, failed, errored, skipped }

private proc report(flavour: string, details = "") {
  writeln("Flavour: ", flavour);
  writeln("=" * 70);
  if !details.isEmpty() then writeln(details);
  writeln("-" * 70);
}

private proc call(name: string, test: borrowed Test) throws {
  for param i in 1..__primitive("gather tests", test) {
    const procedure = __primitive("get test by index", i);
    if procedure: string == name then procedure(test);
  }
}

// Runs a test unless it has run or is running, and returns how it stands.
private proc run(name: string, ref outcomes: map(string, outcome)): outcome {
  if outcomes.add(name, outcome.running) {
    const test = new Test();
    outcomes.replace(name, attempt(name, test.borrow(), outcomes));
  }
  return outcomes.get(name, outcome.running);
}

private proc attempt(name: string, test: borrowed Test, ref outcomes: map(string, outcome)): outcome {
  writeln(name);
  try {
    call(name, test);
    report("OK");
    return outcome.passed;
  } catch e: DependencyFound {
    for other in test._dependencies {
      const result = run(other, outcomes);
      if result == outcome.passed then continue;
      report("SKIPPED", name + " skipped as " + excuse(other, result));
      return outcome.skipped;
    }
    return attempt(name, test, outcomes);
  } catch e: TestSkipped {
    report("SKIPPED", _concatenate(e));
    return outcome.skipped;
  } catch e: TestIncorrectNumLocales {
    report("IncorrectNumLocales", _concatenate(e));
    return outcome.skipped;
  } catch e: UnitTestErrors.TestError {
    report("FAIL", _concatenate(e));
    return outcome.failed;
  } catch e {
    report("ERROR", _concatenate(e));
    return outcome.errored;
  }
}

private proc excuse(name: string, result: outcome): string {
  if result == outcome.running then return "circular dependency found";
  return name + (if result == outcome.errored then " gave an Error" else " " + result: string);
}

proc main() throws {
  var outcomes: map(string, outcome);
  const example = new Test();
  for param i in 1..__primitive("gather tests", example.borrow()) do
    run(__primitive("get test by index", i): string, outcomes);
}
