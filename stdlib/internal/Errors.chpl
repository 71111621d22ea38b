// The error classes that every program sees, and the report of an error that nothing catches.

class Error {
  var _msg: string;
  var _thrownAt: uint(32);
  var _wasThrown: bool;

  proc init() {}

  proc init(msg: string) {
    this._msg = msg;
  }

  proc message(): string do return _msg;

  proc serialize(writer, ref serializer) throws {
    writer.write(_describeError(this));
  }
}

class IllegalArgumentError: Error {
  proc init() {}

  proc init(msg: string) {
    super.init(msg);
  }

  proc init(formal: string, info: string) {
    super.init("illegal argument '" + formal + "': " + info);
  }
}

class NilThrownError: Error {
  override proc message(): string do return "thrown error was nil";
}

class NilClassError: Error {
  override proc message(): string do return "cannot convert nil class to non nilable type";
}

class ClassCastError: Error {
  override proc message(): string do return "cannot cast class to type - runtime types not compatible";
}

// The errors of a group of tasks. Those of nested groups are merged in.
class TaskErrors: Error {
  var _errors: _buffer(owned Error?);

  proc init() {}

  // Not safe to call from several tasks at once.
  proc append(in e: owned Error) {
    const group = e.borrow(): borrowed TaskErrors?;
    if group == nil {
      _errors.append(e);
    } else {
      for inner in group!.these() do _errors.append(inner);
    }
  }

  // A handler may take an error out, which leaves nil.
  iter these() ref: owned Error? {
    for i in 0..<_errors.size do
      if _errors.data[i] != nil then yield _errors.data[i];
  }

  iter filter(type t) ref: owned Error? {
    for e in these() do
      if e!: (t: borrowed class?) != nil then yield e;
  }

  proc contains(type t): bool {
    for e in filter(t) do return true;
    return false;
  }

  proc first() ref: owned Error? {
    for i in 0..<_errors.size do
      if _errors.data[i] != nil then return _errors.data[i];
    __primitive("halt", "halt reached - first() called on an empty TaskErrors");
  }

  // Names the errors whose messages sort first and last, which does not depend on how the tasks were scheduled.
  override proc message(): string {
    var count = 0;
    var least, greatest: borrowed Error?;
    for e in these() {
      if count == 0 || e!.message() < least!.message() then least = e!;
      if count == 0 || e!.message() >= greatest!.message() then greatest = e!;
      count += 1;
    }
    var summary = count: string + " errors: ";
    if count > 0 then summary += _describeError(least!);
    if count > 1 then summary += " ... " + _describeError(greatest!);
    return summary;
  }
}

proc _describeError(e: borrowed Error): string do return e._className() + ": " + e.message();

// A rethrown error keeps the place of its first throw.
proc _stampError(e: borrowed Error) {
  if !e._wasThrown then e._thrownAt = __primitive("site");
  e._wasThrown = true;
}

pragma "function terminates program"
proc _uncaught(e: borrowed Error) {
  extern proc steeple_uncaught(description: c_ptr(uint(8)), size: int, thrownAt: uint(32), site: uint(32));
  _stampError(e);
  const description = _describeError(e);
  steeple_uncaught(description._bytes, description._size, e._thrownAt, __primitive("site"));
}
