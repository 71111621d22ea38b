// Assignment, casts, comparison, shifts, `by`, `align`, `#` and intersection of ranges.

// `r`'s four properties in a range of type `t`, unchecked.
inline proc _retype(type t, r: range(?)) {
  if r.type == t then return r;
  else return new range(t.idxType, t.bounds, t.strides, r._floor(), r._ceiling(), r._step(), r._residue());
}

inline operator =(ref target: range(?), source: range(?)) where target.type != source.type {
  _checkRangeAssignment(target.type, source.type);
  target = _retype(target.type, source);
}

inline operator :(r: range(?), type wanted) where isRangeType(wanted) {
  type t = _completeRangeType(wanted, r.type);
  if t.bounds != r.bounds && !r._isFinite then
    __primitive("error", "cannot cast a range from boundKind.", r.bounds: string, " to boundKind.", t.bounds: string);
  if __primitive("checks", "cast") && !_allowsStride(t.strides, r._step()) then
    __primitive("halt", "halt reached - bad cast from stride ", r._step(), " to strideKind.", t.strides: string);
  var result = _retype(t, r);
  if t.idxType != r.idxType {
    result._low = __primitive("ordinal", r._index(r._floor()): t.idxType);
    result._high = __primitive("ordinal", r._index(r._ceiling()): t.idxType);
  }
  return result;
}

operator ==(a: range(?), b: range(?)): bool {
  if a._endsBelow != b._endsBelow || a._endsAbove != b._endsAbove {
    return false;
  } else if a._endsBelow && a._endsAbove {
    if !a.isAligned() || !b.isAligned() then
      return a.isAligned() == b.isAligned() && a._step() == b._step() && a._low == b._low && a._high == b._high;
    const count = a._count();
    return count == b._count() && (count == 0 || (a._first() == b._first() && (count == 1 || a._step() == b._step())));
  } else {
    return a._step() == b._step() && a._residue() == b._residue() && (!a._endsBelow || a._lowest() == b._lowest()) &&
           (!a._endsAbove || a._highest() == b._highest());
  }
}

inline operator !=(a: range(?), b: range(?)): bool do return !(a == b);

// Shifts

inline proc _shift(type idxType, r: range(?), distance: int) {
  return _retype(range(idxType, r.bounds, r.strides), r.translate(distance));
}

inline operator +(r: range(?), s: integral) do return _shift((r._index(0) + s).type, r, s: int);
inline operator +(s: integral, r: range(?)) do return _shift((r._index(0) + s).type, r, s: int);
inline operator -(r: range(?), s: integral) do return _shift((r._index(0) + s).type, r, -(s: int));
inline operator +(r: range(?), param s: integral) do return _shift((r._index(0) + s).type, r, s: int);
inline operator +(param s: integral, r: range(?)) do return _shift((r._index(0) + s).type, r, s: int);
inline operator -(r: range(?), param s: integral) do return _shift((r._index(0) + s).type, r, -(s: int));

inline operator +=(ref r: range(?), s: integral) {
  r = r.translate(s);
}

inline operator -=(ref r: range(?), s: integral) {
  r = r.translate(-(s: int));
}

// Strides and alignment

inline operator by(r: range(?), param step: integral) {
  if step == 0 then __primitive("error", "the 'by' operator cannot take a value of zero");
  return _strided(r, step: int, _multiplyKinds(r.strides, _kindOfStep(step: int)));
}

inline operator by(r: range(?), step) where isIntegralType(step.type) || isBoolType(step.type) {
  if __primitive("checks", "bounds") && step: int == 0 then
    __primitive("halt", "halt reached - the step argument of the 'by' operator is zero");
  param kind = if isIntType(step.type) then strideKind.any else strideKind.positive;
  return _strided(r, step: int, _multiplyKinds(r.strides, kind));
}

inline proc _strided(r: range(?), step: int, param kind: strideKind) {
  var result = new range(r.idxType, r.bounds, kind, r._low, r._high, r._step() * step, 0);
  if !_isUnitKind(kind) {
    const spacing = result._spacing();
    if spacing == 1 then result._alignment = 0;
    else if !r.isAligned() then result._alignment = _unaligned;
    else if r._endsBelow && result._stride > 0 then result._alignment = _modulo(r.idxType, r._lowest(), spacing);
    else if r._endsAbove && result._stride < 0 then result._alignment = _modulo(r.idxType, r._highest(), spacing);
    else result._alignment = if r._isUnit then _unaligned else r._alignment;
  }
  return result;
}

inline operator align(r: range(?), alignment) where !_promotes(alignment.type) {
  if alignment.type != r.idxType && (r._isFinite || !isIntegralType(alignment.type)) then
    __primitive("error", "can't align a range with idxType ", r.idxType: string, " using a value of type ",
                alignment.type: string);
  var result = r;
  if !r._isUnit then result._alignment = _modulo(alignment.type, __primitive("ordinal", alignment), r._spacing());
  return result;
}

// Counts

