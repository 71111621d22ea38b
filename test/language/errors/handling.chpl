// `throw`, `try` and `catch`. The program ends with an error that `try!` does not catch.
class ParseError: Error {
  var column: int;
  override proc message() do return "at column " + column:string;
  proc init(column: int) { this.column = column; }
}
class DigitError: ParseError {
  proc init(column: int) { super.init(column); }
}

proc parse(text: string): int throws {
  if text == "" then throw new IllegalArgumentError("empty");
  if text == "-" then throw new ParseError(0);
  if !text.isDigit() then throw new DigitError(1);
  return text:int;
}

// The first clause that fits is taken.
for text in ["12", "x", "-", ""] {
  try {
    writeln(parse(text));
  } catch e: DigitError {
    writeln("digit ", e.column);
  } catch e: ParseError {
    writeln(e);
  } catch {
    writeln("something else");
  }
}

proc sumOf(a: string, b: string) throws {
  try {
    return parse(a) + try parse(b);
  } catch e: IllegalArgumentError {
    return 0;
  }
}
try {
  writeln(sumOf("1", "2"), " ", sumOf("1", ""));
  writeln(sumOf("1", "x"));
} catch e {
  writeln("passed on: ", e.message());
}

var saved: owned Error?;
try {
  try {
    defer writeln("cleaned up");
    parse("-");
  } catch e {
    writeln("rethrowing");
    throw e;
  }
} catch e {
  saved = e;
}
try { throw saved; } catch e { writeln(e.message(), " ", saved == nil); }
try { throw saved; } catch e: NilThrownError { writeln("threw nil"); }

for text in ["x", "1", "", "2"] {
  try {
    write(parse(text), ";");
  } catch e: ParseError {
    continue;
  } catch {
    break;
  }
}
writeln(try! parse("7"));

try! {
  parse("-");
} catch e: DigitError {
  writeln("not this one");
}
