// Owning rectangular arrays, and the queries of all arrays. The checker copies, assigns, indexes and iterates.

// Position `p` of a dimension, in `0..<size`, has index `first + p * stride` and lies `p * step` elements on.
record _layout {
  param rank;
  var first, size, stride, step: rank*int;
}

// Row-major, in the order in which the domain iterates.
inline proc _denseLayout(dims) {
  var layout: _layout(dims.size);
  var step = 1;
  for param k in 0..<dims.size {
    param d = dims.size - 1 - k;
    layout.first(d) = dims(d)._first();
    layout.size(d) = dims(d)._count();
    layout.stride(d) = dims(d)._step();
    layout.step(d) = step;
    step *= layout.size(d);
  }
  return layout;
}

inline proc _elementCount(const ref layout): int {
  var count = 1;
  for param d in 0..<layout.rank do count *= layout.size(d);
  return count;
}

inline proc _byteCount(type eltType, const ref layout): int {
  return _elementCount(layout) * __primitive("size of", eltType);
}

proc _allocateElements(type eltType, const ref layout): c_ptr(eltType) {
  // In reals, which cannot wrap round. A size that did wrap is negative.
  var needed = __primitive("size of", eltType): real;
  for param d in 0..<layout.rank do needed *= layout.size(d): uint: real;
  if needed >= 9.0e18 then __primitive("halt", "Out of memory allocating \"array elements\"");
  return _allocateBuffer(_byteCount(eltType, layout)): c_ptr(eltType);
}

// The part of an array that stays put while its buffer is swapped or resized. Its locale is the buffer's.
class _ArrayHeader {
  type eltType;
  type domainType;
  var data: c_ptr(eltType);
  var layout: _layout(domainType.rank);
  var dom: domainType;
  var follower: unmanaged _Follower?;
}

pragma "array"
record _array {
  type eltType;
  type _domainType;
  var _header;

  proc deinit() {
    if !__primitive("is pod", eltType) then
      for i in 0..<_elementCount(_header.layout) do __primitive("drop", _header.data[i]);
    _freeUnfilled(this);
  }

  inline proc _dom const ref do return _header.dom;

  // What `_slice` has as fields.
  proc _unitStep param do return true;
  inline proc _slot do return __primitive("address", _header.data);
  inline proc _offset do return 0;
  inline proc _base do return _header.layout;
  inline proc _layout const ref do return _header.layout;
  inline proc _dims const ref do return _header.dom._dims;
  inline proc _localeId do return _header._locale;
}

// Frees an array that has no elements to drop.
inline proc _freeUnfilled(const ref array) {
  const header = array._header;
  if header.follower != nil then header.dom._followers!.remove(header.follower!);
  _freeBuffer(header.data: c_ptr(void), _byteCount(array.eltType, header.layout));
  delete header;
}

proc _allocateArray(const ref dom: _domain(?), type eltType, param resizable: bool) {
  const layout = _denseLayout(dom._dims);
  const header = new unmanaged _ArrayHeader(eltType, dom.type, _allocateElements(eltType, layout), layout, dom);
  if resizable {
    if _needsRecipe(eltType) then _follow(dom, header, new unmanaged _ArrayFollower(header=header, recipe=_noRecipe()));
    else _follow(dom, header, new unmanaged _ArrayFollower(header=header, recipe=none));
  }
  return new _array(eltType, dom.type, header);
}

// `inner` are the domains in the element type.
proc _allocateArray(const ref dom: _domain(?), type eltType, param resizable: bool, const ref inner...) {
  var array = _allocateArray(dom, eltType, false);
  if resizable then
    _follow(dom, array._header,
            new unmanaged _ArrayFollower(header=array._header, recipe=_recipeFor(eltType, (...inner))));
  return array;
}

proc _swapArrays(ref a, ref b) {
  const (x, y) = (a._header, b._header);
  for param d in 0..<a.rank do
    if x.layout.size(d) != y.layout.size(d) then
      __primitive("halt", "halt reached - size mismatch in zippered iteration (dimension ", d, ")");
  if x._locale == y._locale then x.data <=> y.data;
  else _swapBytes(x.data: c_ptr(void), y.data: c_ptr(void), _byteCount(a.eltType, x.layout));
}

record _collector {
  type eltType;
  var _items: _buffer(eltType);

  inline proc ref add(in x: eltType) {
    _items.append(x);
  }

  proc ref finish() {
    var result = _allocateArray({0..<_items.size}, eltType, false);
    moveInto(result);
    return result;
  }

  // The array's elements are not initialised.
  proc ref moveInto(const ref array) {
    if array.size != _items.size then __primitive("halt", "halt reached - zippered iterations have non-equal lengths");
    _copyBytes(array._header.data: c_ptr(void), _items.data: c_ptr(void), _items.size * __primitive("size of", eltType));
    // The array owns the elements now.
    _items.size = 0;
  }
}

