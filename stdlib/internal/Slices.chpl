// Slices, rank changes and reindexings of rectangular arrays, and `reshape`.

pragma "array"
record _slice {
  type eltType;
  type _domainType;
  param _unitStep;
  var _slot: c_ptr(c_ptr(eltType));
  var _offset: int;
  var _layout;
  // The layout alone would lose the bounds of strided and empty dimensions.
  var _dims;
  var _localeId: int(32);
  // The layout of the whole array that `_offset` and the steps are for; `none` if it has no header.
  var _base;

  inline proc _dom do return _domainOf(_dims);
}

// Finds a slice's elements again if its array has been resized. One that has lost any is left with none.
proc _followResize(ref slice: _slice(?)) {
  if slice._base.type == nothing then return;
  else if slice._slot != nil && _elementCount(slice._layout) > 0 {
    // A header's layout follows its buffer.
    const old = slice._base, now = ((slice._slot + 1): c_ptr(old.type)).deref();
    if now == old then return;
    ref layout = slice._layout;
    const start = _movedOffset(slice._offset, old, now);
    var isWhole = start >= 0;
    for param d in 0..<layout.rank do
      if layout.size(d) > 1 {
        const next = _movedOffset(slice._offset + layout.step(d), old, now);
        isWhole &&= next >= 0 && _movedOffset(slice._offset + layout.step(d) * (layout.size(d) - 1), old, now) >= 0;
        layout.step(d) = next - start;
      }
    if !isWhole || slice._unitStep && layout.step(layout.rank - 1) != 1 then
      for param d in 0..<layout.rank do layout.size(d) = 0;
    (slice._offset, slice._base) = (start, now);
  }
}

// Where the element at `offset` of one dense layout lies in another, or -1.
proc _movedOffset(offset: int, const ref old, const ref now): int {
  var moved = 0;
  for param d in 0..<old.rank {
    const distance = old.first(d) + offset / old.step(d) % old.size(d) * old.stride(d) - now.first(d);
    // A slice that nothing uses any more may have outlived its array, and the layout may be anything.
    if now.stride(d) == 0 then return -1;
    const position = distance / now.stride(d);
    if distance % now.stride(d) != 0 || position < 0 || position >= now.size(d) then return -1;
    moved += position * now.step(d);
  }
  return moved;
}

// An index or a range for each dimension, from the arguments of a slice.
inline proc _subscripts(args: _tuple) {
  if args.size == 1 && isDomainType(args(0).type) {
    if !args(0).isRectangular() then
      __primitive("error", "using an associative or sparse domain as a rectangular one is not supported");
    return args(0)._dims;
  } else if args.size == 1 && isTupleType(args(0).type) {
    return args(0);
  } else {
    return args;
  }
}

// Whether the arguments select a region, rather than one element or (by promotion) a list of them.
proc _isSlicing(args: _tuple) param {
  if args.size == 1 && isDomainType(args(0).type) then return args(0).isRectangular();
  else if args.size == 1 && isTupleType(args(0).type) then return _rangeCount(args(0), 0) > 0;
  else return _rangeCount(args, 0) > 0;
}

// The dimensions that `subscripts` select from `dims`. An index drops its dimension, and if it is out of bounds
// empties the others.
inline proc _sliceDims(dims, subscripts) {
  if subscripts.size != dims.size then
    __primitive("error", "cannot slice ", dims.size: string, " dimension(s) with ", subscripts.size: string,
                " subscript(s)");
  param rank = _rangeCount(subscripts, 0);
  if rank == 0 then __primitive("error", "a domain slice needs at least one range");
  type dimType = range(dims(0).idxType, boundKind.both, _rangesKind(dims(0).strides, subscripts, 0));
  var result, empty: rank*dimType;
  for param d in 0..<dims.size do
    if isRangeType(subscripts(d).type) then
      result(rank - _rangeCount(subscripts, d)) = _retype(dimType, _intersection(dims(d), subscripts(d)));
  for param d in 0..<dims.size do
    if !isRangeType(subscripts(d).type) then
      if !dims(d).contains(subscripts(d)) then return empty;
  return result;
}

