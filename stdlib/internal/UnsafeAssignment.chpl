// `unsafeAssign`: growing arrays whose elements have no default value. New elements are zero bytes until initialised.

proc ref _domain.unsafeAssign(const ref dom: _domain(?), param checks = false) {
  return new _unsafeAssignment(checks, __primitive("address", this), _domainOf(_dims), dom: this.type);
}

record _unsafeAssignment: contextManager {
  param checks: bool;
  var _target;
  var _before, _after;

  proc ref enterContext() ref {
    _setDeferring(true);
    _target.deref() = _after;
    _setDeferring(false);
    return this;
  }

  proc ref exitContext(in error: owned Error?) throws {
    var missing = 0;
    for follower in _followers() {
      missing += follower.deferredCount;
      follower.deferredCount = 0;
    }
    if checks && missing > 0 then halt("unsafeAssign left ", missing, " new array element(s) uninitialized");
    if error != nil then throw error;
  }

  iter newIndices() {
    for i in _after do
      if !_before.contains(i) then yield i;
  }

  proc isElementInitialized(const ref arr: [], idx): bool {
    if !checks then __primitive("error", "isElementInitialized needs a manager made with 'checks=true'");
    else if isDefaultInitializableType(arr.eltType) then return true;
    else if isClassType(arr.eltType) then return (__primitive("address", arr[idx]): c_ptr(int)).deref() != 0;
    else __primitive("error", "unsafeAssign can check only arrays of classes");
  }

  proc initialize(ref arr: [], idx, in value: arr.eltType) {
    if isDefaultInitializableType(arr.eltType) then
      __primitive("error", "elements of type '", arr.eltType: string, "' have a default value; assign to them instead");
    const follower = arr._header.follower;
    if follower == nil || arr._dom._followers != _target.deref()._followers then
      halt("only an array declared over the assigned domain can be initialized");
    if checks && isElementInitialized(arr, idx) then halt("the element at index ", idx, " is already initialized");
    __primitive("init", arr[idx], value);
    if checks then follower!.deferredCount -= 1;
  }

  proc _setDeferring(defers: bool) {
    for follower in _followers() do follower.defersElements = defers;
  }

  iter _followers() {
    const list = _target.deref()._followers;
    if list != nil then
      for follower in list!.these() do yield follower;
  }
}
