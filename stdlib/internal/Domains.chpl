// Rectangular domains: plain values, but for the list of arrays that follow a domain variable (see Resizing).

pragma "domain"
record _domain {
  param rank;
  type idxType;
  param strides;
  var _dims: rank*range(idxType, boundKind.both, strides);
  var _followers: unmanaged _FollowerList?;
  // Guards the creation of `_followers`.
  var _lock: int;

  proc init=(other) where isDomainType(other.type) || _isRanges(other) {
    this.rank = this.type.rank;
    this.idxType = this.type.idxType;
    this.strides = this.type.strides;
    this._dims = _assignableDims(this.type, other);
  }

  inline proc deinit() {
    if !__primitive("in kernel") then
      if _followers != nil then _followers!.release();
  }

  proc isRectangular() param do return true;
  proc isAssociative() param do return false;
  proc isSparse() param do return false;
  proc isIrregular() param do return false;
  proc isDefaultRectangular() param do return true;
  proc parSafe param do return false;

  proc fullIdxType type {
    if rank == 1 then return idxType; else return rank*idxType;
  }

  // Dimensions

  inline proc dims() do return _dims;
  inline proc dim(d: integral) do return _dims(d);
  inline proc getIndices() do return _dims;
  proc hasUnitStride() param do return strides == strideKind.one;

  inline proc boundingBox() {
    var result: rank*range(idxType);
    for param d in 0..<rank do result(d) = _dims(d).low.._dims(d).high;
    return _domainOf(result);
  }

  inline proc size: int {
    var count = 1;
    for param d in 0..<rank do count *= _dims(d)._count();
    return count;
  }

  inline proc shape {
    var result: rank*int;
    for param d in 0..<rank do result(d) = _dims(d)._count();
    return result;
  }

  inline proc low {
    var result: rank*idxType;
    for param d in 0..<rank do result(d) = _dims(d).low;
    return _unwrap(result);
  }

  inline proc high {
    var result: rank*idxType;
    for param d in 0..<rank do result(d) = _dims(d).high;
    return _unwrap(result);
  }

  inline proc lowBound {
    var result: rank*idxType;
    for param d in 0..<rank do result(d) = _dims(d).lowBound;
    return _unwrap(result);
  }

  inline proc highBound {
    var result: rank*idxType;
    for param d in 0..<rank do result(d) = _dims(d).highBound;
    return _unwrap(result);
  }

  inline proc first {
    var result: rank*idxType;
    for param d in 0..<rank do result(d) = _dims(d).first;
    return _unwrap(result);
  }

  inline proc last {
    var result: rank*idxType;
    for param d in 0..<rank do result(d) = _dims(d).last;
    return _unwrap(result);
  }

  inline proc stride {
    var result: rank*_dims(0)._strideType;
    for param d in 0..<rank do result(d) = _dims(d).stride;
    return _unwrap(result);
  }

  inline proc alignment {
    var result: rank*idxType;
    for param d in 0..<rank do result(d) = _dims(d).alignment;
    return _unwrap(result);
  }

  // Membership

  inline proc contains(i: idxType): bool where rank == 1 && !isIntegralType(idxType) do return _dims(0).contains(i);
  inline proc contains(i: integral): bool where rank == 1 && isIntegralType(idxType) do return _dims(0).contains(i);
  inline proc contains(i, j, rest...): bool do return contains((i, j, (...rest)));
  inline proc contains(i, j): bool do return contains((i, j));

  // `parts` holds an index or a range for each dimension.
  inline proc contains(parts: _tuple): bool {
    if parts.size != rank then __primitive("error", "the index does not have the domain's rank");
    for param d in 0..<rank do
      if !_dims(d).contains(parts(d)) then return false;
    return true;
  }

  proc contains(other: _anyDomain): bool {
    if other.isRectangular() then return other.size == 0 || contains(other._dims);
    for i in other do
      if !contains(i) then return false;
    return true;
  }

  inline proc orderToIndex(order: integral) {
    if __primitive("checks", "bounds") && (order: int < 0 || order: int >= size) then
      __primitive("halt", "halt reached - Order out of bounds. Order must lie in 0..", size - 1);
    var result: rank*idxType;
    var rest = order: uint;
    for param k in 0..<rank {
      param d = rank - 1 - k;
      var position = rest;
      if d > 0 {
        const count = _dims(d)._count(): uint;
        rest /= count;
        position -= rest * count;
      }
      result(d) = _dims(d)._index(_dims(d)._first() + position: int * _dims(d)._step());
    }
    return _unwrap(result);
  }

