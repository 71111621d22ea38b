// Arrays over associative and sparse domains. Their elements are on the host, at the positions of their indices.

class _IrregularElements: _Follower {
  type eltType;
  // Shares the store of the domain that the array was declared over.
  var dom;
  var values: _buffer(eltType);
  // What a sparse array reads at an index that its domain lacks; empty for an associative one.
  var absent: _buffer(eltType);

  override proc insert(position: int) {
    const element = values.insert(position);
    _initNewElement(element, values.data + (position == 0): int, values.size - 1);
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
    for value in other do _elements.values.append(value);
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
  inline proc _localeId do return 0: int(32);

  proc IRV ref where _domainType._sparse do return _elements.absent.data[0];

  proc this(i: _indexType(_domainType.rank, _domainType.idxType)) ref {
    const position = _dom._position(i);
    if position < 0 {
      if _domainType._sparse then halt("attempting to assign a 'zero' value in a sparse array at index ", i);
      else halt("array index out of bounds: ", i);
    }
    return _elements.values.data[position];
  }

  proc this(i: _indexType(_domainType.rank, _domainType.idxType)) const ref where _domainType._sparse {
    const position = _dom._position(i);
    if position < 0 then return IRV;
    return _elements.values.data[position];
  }

  inline proc this(i...) ref where i.size > 1 do return this[i];
  inline proc this(i...) const ref where i.size > 1 && _domainType._sparse do return this[i];

  iter these() ref {
    for position in 0..<_elements.values.size do yield _elements.values.data[position];
  }

  iter these(param tag: iterKind) where tag == iterKind.leader {
    coforall positions in _dom._store.shares() do yield (positions,);
  }

  iter these(param tag: iterKind, followThis) ref where tag == iterKind.follower {
    for position in followThis(0) do yield _elements.values.data[position];
  }

  proc serialize(writer, ref serializer) throws {
    for position in 0..<_elements.values.size {
      if position > 0 then writer.write(if _dom._startsRow(position) then "\n" else " ");
      writer.write(_elements.values.data[position]);
    }
    if _domainType.rank > 1 && _elements.values.size > 0 then writer.write("\n");
  }
}

// With no elements yet.
proc _newElements(const ref dom: _irregularDomain(?), type eltType) {
  dom._store.retain();
  const elements = new unmanaged _IrregularElements(
    eltType=eltType, dom=new _irregularDomain(dom.idxType, dom.rank, dom._sparse, dom.parSafe, dom._store));
  dom._store.add(elements);
  return elements;
}

proc _allocateArray(const ref dom: _irregularDomain(?), type eltType, param resizable: bool) {
  const elements = _newElements(dom, eltType);
  for position in 0..<dom.size do elements.insert(position);
  if dom._sparse then __primitive("default init", elements.absent.insert(0).deref());
  return new _irregularArray(elements);
}

// `[k1 => v1, k2 => v2]`. Of equal keys, the last wins.
proc _associativeArrayLiteral(args...) {
  var keys: _irregularDomain(args(0).type, 1, false, false);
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
  } else if _promotes(source.type) && !isArrayType(target.eltType) {
    for (element, value) in zip(target, source) do element = value;
  } else {
    for element in target do element = source;
  }
}
