// What the task statements call, and `sync` variables.

private extern proc steeple_open_group(): c_ptr(void);
private extern proc steeple_open_sync(): c_ptr(void);
private extern proc steeple_current_sync(): c_ptr(void);
private extern proc steeple_join_group(group: c_ptr(void));
private extern proc steeple_join_program();
private extern proc steeple_close_group(group: c_ptr(void));
private extern proc steeple_task_failed(group: c_ptr(void), error: c_ptr(void)): bool;
private extern proc steeple_take_error(group: c_ptr(void)): c_ptr(void);
private extern proc steeple_set_serial(isSerial: bool): bool;
private extern proc steeple_yield();
private extern proc steeple_sync_lock(state: c_ptr(uint(32)), awaited: uint(32), site: uint(32)): bool;
private extern proc steeple_sync_unlock(state: c_ptr(uint(32)), full: bool);

extern "steeple_lock_reductions" proc _lockReductions();
extern "steeple_unlock_reductions" proc _unlockReductions();

inline proc _openGroup(): c_ptr(void) do return steeple_open_group();
inline proc _openSync(): c_ptr(void) do return steeple_open_sync();
inline proc _currentSync(): c_ptr(void) do return steeple_current_sync();

// A false condition does not end an enclosing `serial`.
proc _enterSerial(isSerial: bool): bool {
  const before = steeple_set_serial(true);
  steeple_set_serial(before || isSerial);
  return before;
}

proc _leaveSerial(before: bool) do steeple_set_serial(before);

// Waits for the `begin` tasks that no `sync` statement holds.
inline proc _joinProgram() do steeple_join_program();

proc _taskFailed(group: c_ptr(void), e: unmanaged Error) {
  if !steeple_task_failed(group, __primitive("bitcast", c_ptr(void), e)) then _uncaught(e.borrow());
}

proc _joinGroup(group: c_ptr(void)) throws {
  steeple_join_group(group);
  defer steeple_close_group(group);
  var next = steeple_take_error(group);
  if next == nil then return;
  var errors = new TaskErrors();
  while next != nil {
    errors.append(__primitive("bitcast", owned Error, next));
    next = steeple_take_error(group);
  }
  throw errors;
}

proc _joinSync(group: c_ptr(void)) throws do _joinGroup(group);

record currentTask {
  proc type yieldExecution() do steeple_yield();
}

// The runtime's names for the states that an operation can wait for.
private param whenEmpty: uint(32) = 0, whenFull: uint(32) = 1, whenEither: uint(32) = 2;

// An empty variable has nothing to hold if its type has no default value, so it holds a list of at most one.
private proc storageFor(type t) type {
  if isArrayType(t) || isDomainType(t) then __primitive("error", "a sync variable cannot hold an array or a domain");
  if isDefaultInitializableType(t) then return t; else return _buffer(t);
}

record _sync {
  type valType;
  var _value: storageFor(valType);
  var _state: uint(32);

  proc init(type valType) {
    this.valType = valType;
  }

  proc init=(in other: this.type.valType) {
    this.valType = this.type.valType;
    this._state = whenFull;
    init this;
    _store(other);
  }

  proc init=(const ref other: _sync(?)) {
    this.valType = other.valType;
    __primitive("error", "a sync variable cannot be copied; use a method such as readFE() on the original");
  }

  proc readFE(): valType do return _read(leaveFull=false);
  proc readFF(): valType do return _read(leaveFull=true);

  proc readXX(): valType {
    if _isListed then __primitive("error", "readXX needs a type that has a default value");
    const wasFull = _lock(whenEither);
    var result = _value;
    _unlock(wasFull);
    return result;
  }

  proc ref writeEF(in val: valType) do _write(whenEmpty, val);
  proc ref writeFF(in val: valType) do _write(whenFull, val);
  proc ref writeXF(in val: valType) do _write(whenEither, val);

  proc ref reset() {
    _lock(whenEither);
    __primitive("drop", _value);
    __primitive("default init", _value);
    _unlock(false);
  }

  proc isFull: bool {
    const wasFull = _lock(whenEither);
    _unlock(wasFull);
    return wasFull;
  }

  proc serialize(writer, ref serializer) throws {
    __primitive("error", "a sync variable cannot be written; apply readFE(), readFF() or readXX() first");
  }

  proc _isListed param do return _value.type != valType;

  proc _read(param leaveFull: bool): valType {
    _lock(whenFull);
    defer _unlock(leaveFull);
    // Through the address, so that an `owned` value can move out.
    ref stored = __primitive("address", _value).deref();
    if !_isListed {
      return stored;
    } else if leaveFull {
      return stored.data[0];
    } else {
      stored.size = 0;
      return __primitive("take", stored.data[0]);
    }
  }

  proc ref _write(awaited: uint(32), in val: valType) {
    _lock(awaited);
    _store(val);
    _unlock(true);
  }

  inline proc ref _store(in val: valType) {
    if _isListed {
      _value.clear();
      _value.append(val);
    } else {
      _value <=> val;
    }
  }

  inline proc _lock(awaited: uint(32)): bool do
    return steeple_sync_lock(__primitive("address", _state), awaited, __primitive("site"));

  inline proc _unlock(full: bool) do steeple_sync_unlock(__primitive("address", _state), full);
}

operator :(in value, type t: _sync(?)) where value.type == t.valType {
  var result: t = value;
  return result;
}

operator =(ref lhs: _sync(?), rhs) {
  __primitive("error", "a sync variable cannot be assigned; use a method such as writeEF()");
}