  proc indexOrder(i): int {
    const parts = _spread(rank, i);
    if !contains(parts) then return -1;
    var order = 0;
    for param d in 0..<rank do order = order * _dims(d)._count() + _dims(d).indexOrder(parts(d): idxType);
    return order;
  }

  // Related domains. Each takes one offset for all dimensions, one for each, or a tuple of them.

  inline proc expand(offsets...) {
    const each = _spread(rank, _unwrap(offsets));
    var result = _dims;
    for param d in 0..<rank do result(d) = _dims(d).expand(each(d));
    return _domainOf(result);
  }

  inline proc translate(offsets...) {
    const each = _spread(rank, _unwrap(offsets));
    var result = _dims;
    for param d in 0..<rank do result(d) = _dims(d).translate(each(d));
    return _domainOf(result);
  }

  inline proc interior(offsets...) {
    const each = _spread(rank, _unwrap(offsets));
    var result = _dims;
    for param d in 0..<rank do result(d) = _dims(d).interior(each(d));
    return _domainOf(result);
  }

  inline proc exterior(offsets...) {
    const each = _spread(rank, _unwrap(offsets));
    var result = _dims;
    for param d in 0..<rank do result(d) = _dims(d).exterior(each(d));
    return _domainOf(result);
  }

  inline proc this(args...) do return _domainOf(_sliceDims(_dims, _subscripts(args)));
  inline proc localSlice(args...) do return this((...args));

  // Changes

  proc ref setIndices(ranges) {
    this = ranges;
  }

  proc ref clear() {
    var empty: _dims.type;
    this = empty;
  }

  proc tryCast(type t) throws where isDomainType(t) {
    for param d in 0..<rank do _dims(d).tryCast(range(t.idxType, boundKind.both, t.strides));
    return this: t;
  }

  proc serialize(writer, ref serializer) throws {
    writer.write("{", _dims(0));
    for param d in 1..<rank do writer.write(", ", _dims(d));
    writer.write("}");
  }
}

// What domains of every kind share. All of their indices are on one locale.

inline proc _anyDomain.isEmpty(): bool do return this.size == 0;
inline proc _anyDomain.sizeAs(type t) do return this.size.safeCast(t);
proc _anyDomain.hasSingleLocalSubdomain() param do return true;
inline proc _anyDomain.localSubdomain(loc: locale = here) do return this;

iter _anyDomain.localSubdomains(loc: locale = here) {
  yield this;
}

proc _anyDomain.targetLocales() do return _localeGrid(this.rank, _hereId());
proc _anyDomain.isSuper(other: _anyDomain): bool do return this.contains(other);
proc _anyDomain.isSubset(other: _anyDomain): bool do return other.contains(this);

proc _anyDomain.tryCreateArray(type eltType) throws {
  var array: [this] eltType;
  return array;
}

proc _anyDomain.tryCreateArray(type eltType, initExpr) throws {
  var array: [this] eltType = initExpr;
  return array;
}

// Types and literals

proc _domainType(param rank: int, type idxType = int, param strides = strideKind.one) type {
  if rank < 1 then __primitive("error", "a domain's rank must be positive");
  return _domain(rank, idxType, strides);
}

proc _subdomainType(d) type do return d.type;
proc _indexType(d: _anyDomain) type do return d.fullIdxType;

proc _indexType(param rank: int, type idxType = int) type {
  if rank == 1 then return idxType; else return rank*idxType;
}

// `dims` is a tuple of bounded ranges of one type.
inline proc _domainOf(dims) do return new _domain(dims.size, dims(0).idxType, dims(0).strides, dims);

inline proc _domainLiteral(args...) {
  if !_isRanges(args) {
    return _associativeDomainLiteral(args);
  } else {
    var dims: args.size*range(_commonIndexType(args, 0), boundKind.both, _rangesKind(strideKind.one, args, 0));
    for param d in 0..<args.size {
      if !args(d)._endsBelow || !args(d)._endsAbove then
        __primitive("error", "a domain's dimensions must be bounded ranges");
      dims(d) = _retype(dims(d).type, args(d));
    }
    return _domainOf(dims);
  }
}

// The index type that those of `ranges` convert to, from position `i` on.
proc _commonIndexType(ranges, param i: int) type {
  type own = ranges(i).idxType;
  if i == ranges.size - 1 {
    return own;
  } else {
    type rest = _commonIndexType(ranges, i + 1);
    if own == rest then return own;
    else if !isIntegralType(own) || !isIntegralType(rest) then
      __primitive("error", "ranges defining a rectangular domain must have compatible index types");
    else if numBits(own) > numBits(rest) && (isIntType(own) || isUintType(rest)) then return own;
    else if numBits(rest) > numBits(own) && (isIntType(rest) || isUintType(own)) then return rest;
    else __primitive("error", "ranges defining a rectangular domain must have compatible index types");
  }
}

