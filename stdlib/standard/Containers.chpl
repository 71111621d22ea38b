// What lists, sets, maps, heaps and sorting share. Users do not import it.

// The lock of a `parSafe` container. It is taken through const references too.
record _containerLock {
  param enabled: bool;
  var word: int;

  inline proc acquire() {
    if enabled then _spinLock(__primitive("address", word));
  }

  inline proc release() {
    if enabled then _spinUnlock(__primitive("address", word));
  }
}

// Uninitialised host memory.
inline proc _allocateRaw(type t, count: int): c_ptr(t) do
  return _allocateObject(count * __primitive("size of", t)): c_ptr(t);

inline proc _freeRaw(memory: c_ptr) do _freeObject(memory: c_ptr(void));

// Moves values as bits, so that no initializer runs and `from` is left as raw memory.
inline proc _relocate(to: c_ptr, from: c_ptr) {
  __primitive("init", to.deref(), __primitive("take", from.deref()));
}

// The two runs may overlap.
inline proc _relocate(to: c_ptr, from: c_ptr, count: int) {
  __primitive("move_bytes", void, to: c_ptr(void), from: c_ptr(void), count * __primitive("size of", to.eltType));
}

inline proc _exchange(a: c_ptr, b: c_ptr) {
  var held = __primitive("take", a.deref());
  _relocate(a, b);
  __primitive("init", b.deref(), held);
}

// Whether `x` has members from which a container can be built.
proc _isCollection(const x) param do return _promotes(x.type) || __primitive("method resolves", x, "_isContainer");
proc _isCollection(x: _iteratorRecord) param do return true;

proc _isParSafe(const x) param {
  if __primitive("type kind", x) == "record" then return x.parSafe; else return false;
}

inline proc _requireBounded(const source) {
  if __primitive("type kind", source) == "range" then
    if source.bounds != boundKind.both then compilerError("a container cannot be filled from an unbounded range");
}

// The type of what a loop over `source` yields.
proc _memberType(const source) type {
  param kind = __primitive("type kind", source);
  if kind == "range" then return source.idxType;
  else if kind == "domain" then return source.fullIdxType;
  else return source.eltType;
}

// How many tasks to give `count` items, so that each has at least `grain`.
proc _taskCount(count: int, grain: int): int {
  const available = if dataParTasksPerLocale > 0 then dataParTasksPerLocale else here.maxTaskPar;
  return max(1, min(available, count / grain));
}

// The positions of one of `tasks` tasks.
inline proc _share(count: int, tasks: int, task: int) do return count * task / tasks..<count * (task + 1) / tasks;

// Whether `source` is a collection of values to add, rather than one value.
proc _offersMembers(const source, type eltType) param {
  if __primitive("type kind", source) == "iterator" then return !isArrayType(eltType);
  else if !_isCollection(source) then return false;
  else return isCoercible(_memberType(source), eltType);
}

// `==` on arrays gives a value for each element.
inline proc _areEqual(const a, const b): bool {
  if isArrayType(a.type) then return a.equals(b); else return a == b;
}

proc _isPredicate(const x, type eltType) param {
  var element: c_ptr(eltType);
  if isCoercible(x.type, eltType) then return false;
  else if isRecord(x) || isClass(x) then return __primitive("method resolves", x, "this", element.deref());
  else return isProcedure(x);
}
