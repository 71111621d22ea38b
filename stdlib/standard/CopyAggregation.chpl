// Batches copies to and from other locales. There is one locale, so each copy is made at once.

record DstAggregator {
  type elemType;

  inline proc ref copy(ref dst: elemType, const in srcVal: elemType) { dst = srcVal; }
  inline proc ref flush(freeBuffers = true) {}
}

record SrcAggregator {
  type elemType;

  inline proc ref copy(ref dst: elemType, const ref src: elemType) { dst = src; }
  inline proc ref flush(freeBuffers = true) {}
}
