// Arrays over associative and sparse domains. Their elements are on the host, at the positions of their indices.

class _IrregularElements: _Follower {
  type eltType;
  // Shares the store of the domain that the array was declared over.
  var dom;
  var values: _buffer(eltType);
  // What a sparse array reads at an index that its domain lacks; empty for an associative one.
  var absent: _buffer(eltType);
  var recipe: shared _Recipe?;

  override proc insert(position: int) {
    if recipe == nil && values.size > 0 then recipe = _recipeLike(values.data[0]);
    const element = values.insert(position);
    if dom.isSparse() && isConstCopyableType(eltType) then __primitive("init", element.deref(), absent.data[0]);
    else _initNewElement(element, recipe);
  }

  override proc remove(position: int, keepOrder: bool) {
    values.remove(position, keepOrder);
  }
}

pragma "array"
record _irregularArray {
  type eltType;
  type _domainType;
  var _elements: unmanaged _IrregularElements(eltType, _domainType);

  proc init(elements: unmanaged _IrregularElements(?)) {
    this.eltType = elements.eltType;
    this._domainType = elements.dom.type;
    this._elements = elements;
  }

  proc init=(other: _irregularArray(?)) {
    this.eltType = other.eltType;
    this._domainType = other._domainType;
    this._elements = _newElements(other._dom, other.eltType);
    init this;
    _elements.recipe = other._elements.recipe;
    for value in other._elements.values.these() do _elements.values.append(value);
    if _domainType._sparse then _elements.absent.append(other.IRV);
  }

  proc deinit() {
    const store = _dom._store;
    // The elements' domain may be the store's last user.
    store.retain();
    store.remove(_elements);
    store.release();
  }

  inline proc _dom const ref do return _elements.dom;
  inline proc _dims do return _dom._dims;
  inline proc _localeId do return 0: int(32);

  proc IRV ref {
    if !_domainType._sparse then __primitive("error", "only sparse arrays have an IRV");
    return _elements.absent.data[0];
  }

  proc this(i: _indexType(_domainType.rank, _domainType.idxType)) ref {
    const position = _dom._position(i);
    if position < 0 {
      if _domainType._sparse {
        _dom._store.checkBounds(i);
        halt("attempting to assign a 'zero' value in a sparse array at index ", i);
      } else {
        halt("array index out of bounds: ", i);
      }
    }
    return _elements.values.data[position];
  }

  proc this(i: _indexType(_domainType.rank, _domainType.idxType)) const ref where _domainType._sparse {
    const position = _dom._position(i);
    if position >= 0 then return _elements.values.data[position];
    _dom._store.checkBounds(i);
    return IRV;
  }

  inline proc this(i...) ref where i.size > 1 && !_isSlicing(i) do return this[i];
  inline proc this(i...) const ref where i.size > 1 && !_isSlicing(i) && _domainType._sparse do return this[i];

  proc this(region...) where _domainType._sparse && _isSlicing(region) {
    __primitive("error", "slices of sparse arrays are not supported");
  }

  iter these() ref {
    for position in _dom._store.positions() do yield _elements.values.data[position];
  }

  iter these(param tag: iterKind) ref where tag == iterKind.standalone {
    forall position in 0..<_dom.size do yield _elements.values.data[position];
  }

  iter these(param tag: iterKind) where tag == iterKind.leader {
    for followThis in _dom.these(tag) do yield followThis;
  }

  iter these(param tag: iterKind, followThis) ref where tag == iterKind.follower {
    for position in _dom._followedPositions(followThis) do yield _elements.values.data[position];
  }

  proc serialize(writer, ref serializer) throws {
    var isFirst = true;
    for position in _dom._store.positions() {
      if !isFirst then writer.write(if _dom._startsRow(position) then "\n" else " ");
      writer.write(_elements.values.data[position]);
      isFirst = false;
    }
    if _domainType.rank > 1 && !isFirst then writer.write("\n");
  }
}

// With no elements yet.
proc _newElements(const ref dom: _irregularDomain(?), type eltType) {
  const elements = new unmanaged _IrregularElements(eltType=eltType, dom=_shareStore(dom));
  dom._store.add(elements);
  return elements;
}

proc _allocateArray(const ref dom: _irregularDomain(?), type eltType, param resizable: bool) {
  return _allocateIrregular(dom, eltType, nil);
}

proc _allocateArray(const ref dom: _irregularDomain(?), type eltType, param resizable: bool, const ref inner...) {
  return _allocateIrregular(dom, eltType, _recipeFor(eltType, (...inner)));
}

proc _allocateIrregular(const ref dom: _irregularDomain(?), type eltType, in recipe: shared _Recipe?) {
  const elements = _newElements(dom, eltType);
  elements.recipe = recipe;
  if dom.isSparse() then _initNewElement(elements.absent.insert(0), elements.recipe);
  for position in 0..<dom.size do elements.insert(position);
  return new _irregularArray(elements);
}

// An array that takes the elements of a `_collector`, which are in the order of iteration.
proc _collectIrregular(const ref dom: _irregularDomain(?), ref collector) {
  const elements = _newElements(dom, collector.eltType);
  ref items = collector._items;
  elements.values.reserve(dom.size);
  for (position, order) in zip(dom._store.positions(), 0..) do
    __primitive("init", elements.values.data[position], __primitive("take", items.data[order]));
  (elements.values.size, items.size) = (dom.size, 0);
  if dom.isSparse() {
    if dom.size > 0 then elements.recipe = _recipeLike(elements.values.data[0]);
    _initNewElement(elements.absent.insert(0), elements.recipe);
  }
  return new _irregularArray(elements);
}

// `[k1 => v1, k2 => v2]`. Of equal keys, the last wins.
proc _associativeArrayLiteral(args...) {
  var keys: domain(args(0).type);
  for param i in 0..<args.size / 2 do keys.add(args(2 * i));
  const elements = _newElements(keys, args(1).type);
  for param i in 0..<args.size / 2 {
    const position = keys._position(args(2 * i));
    if position == elements.values.size then elements.values.append(args(2 * i + 1));
    else elements.values.data[position] = args(2 * i + 1);
  }
  return new _irregularArray(elements);
}

// Another associative or sparse array is matched by index, any other collection by position.
operator =(ref target: _irregularArray(?), source) {
  if isArrayType(source.type) && source.isIrregular() {
    for i in target._dom do target[i] = source[i];
    if target.isSparse() && source.isSparse() then target.IRV = source.IRV;
  } else if _promotes(source.type) && source.type != target.eltType && !isArrayType(target.eltType) {
    for (element, value) in zip(target, source) do element = value;
  } else {
    for element in target do element = source;
  }
}

operator <=>(ref a: _irregularArray(?), ref b: _irregularArray(?)) {
  if a._dom != b._dom then halt("swapped arrays must have the same indices");
  for i in a._dom do a[i] <=> b[i];
}
