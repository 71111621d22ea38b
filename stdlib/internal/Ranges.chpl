// The range type and its queries. Bounds are ordinals: the bits of a `uint`, or the position of an enum or bool.

enum boundKind { both, low, high, neither }
enum strideKind { one, negOne, positive, negative, any }

param _unaligned = -1;

record range {
  type idxType = int;
  param bounds = boundKind.both;
  param strides = strideKind.one;
  var _low: int = 1;
  var _high: int = 0;
  // These two mean nothing when `strides` fixes the stride. The alignment is in `0..<|stride|`, or `_unaligned`.
  var _stride: int = if strides == strideKind.negative then -1 else 1;
  var _alignment: int = 0;

  proc init=(other: range(?)) where other.type != this.type {
    type target = _completeRangeType(this.type, other.type);
    this.idxType = target.idxType;
    this.bounds = target.bounds;
    this.strides = target.strides;
    _checkRangeAssignment(target, other.type);
    this._low = other._low;
    this._high = other._high;
    this._stride = other._step();
    this._alignment = other._residue();
  }

  // What the type tells

  proc hasLowBound() param do return bounds == boundKind.both || bounds == boundKind.low;
  proc hasHighBound() param do return bounds == boundKind.both || bounds == boundKind.high;
  proc isBounded() param do return bounds == boundKind.both;
  proc hasUnitStride() param do return strides == strideKind.one;
  proc rank param do return 1;
  proc fullIdxType type do return idxType;

  proc _isUnit param do return strides == strideKind.one || strides == strideKind.negOne;

  // An enum or bool runs out of values, which bounds any range of them.
  proc _isFinite param do return isEnumType(idxType) || idxType == bool;
  proc _endsBelow param do return hasLowBound() || _isFinite;
  proc _endsAbove param do return hasHighBound() || _isFinite;

  proc _strideType type {
    if _isFinite then return int; else return int(numBits(idxType));
  }

  // Ordinals

  inline proc _index(ordinal: int) do return __primitive("from ordinal", idxType, ordinal);

  inline proc _step(): int {
    if strides == strideKind.one then return 1;
    else if strides == strideKind.negOne then return -1;
    else return _stride;
  }

  inline proc _spacing(): int {
    if _isUnit then return 1; else return if _stride < 0 then -_stride else _stride;
  }

  inline proc _residue(): int {
    if _isUnit then return 0; else return _alignment;
  }

  inline proc _floor(): int {
    if !hasLowBound() && _isFinite then return 0; else return _low;
  }

  inline proc _ceiling(): int {
    if hasHighBound() || !_isFinite then return _high;
    else if idxType == bool then return 1;
    else return idxType.size - 1;
  }

  // The lowest and highest members.
  inline proc _lowest(): int {
    if _isUnit then return _floor();
    else return _floor() + _modulo(int, _alignment - _modulo(idxType, _floor(), _spacing()), _spacing());
  }

  inline proc _highest(): int {
    if _isUnit then return _ceiling();
    else return _ceiling() - _modulo(int, _modulo(idxType, _ceiling(), _spacing()) - _alignment, _spacing());
  }

  inline proc _first(): int {
    if strides == strideKind.one {
      return _floor();
    } else {
      _checkAligned();
      if !_endsBelow || !_endsAbove then _checkHasFirst();
      return if _step() > 0 then _lowest() else _highest();
    }
  }

  inline proc _last(): int {
    if strides == strideKind.one {
      return _ceiling();
    } else {
      _checkAligned();
      return if _step() > 0 then _highest() else _lowest();
    }
  }

  inline proc _count(): int {
    if strides == strideKind.one && bounds == boundKind.both && idxType != uint {
      return if _high < _low then 0 else _high - _low + 1;
    } else {
      if isEmpty() then return 0;
      return ((_ceiling(): uint - _lowest(): uint) / _spacing(): uint + 1): int;
    }
  }

  inline proc _holds(ordinal: int): bool {
    if _endsBelow && _precedes(idxType, ordinal, _floor()) then return false;
    if _endsAbove && _precedes(idxType, _ceiling(), ordinal) then return false;
    if _isUnit then return true; else return _modulo(idxType, ordinal, _spacing()) == _alignment;
  }

