// Rectangular domains and arrays whose distribution shows even on one locale: block-cyclic ones, whose part on a locale
// is many blocks, and periodic stencils, whose arrays keep copies of the opposite edges round them.

pragma "domain"
record _mappedDomain {
  var distribution;
  forwarding var _indices;
  // `_indices` and the copies. Arrays are allocated over it, so they follow assignments.
  var _padded: _indices.type;

  proc init(distribution, indices: _domain(?)) {
    this.distribution = distribution;
    this._indices = indices;
    this._padded = _pad(indices, distribution._halo, 1);
  }

  proc hasSingleLocalSubdomain() param do return !distribution._hasBlocks;

  iter localSubdomains(loc: locale = here) {
    if distribution._hasBlocks then for block in distribution._blocks(_indices) do yield block;
    else yield _indices;
  }

  proc localSubdomain(loc: locale = here) do return _indices;
  proc serialize(writer, ref serializer) throws do _indices.serialize(writer, serializer);

  iter these() do for i in _indices do yield i;
  iter these(param tag: iterKind) where tag == iterKind.standalone do forall i in _indices do yield i;
  iter these(param tag: iterKind) where tag == iterKind.leader do for chunk in _indices.these(tag) do yield chunk;

  iter these(param tag: iterKind, followThis) where tag == iterKind.follower {
    for i in _indices.these(tag, followThis) do yield i;
  }
}

// `dom` with `halo` more indices at each end, or fewer if `sign` is negative.
inline proc _pad(dom: _domain(?), halo, sign: int) {
  var dims = dom._dims;
  for param d in 0..<dom.rank do dims(d) = dims(d).expand(sign * halo(d): int * dims(d)._spacing());
  return _domainOf(dims);
}

proc _subdomainType(d: _mappedDomain(?)) type do return d._indices.type;

operator =(ref target: _mappedDomain(?), source) where isDomainType(source.type) || _isRanges(source) {
  // The copies go first, or they would become the elements of new indices.
  target._padded = target._indices;
  target._indices = _subscripts((source,));
  target._padded = _pad(target._indices, target.distribution._halo, 1);
}

operator ==(a: _mappedDomain(?), b: _anyDomain) do return a._indices == _domainOf(b._dims);
operator ==(a: _domain(?), b: _mappedDomain(?)) do return a == b._indices;
operator !=(a: _mappedDomain(?), b: _anyDomain) do return !(a == b);
operator !=(a: _domain(?), b: _mappedDomain(?)) do return !(a == b);
operator by(dom: _mappedDomain(?), steps) do return dom._indices by steps;
operator align(dom: _mappedDomain(?), alignments) do return dom._indices align alignments;
operator #(dom: _mappedDomain(?), counts) do return dom._indices # counts;

pragma "array"
record _mappedArray {
  type eltType;
  type _domainType;
  var _distribution;
  var _padded;

  proc init(dom: _mappedDomain(?), in padded) {
    this.eltType = padded.eltType;
    this._domainType = dom._indices.type;
    this._distribution = dom.distribution;
    this._padded = padded;
  }

  proc init=(other: _mappedArray(?)) {
    this.init(other._dom, other._padded);
  }

  inline proc _indices do return _pad(_padded._dom, _distribution._halo, -1);

  // Arrays declared over it follow the domain variable that this one follows.
  proc _dom {
    var dom = new _mappedDomain(_distribution, _indices);
    if !__primitive("in kernel") {
      dom._padded._followers = _padded._dom._followers;
      dom._padded._followers!.retain();
    }
    return dom;
  }

  pragma "fn returns aliasing array"
  inline proc noFluffView() do return _padded[_indices];

  // What `_slice` has as fields.
  proc _unitStep param do return true;
  inline proc _slot do return _padded._slot;
  inline proc _base do return _padded._base;
  inline proc _offset do return noFluffView()._offset;
  inline proc _layout do return noFluffView()._layout;
  inline proc _dims do return _indices._dims;
  inline proc _localeId do return _padded._localeId;

  inline proc this(i...) ref where !_isSlicing(i) do return _padded[(...i)];

  proc hasSingleLocalSubdomain() param do return !_distribution._hasBlocks;
  iter localSubdomains(loc: locale = here) do for block in _dom.localSubdomains() do yield block;

  iter these() ref do for element in noFluffView() do yield element;
  iter these(param tag: iterKind) ref where tag == iterKind.standalone do forall x in noFluffView() do yield x;
  iter these(param tag: iterKind) where tag == iterKind.leader do for chunk in _indices.these(tag) do yield chunk;

  iter these(param tag: iterKind, followThis) ref where tag == iterKind.follower {
    for i in _indices.these(tag, followThis) do yield _padded[i];
  }

  // One dimension at a time, across the copies of the others, which fills the corners too.
  proc ref updateFluff() {
    const dims = _dims;
    for param d in 0..<dims.size {
      const width = _distribution._halo(d): int * dims(d)._spacing();
      if width == 0 || dims(d).isEmpty() then continue;
      if _distribution._halo(d) > dims(d).size then halt("a periodic stencil's fluff is wider than its domain");
      var target, source = _padded._dims;
      for side in (-1, 1) {
        const edge = dims(d).low..dims(d).high;
        target(d) = _padded._dims(d)[edge.exterior(side * width)];
        source(d) = dims(d)[edge.interior(-side * width)];
        _padded[(...target)] = _padded[(...source)];
      }
    }
  }
}

proc _allocateArray(const ref dom: _mappedDomain(?), type eltType, param resizable: bool) {
  var padded = _allocateArray(dom._padded, eltType, true);
  _initNewElements(padded._header.data, padded.size, _noRecipe());
  return new _mappedArray(dom, padded);
}

proc _allocateArray(const ref dom: _mappedDomain(?), type eltType, param resizable: bool, const ref inner...) {
  var padded = _allocateArray(dom._padded, eltType, true, (...inner));
  _initNewElements(padded._header.data, padded.size, _recipeFor(eltType, (...inner)));
  return new _mappedArray(dom, padded);
}

proc _collectIrregular(const ref dom: _mappedDomain(?), ref collector) {
  var padded = _allocateArray(dom._padded, collector.eltType, true);
  if padded.size == dom.size {
    collector.moveInto(padded);
  } else {
    const items = collector._items.data;
    _initNewElements(padded._header.data, padded.size, if dom.size > 0 then _recipeLike(items[0]) else _noRecipe());
    for (i, order) in zip(dom, 0..) do padded[i] = items[order];
  }
  return new _mappedArray(dom, padded);
}

operator =(ref target: _mappedArray(?), source) {
  ref elements = target.noFluffView();
  elements = source;
}

operator <=>(ref a: _mappedArray(?), ref b: a.type) do a._padded <=> b._padded;