// `low` and `high` are each a tuple with a bound for each dimension, or one bound for all.
proc makeRectangularDomain(low, high, param inclusive = true) {
  param rank = if isTupleType(low.type) then low.size else if isTupleType(high.type) then high.size else 1;
  const (lows, highs) = (_spread(rank, low), _spread(rank, high));
  var dims: rank*(lows(0)..highs(0)).type;
  for param d in 0..<rank do dims(d) = if inclusive then lows(d)..highs(d) else lows(d)..<highs(d);
  return _domainOf(dims);
}

// Whether `x` is a range or a tuple of ranges.
proc _isRanges(x) param {
  if isTupleType(x.type) {
    for param i in 0..<x.size do
      if !isRangeType(x(i).type) then return false;
    return true;
  } else {
    return isRangeType(x.type);
  }
}

// The kind that allows every stride of `own` times that of a range among `args`, from position `i` on.
proc _rangesKind(param own: strideKind, args, param i: int) param {
  if !isRangeType(args(i).type) then return _rangesKind(own, args, i + 1);
  else if _rangeCount(args, i + 1) == 0 then return _multiplyKinds(own, args(i).strides);
  else return _joinKinds(_multiplyKinds(own, args(i).strides), _rangesKind(own, args, i + 1));
}

proc _rangeCount(args, param i: int) param {
  if i == args.size then return 0;
  else return isRangeType(args(i).type): int + _rangeCount(args, i + 1);
}

// Assignment and casts

// The ranges of a rectangular domain, a tuple of ranges or a range, as the dimensions of a domain of type `t`.
inline proc _assignableDims(type t, source) {
  if source.type == t {
    return source._dims;
  } else {
    const ranges = _subscripts((source,));
    if ranges.size != t.rank then __primitive("error", "rank mismatch in domain assignment");
    var dims: t.rank*range(t.idxType, boundKind.both, t.strides);
    for param d in 0..<t.rank do dims(d) = ranges(d);
    return dims;
  }
}

inline operator =(ref target: _domain(?), source) where isDomainType(source.type) || _isRanges(source) {
  target._dims = _assignableDims(target.type, source);
  if !__primitive("in kernel") then
    if target._followers != nil then
      target._followers!._resizeFollowers(__primitive("address", target._dims): c_ptr(void));
}

operator <=>(ref a: _domain(?), ref b: _domain(?)) {
  const dims = a._dims;
  a = b._dims;
  b = dims;
}

inline operator :(source: _domain(?), type t) where isDomainType(t) {
  if t.rank != source.rank then __primitive("error", "rank mismatch in domain cast");
  var dims: t.rank*range(t.idxType, boundKind.both, t.strides);
  for param d in 0..<t.rank do dims(d) = source._dims(d): dims(d).type;
  return _domainOf(dims);
}

// Operators

operator ==(a: _domain(?), b: _domain(?)): bool {
  if a.rank != b.rank {
    return false;
  } else {
    for param d in 0..<a.rank do
      if a._dims(d) != b._dims(d) then return false;
    return true;
  }
}

inline operator !=(a: _domain(?), b: _domain(?)): bool do return !(a == b);

operator +=(ref dom: _domain(?), indices) do __primitive("error", "cannot add indices to a rectangular domain");
operator -=(ref dom: _domain(?), indices) do __primitive("error", "cannot remove indices from a rectangular domain");

inline operator by(dom: _domain(?), param step: integral) {
  var dims: dom.rank*(dom._dims(0) by step).type;
  for param d in 0..<dom.rank do dims(d) = dom._dims(d) by step;
  return _domainOf(dims);
}

inline operator by(dom: _domain(?), steps) {
  const each = _spread(dom.rank, steps);
  var dims: dom.rank*(dom._dims(0) by each(0)).type;
  for param d in 0..<dom.rank do dims(d) = dom._dims(d) by each(d);
  return _domainOf(dims);
}

inline operator align(dom: _domain(?), alignments) {
  const each = _spread(dom.rank, alignments);
  var dims = dom._dims;
  for param d in 0..<dom.rank do dims(d) = dims(d) align each(d);
  return _domainOf(dims);
}

inline operator #(dom: _domain(?), counts) {
  if dom.rank > 1 && !isTupleType(counts.type) then
    __primitive("error", "the # operator needs a tuple of counts on a multidimensional domain");
  const each = _spread(dom.rank, counts);
  var dims = dom._dims;
  for param d in 0..<dom.rank do dims(d) = dims(d) # each(d);
  return _domainOf(dims);
}
