// New elements for an array that grows. The type of an inner array or sparse domain does not hold its domain or
// parent, so the outer array keeps a recipe that does.

// A domain that has the same indices as another, through every change to it, and may outlive it.
class _DomainAlias {
  type domainType;
  var dom: domainType;
  var follower: unmanaged _Follower?;

  proc deinit() {
    if dom.isRectangular() then dom._followers!.remove(follower!);
  }
}

class _DimsFollower: _Follower {
  var dims;

  override proc resize(newDims: c_ptr(void)) {
    dims.deref() = (newDims: dims.type).deref();
  }
}

proc _alias(const ref dom: _anyDomain) {
  if dom.isRectangular() {
    var alias = new _DomainAlias(dom.type, dom);
    _follow(dom, alias.borrow(), new unmanaged _DimsFollower(dims=__primitive("address", alias.dom._dims)));
    return alias;
  } else {
    return new _DomainAlias(dom.type, _shareStore(dom));
  }
}

class _Recipe {
  // Initialises the raw memory of one element.
  proc make(element: c_ptr(void)) {}
}

class _NestedRecipe: _Recipe {
  type eltType;
  var alias;
  // For the elements of each element.
  var inner: shared _Recipe?;

  override proc make(element: c_ptr(void)) {
    ref place = (element: c_ptr(eltType)).deref();
    if isDomainType(eltType) {
      __primitive("init", place, _sparseDomain(eltType, alias.dom));
    } else if alias.dom.isRectangular() {
      var array = _allocateArray(alias.dom, eltType.eltType, true);
      _initNewElements(array._header.data, array.size, inner);
      __primitive("init", place, array);
    } else {
      __primitive("init", place, _allocateIrregular(alias.dom, eltType.eltType, inner));
    }
  }
}

// `domains` are those of the declaration, from the outside in.
proc _recipeFor(type eltType, const ref dom, const ref domains...): shared _Recipe? {
  return new shared _NestedRecipe(eltType, _alias(dom), _recipeFor(eltType.eltType, (...domains)));
}

proc _recipeFor(type eltType, const ref dom): shared _Recipe? {
  return new shared _NestedRecipe(eltType, _alias(dom), _noRecipe());
}

// An array that was not declared with a type, such as a copy, goes by an element that it has.
proc _recipeLike(const ref model): shared _Recipe? {
  if isArrayType(model.type) {
    var inner: shared _Recipe?;
    for element in model {
      inner = _recipeLike(element);
      break;
    }
    return new shared _NestedRecipe(model.type, _alias(model._dom), inner);
  } else {
    return nil;
  }
}

proc _noRecipe(): shared _Recipe? do return nil;
proc _needsRecipe(type t) param do return isArrayType(t) || isSubtype(t, _irregularDomain(?)) && t._sparse;

proc _initNewElement(element: c_ptr, const ref recipe) {
  type eltType = element.eltType;
  if _needsRecipe(eltType) {
    if recipe != nil then return recipe!.make(element: c_ptr(void));
  }
  if isArrayType(eltType) then
    __primitive("halt", "growing an empty array of arrays is not supported unless it was declared with its type");
  else if isDefaultInitializableType(eltType) then
    __primitive("default init", element.deref());
  else
    __primitive("halt", "halt reached - cannot grow an array of '", eltType: string, "', which has no default value");
}

proc _initNewElements(data: c_ptr, count: int, const ref recipe) {
  if _isPlainData(data.eltType) then _fillWithDefault(data, count);
  else for i in 0..<count do _initNewElement(data + i, recipe);
}

// Whether one default value can stand for all: a record's initializer has to run for each.
proc _isPlainData(type t) param do return isPODType(t) && isDefaultInitializableType(t) && !isRecordType(t);

proc _fillWithDefault(data: c_ptr, count: int) {
  if count == 0 then return;
  __primitive("default init", data[0]);
  var filled = 1;
  while filled < count {
    const more = if filled < count - filled then filled else count - filled;
    _copyBytes((data + filled): c_ptr(void), data: c_ptr(void), more * __primitive("size of", data.eltType));
    filled += more;
  }
}

// The domain of the arrays that lie `depth` levels inside this one, for its `.type` and `.eltType`.
proc _innerDomain(const ref array, param depth: int) {
  proc within(const ref element, param depth: int) {
    return if depth == 1 then element._dom else _innerDomain(element, depth - 1);
  }
  const header = array._header;
  if _elementCount(header.layout) > 0 then return within(header.data[0], depth);

  const follower = header.follower: unmanaged _ArrayFollower(header.type, shared _Recipe?)?;
  if follower != nil && follower!.recipe != nil {
    var bytes_: (__primitive("size of", array.eltType) / 8) * int;
    const place = __primitive("address", bytes_): c_ptr(array.eltType);
    follower!.recipe!.make(place: c_ptr(void));
    const model = __primitive("take", place.deref());
    return within(model, depth);
  }
  var empty: within(header.data[0], depth).type;
  return empty;
}