  inline proc _checkAligned() {
    if !_isUnit && __primitive("checks", "bounds") && _alignment == _unaligned then
      __primitive("halt", "halt reached - this operation is undefined on a range with ambiguous alignment");
  }

  inline proc _checkHasFirst() {
    if __primitive("checks", "bounds") && !(if _step() > 0 then _endsBelow else _endsAbove) then
      __primitive("halt", "halt reached - range has no first index");
  }

  // Bounds, stride and size

  inline proc lowBound {
    if !_endsBelow then __primitive("error", "can't query the low bound of a range without one");
    return _index(_floor());
  }

  inline proc highBound {
    if !_endsAbove then __primitive("error", "can't query the high bound of a range without one");
    return _index(_ceiling());
  }

  inline proc low {
    if !_endsBelow then __primitive("error", "can't query the low bound of a range without one");
    if !_isUnit then _checkAligned();
    return _index(_lowest());
  }

  inline proc high {
    if !_endsAbove then __primitive("error", "can't query the high bound of a range without one");
    if !_isUnit then _checkAligned();
    return _index(_highest());
  }

  inline proc first {
    if !_endsBelow then _checkHasFirst();
    return _index(_first());
  }

  inline proc last {
    if __primitive("checks", "bounds") && !(if _step() > 0 then _endsAbove else _endsBelow) then
      __primitive("halt", "halt reached - range has no last index");
    return _index(_last());
  }

  proc stride param where _isUnit do return (if strides == strideKind.one then 1 else -1): _strideType;
  inline proc stride where !_isUnit do return _stride: _strideType;

  proc alignment param where _isUnit do return __primitive("from ordinal", idxType, 0);

  inline proc alignment where !_isUnit {
    _checkAligned();
    return _index(_residue());
  }

  inline proc size: int {
    if !_endsBelow || !_endsAbove then __primitive("error", "'size' is not defined on unbounded ranges");
    const count = _count();
    if __primitive("checks", "bounds") && (count < 0 || (count == 0 && !isEmpty())) then
      __primitive("halt", "halt reached - range.size exceeds max(int)");
    return count;
  }

  inline proc sizeAs(type t) {
    if !_endsBelow || !_endsAbove then __primitive("error", "'size' is not defined on unbounded ranges");
    return (_count(): uint).safeCast(t);
  }

  proc isAligned() param where _isUnit do return true;
  inline proc isAligned(): bool where !_isUnit do return _alignment != _unaligned;
  proc hasPositiveStride() param where strides != strideKind.any do return _isRising(strides);
  inline proc hasPositiveStride(): bool where strides == strideKind.any do return _stride > 0;
  proc hasNegativeStride() param where strides != strideKind.any do return _isFalling(strides);
  inline proc hasNegativeStride(): bool where strides == strideKind.any do return _stride < 0;

  inline proc isEmpty(): bool {
    if !_endsBelow || !_endsAbove {
      return false;
    } else if _isUnit {
      return _precedes(idxType, _ceiling(), _floor());
    } else {
      _checkAligned();
      // Distances, since the aligned bounds of an empty range may overflow.
      return _precedes(idxType, _ceiling(), _floor()) ||
             _lowest(): uint - _floor(): uint > _ceiling(): uint - _floor(): uint;
    }
  }

  // An endless range is never empty, so its type tells which ends it has if it fixes the stride.
  proc _endsAreKnown param do return !(_endsBelow && _endsAbove) && (_isUnit || bounds == boundKind.neither);

  proc hasFirst() param where _endsAreKnown do return if _isRising(strides) then _endsBelow else _endsAbove;
  proc hasLast() param where _endsAreKnown do return if _isRising(strides) then _endsAbove else _endsBelow;

  inline proc hasFirst(): bool where !_endsAreKnown do
    return isAligned() && !isEmpty() && (if _step() > 0 then _endsBelow else _endsAbove);

  inline proc hasLast(): bool where !_endsAreKnown do
    return isAligned() && !isEmpty() && (if _step() > 0 then _endsAbove else _endsBelow);

  // Whether iteration starts at the bound itself, in which case printing leaves out the alignment.
  proc _isNaturallyAligned(): bool {
    if _spacing() == 1 then return true;
    return if _step() > 0 then hasLowBound() && _lowest() == _low else hasHighBound() && _highest() == _high;
  }