// Queries

proc _anyArray.rank param do return this._domainType.rank;
proc _anyArray.idxType type do return this._domainType.idxType;
proc _anyArray.fullIdxType type do return this._dom.fullIdxType;
proc _anyArray.strides param do return this._domainType.strides;
proc _anyArray.hasUnitStride() param do return this.strides == strideKind.one;
proc _anyArray.isRectangular() param do return __primitive("is subtype", this._domainType, _domain(?));
proc _anyArray.isDefaultRectangular() param do return this.isRectangular();
proc _anyArray.isIrregular() param do return !this.isRectangular();
proc _anyArray.isSparse() param do return this.isIrregular() && this._domainType._sparse;
proc _anyArray.isAssociative() param do return this.isIrregular() && !this._domainType._sparse;

inline proc _anyArray.size: int {
  if this.isRectangular() then return _elementCount(this._layout); else return this._dom.size;
}

inline proc _anyArray.shape {
  if this.isRectangular() then return this._layout.size; else return this._dom.shape;
}

inline proc _anyArray.sizeAs(type t) do return this.size.safeCast(t);
inline proc _anyArray.isEmpty(): bool do return this.size == 0;
inline proc _anyArray.dims() do return this._dims;
inline proc _anyArray.dim(d: integral) do return this._dims(d);
inline proc _anyArray.indices do return this._dom;

inline proc _anyArray.first ref {
  _checkEnd("first", this);
  return this[this._dims(0).first];
}

inline proc _anyArray.last ref {
  _checkEnd("last", this);
  return this[this._dims(0).last];
}

inline proc _checkEnd(param name: string, const ref array) {
  if !array.isRectangular() || array.rank != 1 then
    __primitive("error", name, " is only supported on 1D rectangular arrays");
  if __primitive("checks", "bounds") && array.size == 0 then
    __primitive("halt", "halt reached - ", name, " called on an empty array");
}

// Locality: all of an array's elements are on one locale.

inline proc _anyArray._locale do return new locale(this._localeId);
proc _anyArray.hasSingleLocalSubdomain() param do return true;
proc _anyArray.targetLocales() do return _localeGrid(this.rank, this._localeId);
inline proc _anyArray.localSubdomain(loc: locale = here) do return this._dom;
inline proc _anyArray.localAccess(i...) ref do return this[(...i)];

iter _anyArray.localSubdomains(loc: locale = here) {
  yield this._dom;
}

// Stencil distributions keep copies of other locales' elements, of which there are none.
inline proc _anyArray.updateFluff() {}

proc _anyArray.tryCopy() throws {
  var copy = this;
  return copy;
}

// Searches

proc _anyArray.find(val: this.eltType, ref idx: this.fullIdxType): bool {
  if this.isSparse() {
    if val == this.IRV {
      for i in this._dom.parentDom {
        idx = i;
        if this[i] == val then return true;
      }
      return false;
    }
  }
  for (i, element) in zip(this._dom, this) {
    if element == val {
      idx = i;
      return true;
    }
  }
  return false;
}

// With no match, the result is one less than the low bound.
proc _anyArray.find(val: this.eltType) {
  var idx: this.fullIdxType;
  return if this.find(val, idx) then idx else this._dom.lowBound - 1;
}

proc _anyArray.contains(val: this.eltType): bool {
  var idx: this.fullIdxType;
  return this.find(val, idx);
}

proc _anyArray.count(val: this.eltType): int {
  return + reduce [element in this] element == val;
}

proc _anyArray.equals(that: _anyArray): bool {
  if this.rank != that.rank {
    return false;
  } else if this.isRectangular() {
    if this.shape != that.shape then return false;
    return && reduce [(x, y) in zip(this, that)] x == y;
  } else {
    if this._dom != that._dom then return false;
    for i in this._dom do
      if this[i] != that[i] then return false;
    return true;
  }
}

proc _anyArray.serialize(writer, ref serializer) throws where this.isRectangular() {
  var rows = serializer.startArray(writer, this.size);
  _serializeDimension(rows, this._slot.deref() + this._offset, this._layout, 0);
  rows.endArray();
}

// Elements go out in order of rising indices, whatever the sign of the stride.
proc _serializeDimension(ref rows, data: c_ptr, const ref layout, param d: int): void throws {
  const size = layout.size(d);
  rows.startDim(size);
  for i in 0..<size {
    const start = data + layout.step(d) * (if layout.stride(d) > 0 then i else size - 1 - i);
    if d == layout.rank - 1 then rows.writeElement(start.deref());
    else _serializeDimension(rows, start, layout, d + 1);
  }
  rows.endDim();
}