pragma "fn returns aliasing array"
inline proc _anyArray.this(args...) where this.isRectangular() && _isSlicing(args) {
  const subscripts = _subscripts(args);
  const dims = _sliceDims(this._dims, subscripts);
  const whole = this._layout;
  var layout = _denseLayout(dims);
  var offset = this._offset;
  if __primitive("checks", "bounds") then _checkSlice(this._dims, subscripts);
  for param d in 0..<this.rank {
    const stride = this._dims(d)._step();
    if isRangeType(subscripts(d).type) {
      param kept = dims.size - _rangeCount(subscripts, d);
      layout.step(kept) = layout.stride(kept) / stride * whole.step(d);
      offset += (layout.first(kept) - whole.first(d)) / stride * whole.step(d);
    } else {
      offset += (__primitive("ordinal", subscripts(d)) - whole.first(d)) / stride * whole.step(d);
    }
  }
  param last = this.rank - 1;
  param unitStep = this._unitStep && isRangeType(subscripts(last).type) && subscripts(last).strides == strideKind.one;
  return new _slice(this.eltType, _domain(dims.size, this.idxType, dims(0).strides), unitStep, this._slot, offset,
                    layout, dims, this._localeId, this._base);
}

// The index of this type and ordinal, as a piece of a message.
inline proc _shownIndex(type idxType, ordinal: int) {
  if isEnumType(idxType) then return _constantName(idxType, ordinal);
  else return ordinal: (if idxType == uint || idxType == bool then idxType else int);
}

// The messages are made of literals and scalars, which cost least to compile and need no runtime call in a loop.
inline proc _checkSlice(dims, subscripts) {
  param start = "halt reached - array slice out of bounds";
  for param d in 0..<dims.size {
    const dim = dims(d), subscript = subscripts(d);
    type t = dim.idxType;
    if !isRangeType(subscript.type) {
      if !dim.contains(subscript) then
        __primitive("halt", start, " in dimension ", d, ": ", _shownIndex(t, __primitive("ordinal", subscript)));
    } else if !dim.boundsCheck(subscript) {
      const low = _shownIndex(t, if subscript.hasLowBound() then subscript._low else dim._low);
      const high = _shownIndex(t, if subscript.hasHighBound() then subscript._high else dim._high);
      const least = _shownIndex(t, dim._low), most = _shownIndex(t, dim._high);
      if _rangeCount(subscripts, 0) < dims.size then
        __primitive("halt", start, " in dimension ", d, ": ", low, "..", high);
      else if dims.size == 1 then
        __primitive("halt", start, "\nnote: slice index was ", low, "..", high, " but array bounds are ", least,
                    "..", most);
      else
        __primitive("halt", start, "\nnote: out of bounds in dimension ", d, " because slice index ", low, "..", high,
                    " is not in ", least, "..", most);
    }
  }
}

pragma "fn returns aliasing array"
inline proc _anyArray.localSlice(args...) do return this[(...args)];

pragma "fn returns aliasing array"
inline operator #(const ref array: _anyArray, counts) do return array[array._dom # counts];

// The same elements under other indices: a domain, or a range for each dimension.
pragma "fn returns aliasing array"
inline proc _anyArray.reindex(args...) where this.isRectangular() {
  const dom = _domainLiteral((..._subscripts(args)));
  if dom.rank != this.rank then
    __primitive("error", "rank mismatch: cannot reindex() from ", this.rank: string, " dimension(s) to ",
                dom.rank: string);
  var layout = _denseLayout(dom._dims);
  layout.step = this._layout.step;
  for param d in 0..<this.rank do
    if __primitive("checks", "bounds") && layout.size(d) != this._layout.size(d) then
      __primitive("halt", "halt reached - extent mismatch in dimension ", d + 1, ": cannot reindex() from ",
                  this._dims(d)._low, "..", this._dims(d)._high, " to ", dom._dims(d)._low, "..", dom._dims(d)._high);
  return new _slice(this.eltType, dom.type, this._unitStep, this._slot, this._offset, layout, dom._dims,
                    this._localeId, this._base);
}

// A copy of the elements, in order, over a domain or a range for each dimension.
proc reshape(source, args...) {
  if __primitive("type kind", source) != "array" {
    const elements = for element in source do element;
    return reshape(elements, (...args));
  } else {
    var result = _allocateArray(_domainLiteral((..._subscripts(args))), source.eltType, false);
    if result.size != source.size then
      __primitive("halt", "halt reached - reshape(A,D) is invoked when A has ", source.size,
                  " elements, but D has ", result.size, " indices");
    const data = result._header.data;
    var next = 0;
    for element in source {
      __primitive("init", data[next], element);
      next += 1;
    }
    return result;
  }
}