inline operator #(r: range(?), count) where isIntegralType(count.type) || isBoolType(count.type) {
  if !r._endsBelow && !r._endsAbove then
    __primitive("error", "the # operator cannot be applied to a range with no bounds");
  const n = count: int;
  if r.strides == strideKind.one && r.bounds == boundKind.low && isIntType(r.idxType) {
    if __primitive("checks", "bounds") && n < 0 then
      __primitive("halt", "halt reached - With a negative count, the range must have a last index.");
    return new range(r.idxType, boundKind.both, strideKind.one, r._low, r._low + n - 1, 1, 0);
  } else {
    return _counted(r, n);
  }
}

proc _counted(r: range(?), n: int) {
  const span = n * r._step();
  if __primitive("checks", "bounds") {
    r._checkAligned();
    if (span > 0 && !r._endsBelow) || (span < 0 && !r._endsAbove) {
      if n > 0 then __primitive("halt", "halt reached - With a positive count, the range must have a first index.");
      else __primitive("halt", "halt reached - With a negative count, the range must have a last index.");
    }
    const wanted = if n < 0 then -n else n;
    if r._endsBelow && r._endsAbove && wanted: uint > r._count(): uint then
      __primitive("halt", "halt reached - bounded range is too small to access ", wanted, " elements");
  }
  var result = new range(r.idxType, boundKind.both, r.strides, r._floor(), r._ceiling(), r._stride, r._alignment);
  if n == 0 && !isIntType(r.idxType) {
    // The index before the first may not exist.
    result._low = 1;
    result._high = 0;
  } else if span > 0 || (span == 0 && r._endsBelow) {
    result._high = result._low + span - 1;
  } else {
    result._low = result._high + span + 1;
  }
  return result;
}

// Intersection

inline proc _intersection(a: range(?), b: range(?)) {
  if a.idxType != b.idxType && (a._isFinite || b._isFinite) && b.bounds != boundKind.neither then
    __primitive("error", "cannot slice a range of ", a.idxType: string, " with a range of ", b.idxType: string);
  var result = new range(a.idxType, _joinBounds(a.bounds, b.bounds), _multiplyKinds(a.strides, b.strides),
                         a._low, a._high, 1, 0);
  if a.idxType == b.idxType || b.bounds == boundKind.neither {
    if b.hasLowBound() && (!a.hasLowBound() || _precedes(a.idxType, a._low, b._low)) then result._low = b._low;
    if b.hasHighBound() && (!a.hasHighBound() || _precedes(a.idxType, b._high, a._high)) then result._high = b._high;
  } else {
    _narrowAcrossTypes(result, a, b);
  }
  if !result._isUnit then _intersectStrides(result, a, b);
  return result;
}

// Gives `result` the tighter bounds, though those of `b` may not fit in its index type.
proc _narrowAcrossTypes(ref result: range(?), a: range(?), b: range(?)) {
  const least = if a.hasLowBound() then a.lowBound else min(a.idxType);
  const greatest = if a.hasHighBound() then a.highBound else max(a.idxType);
  result._low = least: int;
  result._high = greatest: int;
  if b.hasLowBound() && b.lowBound > least then result._low = b._low;
  if b.hasHighBound() && b.highBound < greatest then result._high = b._high;
  if (b.hasLowBound() && b.lowBound > max(a.idxType)) || (b.hasHighBound() && b.highBound < min(a.idxType)) then
    _makeEmpty(result);
}

proc _intersectStrides(ref result: range(?), a: range(?), b: range(?)) {
  a._checkAligned();
  const (spacingA, spacingB) = (a._spacing(), b._spacing());
  const rises = (a._step() > 0) == (b._step() > 0);
  const gap = if b.isAligned() then b._residue() - a._residue() else _startOf(a, result, rises) - a._residue();

  // Euclid's algorithm, keeping `factor * spacingA == divisor` modulo `spacingB`.
  var divisor = spacingA, remainder = spacingB, factor = 1, nextFactor = 0;
  while remainder != 0 {
    const quotient = divisor / remainder;
    divisor -= quotient * remainder;
    factor -= quotient * nextFactor;
    divisor <=> remainder;
    factor <=> nextFactor;
  }

  const period = spacingB / divisor;
  result._stride = if rises then spacingA * period else -spacingA * period;
  if gap % divisor != 0 then _makeEmpty(result);
  else result._alignment = a._residue() + spacingA * _modulo(int, gap / divisor % period * factor, period);
}

// The member of `a` from which a slice with the bounds of `limits` starts, if its other operand has no alignment.
proc _startOf(a: range(?), limits: range(?), rises: bool): int {
  const within = new range(a.idxType, limits.bounds, a.strides, limits._low, limits._high, a._stride, a._alignment);
  if within._endsBelow && (rises || !within._endsAbove) then return within._lowest();
  return if within._endsAbove then within._highest() else a._residue();
}

proc _makeEmpty(ref r: range(?)) {
  if !r.isBounded() then
    __primitive("halt", "halt reached - could not represent range slice - it needs to be empty, ",
                "but the slice type is not bounded");
  r._low = 1;
  r._high = 0;
}