  // Membership

  inline proc contains(ind: integral): bool where !_isFinite {
    if (idxType == uint) != (ind.type == uint) && ind: int < 0 then return false;
    return _holds(ind: int);
  }

  inline proc contains(ind: idxType): bool where _isFinite do return _holds(__primitive("ordinal", ind));

  proc contains(other: range(?)): bool {
    if !isAligned() || !other.isAligned() then return false;
    if other.isEmpty() then return true;
    if _endsBelow && !other._endsBelow then return false;
    if _endsAbove && !other._endsAbove then return false;
    if other._endsBelow && !contains(other.low) then return false;
    if other._endsAbove && !contains(other.high) then return false;
    if other._endsBelow && other._endsAbove && other._count() == 1 then return true;
    return other._spacing() % _spacing() == 0 && other._residue() % _spacing() == _residue();
  }

  // Whether `other` lies between this range's bounds, which stand in for any that it lacks.
  inline proc boundsCheck(other: range(?)): bool {
    const filled = new range(idxType, _joinBounds(bounds, other.bounds), other.strides,
                             if other.hasLowBound() then other._low else _low,
                             if other.hasHighBound() then other._high else _high, other._stride,
                             if other.isAligned() then other._alignment else 0);
    if filled.isEmpty() then return true;
    return !(hasLowBound() && _precedes(idxType, filled._lowest(), _low)) &&
           !(hasHighBound() && _precedes(idxType, _high, filled._highest()));
  }

  inline proc boundsCheck(i: idxType): bool do return contains(i);

  inline proc indexOrder(ind: idxType): int {
    if !contains(ind) then return -1;
    return (__primitive("ordinal", ind) - _first()) / _step();
  }

  inline proc orderToIndex(ord: integral) {
    if __primitive("checks", "bounds") {
      if ord < 0 then __primitive("halt", "halt reached - invoking orderToIndex on a negative integer: ", ord);
      if _endsBelow && _endsAbove && ord: uint >= _count(): uint then
        __primitive("halt", "halt reached - invoking orderToIndex on an integer ", ord,
                    " that is larger than the range's number of indices ", _count());
      if !hasFirst() then
        __primitive("halt", "halt reached - invoking orderToIndex on a range that has no first index");
    }
    return _index(_first() + ord: int * _step());
  }

  // Related ranges

  inline proc _between(lowOrdinal: int, highOrdinal: int) {
    return new range(idxType, bounds, strides, lowOrdinal, highOrdinal, _stride, _alignment);
  }

  inline proc translate(offset: integral) {
    var result = _between(_low + offset: int, _high + offset: int);
    if !_isUnit && isAligned() then result._alignment = _modulo(int, _alignment + offset: int, _spacing());
    return result;
  }

  inline proc expand(offset: integral) {
    if !isBounded() then __primitive("error", "expand() is not supported on unbounded ranges");
    return _between(_low - offset: int, _high + offset: int);
  }

  inline proc interior(offset: integral) {
    if !isBounded() then __primitive("error", "interior() is not supported on unbounded ranges");
    const n = offset: int;
    return _between(if n > 0 then _high - n + 1 else _low, if n < 0 then _low - n - 1 else _high);
  }

  inline proc exterior(offset: integral) {
    if !isBounded() then __primitive("error", "exterior() is not supported on unbounded ranges");
    const n = offset: int;
    if n == 0 then return this;
    return if n < 0 then _between(_low + n, _low - 1) else _between(_high + 1, _high + n);
  }

  proc offset(distance: integral) {
    if __primitive("checks", "bounds") && !hasFirst() then
      __primitive("halt", "halt reached - invoking 'offset' on a range without the first index");
    var result = this;
    result._alignment = _modulo(idxType, _first() + distance: int, _spacing());
    return result;
  }

  inline proc this(other: range(?)) do return _intersection(this, other);

