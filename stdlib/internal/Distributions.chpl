// What all distributions share. With one locale, a distributed domain is a plain one, and its arrays are plain arrays,
// unless the distribution has the method `_pads` (see MappedArrays).

// A distribution is a record with this type method. Its `rank` is 0 if it suits any domain.
proc _isDistribution(type t) param do return isRecordType(t) && __primitive("method resolves", t, "_distributes");

proc _dmapped(const ref dom: _anyDomain, const ref distribution) {
  checkMapping(dom.rank, distribution);
  if __primitive("method resolves", distribution, "_pads") then
    return new _mappedDomain(distribution, _domainOf(dom._dims));
  else if __primitive("is subtype", dom.type, _mappedDomain(?)) then return dom._indices;
  else return dom;
}

proc _dmapped(type domainType, const ref distribution) type {
  checkMapping(domainType.rank, distribution);
  return domainType;
}

// A type does not keep its distribution, and only the running program may know whether that matters.
inline proc _checkMappedType(const ref distribution) {
  if __primitive("method resolves", distribution, "_pads") && !distribution._hasBlocks then
    if distribution.periodic then
      __primitive("halt", "a periodic distribution in a domain's type is not supported: use its 'createDomain'");
}

private proc checkMapping(param rank: int, const ref distribution) {
  if !_isDistribution(distribution.type) then
    __primitive("error", "'dmapped' needs a distribution, but this is a '", distribution.type: string, "'");
  else if distribution.rank != 0 && distribution.rank != rank then
    __primitive("error", "the distribution does not have the domain's rank");
}

record _DefaultDist {
  proc type _distributes() {}
  proc rank param do return 0;
}

const defaultDist = new _DefaultDist();
proc _anyDomain.distribution do return defaultDist;

proc _checkPlacement(const ref targets: [] locale) {
  if targets.size == 0 then halt("a distribution needs at least one target locale");
  for target in targets do
    if target.isGpu() && target != here then halt("distributing over GPU locales is not supported");
}

proc _rankOf(i) param do return if isTupleType(i.type) then i.size else 1;

// One locale, as a grid with a dimension for each of a domain's.
proc _localeGrid(param rank: int, id: int(32) = 0) {
  if rank <= 1 then return _localeArray(id, 1); else return reshape(_localeArray(id, 1), _spread(rank, 0..0));
}

// Methods of a distribution

proc (record).targetLocales() where _isDistribution(this.type) do return _localeGrid(this.rank);
proc (record).idxToLocale(i...): locale where _isDistribution(this.type) do return new locale(0);

proc (record).createDomain(args...) where _isDistribution(this.type) {
  return _dmapped(_domainLiteral((..._subscripts(args))), this);
}

// Methods of a distribution's type. Only `stencilDist` has a use for `fluff` and `periodic`.

// The library's type methods take values too, but a value must keep what it was made with.
proc _makesDomains(type t) param {
  return _isDistribution(t) && (__primitive("is generic", t) || !__primitive("method resolves", t, "_pads"));
}

proc type (record).createDomain(dom: _domain(?), targetLocales: [] locale = Locales, fluff: ?t = 0,
                              periodic: ?p = none) where _makesDomains(this) {
  _checkPlacement(targetLocales);
  if periodic.type == nothing then return dom;
  else return new this(dom, targetLocales, fluff=_spread(dom.rank, fluff), periodic=periodic).createDomain(dom);
}

proc type (record).createDomain(rng: range(?)..., targetLocales: [] locale = Locales, fluff: ?t = 0,
                              periodic: ?p = none) where _makesDomains(this) {
  return this.createDomain({(...rng)}, targetLocales, fluff, periodic);
}

proc type (record).createArray(dom: _domain(?), type eltType, targetLocales: [] locale = Locales,
                             fluff: ?t = 0, periodic: ?p = none) where _isDistribution(this) {
  const indices = this.createDomain(dom, targetLocales, fluff, periodic);
  var array: [indices] eltType;
  return array;
}

proc type (record).createArray(rng: range(?)..., type eltType, targetLocales: [] locale = Locales,
                             fluff: ?t = 0, periodic: ?p = none) where _isDistribution(this) {
  return this.createArray({(...rng)}, eltType, targetLocales=targetLocales, fluff=fluff, periodic=periodic);
}

proc type (record).createArray(dom: _domain(?), type eltType, initExpr, targetLocales: [] locale = Locales,
                             fluff: ?t = 0, periodic: ?p = none) where _isDistribution(this) {
  const indices = this.createDomain(dom, targetLocales, fluff, periodic);
  var array: [indices] eltType = initExpr;
  return array;
}

proc type (record).createArray(rng: range(?)..., type eltType, initExpr, targetLocales: [] locale = Locales,
                             fluff: ?t = 0, periodic: ?p = none) where _isDistribution(this) {
  return this.createArray({(...rng)}, eltType, initExpr, targetLocales, fluff, periodic);
}
