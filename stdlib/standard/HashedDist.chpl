// Spreads the indices of an associative domain over locales by a mapper. There is one locale, so none is asked.

record DefaultMapper {
  proc this(ind, const ref targetLocs: [] locale): int do return targetLocs.domain.low;
}

record hashedDist {
  type idxType;
  var mapper;

  proc init(type idxType, mapper: ?t = new DefaultMapper(), targetLocales: [] locale = Locales) {
    this.idxType = idxType;
    this.mapper = mapper;
    _checkPlacement(targetLocales);
  }

  proc type _distributes() {}
  proc rank param do return 1;
}