  proc tryCast(type t) throws where isRangeType(t) {
    type target = _completeRangeType(t, this.type);
    if !_allowsStride(target.strides, _step()) then
      throw new IllegalArgumentError("bad cast from stride " + _step(): string + " to strideKind." +
                                     target.strides: string);
    if isIntegralType(idxType) && isIntegralType(target.idxType) {
      type stepType = int(numBits(target.idxType));
      const indices = min(target.idxType)..max(target.idxType), steps = min(stepType)..max(stepType);
      if (hasLowBound() && !indices.contains(lowBound)) || (hasHighBound() && !indices.contains(highBound)) ||
         !steps.contains(_step()) then
        throw new IllegalArgumentError("bad cast: " + this: string + " does not fit in " + target.idxType: string);
    }
    return this: target;
  }

  proc serialize(writer, ref serializer) throws {
    if hasLowBound() then writer.write(lowBound);
    writer.write("..");
    if hasHighBound() then writer.write(highBound);
    if strides != strideKind.one {
      if _step() != 1 then writer.write(" by ", _step());
      if isAligned() && !_isNaturallyAligned() then writer.write(" align ", alignment);
    }
  }
}

// Only a 64-bit unsigned ordinal differs from its value.
inline proc _precedes(type idxType, a: int, b: int): bool {
  if idxType == uint then return a: uint < b: uint; else return a < b;
}

inline proc _modulo(type idxType, ordinal: int, spacing: int): int {
  if idxType == uint {
    return (ordinal: uint % spacing: uint): int;
  } else {
    const remainder = ordinal % spacing;
    return if remainder < 0 then remainder + spacing else remainder;
  }
}

// The kinds of bounds and strides

proc _joinBounds(param a: boundKind, param b: boundKind) param {
  if a == b || b == boundKind.neither then return a;
  else if a == boundKind.neither then return b;
  else return boundKind.both;
}

proc _isUnitKind(param kind: strideKind) param do return kind == strideKind.one || kind == strideKind.negOne;
proc _isRising(param kind: strideKind) param do return kind == strideKind.one || kind == strideKind.positive;
proc _isFalling(param kind: strideKind) param do return kind == strideKind.negOne || kind == strideKind.negative;

proc _kindOfStep(param step: int) param {
  if step == 1 then return strideKind.one;
  else if step == -1 then return strideKind.negOne;
  else if step > 0 then return strideKind.positive;
  else return strideKind.negative;
}

// The kind of a product of strides.
proc _multiplyKinds(param a: strideKind, param b: strideKind) param {
  if a == strideKind.one then return b;
  else if b == strideKind.one then return a;
  else if a == strideKind.any || b == strideKind.any then return strideKind.any;
  else if a == strideKind.negOne && b == strideKind.negOne then return strideKind.one;
  else if _isRising(a) == _isRising(b) then return strideKind.positive;
  else return strideKind.negative;
}

// The narrowest kind that allows the strides of both.
proc _joinKinds(param a: strideKind, param b: strideKind) param {
  if a == b then return a;
  else if _isRising(a) && _isRising(b) then return strideKind.positive;
  else if _isFalling(a) && _isFalling(b) then return strideKind.negative;
  else return strideKind.any;
}

inline proc _allowsStride(param kind: strideKind, stride: int): bool {
  if kind == strideKind.one then return stride == 1;
  else if kind == strideKind.negOne then return stride == -1;
  else if kind == strideKind.positive then return stride > 0;
  else if kind == strideKind.negative then return stride < 0;
  else return true;
}

// `partial`, with those of `model`'s properties that it leaves open.
proc _completeRangeType(type partial, type model) type {
  return range(if partial.idxType == ? then model.idxType else partial.idxType,
               if partial.bounds == ? then model.bounds else partial.bounds,
               if partial.strides == ? then model.strides else partial.strides);
}

proc _checkRangeAssignment(type target, type source) {
  if target.bounds != source.bounds then
    __primitive("error", "assigning to a range with boundKind.", target.bounds: string, " from a range with boundKind.",
                source.bounds: string, " without an explicit cast");
  if _joinKinds(target.strides, source.strides) != target.strides then
    __primitive("error", "assigning to a range with strideKind.", target.strides: string,
                " from a range with strideKind.", source.strides: string, " without an explicit cast");
  if !isCoercible(source.idxType, target.idxType) then
    __primitive("error", "assigning to a range of ", target.idxType: string, " from a range of ",
                source.idxType: string, " without an explicit cast");
}
