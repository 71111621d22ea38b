// Sorting by a comparator: a value with one of the methods `key(x)`, `compare(x, y)` and `keyPart(x, i)`. It may say
// which by implementing an interface, but need not.

use Containers, SortAlgorithms;

interface keyComparator {}
interface keyPartComparator {}
interface relativeComparator {}

// What `keyPart` says of part `i`: that it has one, or that the key has ended and goes before or after longer keys.
enum keyPartStatus { pre = -1, returned = 0, post = 1 }

record defaultComparator: keyPartComparator {
  inline proc compare(const x, const y): int do return if x < y then -1 else (y < x): int;

  inline proc keyPart(elt: integral, i: int) do return (statusOf(i < 1), elt);
  inline proc keyPart(elt: real(?), i: int) do return (statusOf(i < 1), orderedBits(elt));
  inline proc keyPart(elt: imag(?w), i: int) do return keyPart(elt: real(w), i);

  inline proc keyPart(const elt: _tuple, i: int) where isHomogeneousTuple(elt) && isNumeric(elt(0)) do
    return (statusOf(i < elt.size), keyPart(elt(min(i, elt.size - 1)), 0)(1));

  inline proc keyPart(const elt, i: int) where isString(elt) || isBytes(elt) do
    return (statusOf(i < elt.numBytes), if i < elt.numBytes then elt.byte(i) else 0: uint(8));
}

record reverseComparator: keyPartComparator {
  var comparator;

  proc init() {
    this.comparator = new defaultComparator();
  }

  proc init(comparator) {
    this.comparator = comparator;
  }

  inline proc compare(const x, const y) do return chpl_compare(y, x, comparator);

  inline proc keyPart(const elt, i: int) {
    const (status, part) = if __primitive("method resolves", comparator, "key", elt)
                           then (new defaultComparator()).keyPart(comparator.key(elt), i)
                           else comparator.keyPart(elt, i);
    return (try! (-(status: int)): keyPartStatus, ~part);
  }
}

// Their names before Chapel 2.3.
type DefaultComparator = defaultComparator;
type ReverseComparator = reverseComparator(?);

private inline proc statusOf(hasPart: bool) do return if hasPart then keyPartStatus.returned else keyPartStatus.pre;

// Integers in the order of the reals, with -0.0 before 0.0, and NaNs at the ends.
private inline proc orderedBits(x: real(?w)): uint(w) {
  const bits = __primitive("bitcast", int(w), x);
  return (bits ^ ((bits >> (w - 1)) | min(int(w)))): uint(w);
}

// Negative, zero or positive, as `a` sorts before, with or after `b`.
inline proc chpl_compare(const a, const b, const comparator) {
  if __primitive("method resolves", comparator, "key", a) {
    return (new defaultComparator()).compare(comparator.key(a), comparator.key(b));
  } else if __primitive("method resolves", comparator, "compare", a, b) {
    return comparator.compare(a, b);
  } else if __primitive("method resolves", comparator, "keyPart", a, 0) {
    return compareParts(a, b, comparator);
  } else {
    compilerError("The comparator ", comparator.type: string, " must have a 'key', 'keyPart' or 'compare' method for ",
                  a.type: string);
  }
}

private proc compareParts(const a, const b, const comparator): int {
  var i = 0;
  while true {
    const (aStatus, aPart) = comparator.keyPart(a, i), (bStatus, bPart) = comparator.keyPart(b, i);
    if aStatus: int != 0 || bStatus: int != 0 then return aStatus: int - bStatus: int;
    if aPart != bPart then return if aPart < bPart then -1 else 1;
    i += 1;
  }
  return 0;
}

// A comparator as the one question that the algorithms ask. With `byBits`, reals are in the order of `orderedBits`.
record _order {
  param byBits: bool;
  var comparator;

  inline proc precedes(const a, const b): bool do return _precedes(a, b, comparator, byBits);
}

inline proc _precedes(const a, const b, const comparator, param byBits = false): bool {
  if comparator.type == defaultComparator {
    if byBits && isReal(a) then return orderedBits(a) < orderedBits(b); else return a < b;
  } else if isSubtype(comparator.type, reverseComparator(?)) {
    return _precedes(b, a, comparator.comparator, byBits);
  } else if __primitive("method resolves", comparator, "key", a) {
    return _precedes(comparator.key(a), comparator.key(b), new defaultComparator(), byBits);
  } else {
    return chpl_compare(a, b, comparator) < 0;
  }
}

inline proc _orderOf(const comparator, param byBits = false) {
  if isClass(comparator) then return new _order(byBits, comparator.borrow());
  else return new _order(byBits, comparator);
}

inline proc _sortMemory(data: c_ptr, count: int, const comparator, param stable: bool) do
  _sortRun(data, count, _orderOf(comparator, byBits=!stable), stable);

// Elements rise with their indices, whatever the sign of the stride.
proc sort(ref x: [], comparator: ? = new defaultComparator(), param stable: bool = false) {
  if !x.isRectangular() || x.rank != 1 then compilerError("sort() is only supported for 1D rectangular arrays");
  var count = x.size, step = x._layout.step(0), unit = 1;
  if count < 2 then return;
  var first = x._slot.deref() + x._offset;
  if x._layout.stride(0) < 0 {
    first += (count - 1) * step;
    step = -step;
  }
  if step == 1 && x._localeId == 0 {
    _sortMemory(first, count, comparator, stable);
  } else {
    param width = __primitive("size of", x.eltType);
    const flat = _allocateRaw(x.eltType, count);
    const sizes = __primitive("address", count), steps = __primitive("address", step);
    _copyBox(flat: c_ptr(void), first: c_ptr(void), width, 1, sizes, __primitive("address", unit), steps);
    _sortMemory(flat, count, comparator, stable);
    _copyBox(first: c_ptr(void), flat: c_ptr(void), width, 1, sizes, steps, __primitive("address", unit));
    _freeRaw(flat);
  }
}

proc sort(ref x: [], comparator, region: range(?), param stable: bool = false) do sort(x[region], comparator, stable);

proc sort(ref x, comparator: ? = new defaultComparator(), param stable: bool = false)
where __primitive("method resolves", x, "_runs", 0, 0) {
  x._sort(comparator, stable);
}

proc isSorted(const x: [], comparator: ? = new defaultComparator()): bool {
  if !x.isRectangular() || x.rank != 1 then compilerError("isSorted() is only supported for 1D rectangular arrays");
  const indices = x.dim(0), step = abs(indices.stride): x.idxType;
  if indices.size > 1 then
    for i in indices.low..indices.high - step by step do
      if _precedes(x[i + step], x[i], comparator) then return false;
  return true;
}

proc isSorted(const x, comparator: ? = new defaultComparator()): bool
where __primitive("method resolves", x, "_runs", 0, 0) {
  for i in 1..<x.size do
    if _precedes(x[i], x[i - 1], comparator) then return false;
  return true;
}

// The members of anything iterable, in order. `x` is left as it is.
iter sorted(x, comparator: ? = new defaultComparator()) {
  var members = for member in each(x) do member;
  sort(members, comparator);
  for member in members do yield member;
}

// Sheds the shape of `x`.
private iter each(x) {
  for member in x do yield member;
}
