// Moves and destroys values without the initializers and assignments that the compiler would call.

use Containers;

proc needsDestroy(type t) param: bool do return !isPODType(t);

// What these two leave behind must be initialised again before anything destroys it.
proc destroy(ref obj) do __primitive("drop", obj);
proc moveFrom(const ref src) do return __primitive("take", src);

// Does not destroy what `dst` held.
proc moveInitialize(ref dst, in src) {
  if dst.type != src.type then
    compilerError("cannot move a value of type '", src.type: string, "' into a '", dst.type: string, "'");
  __primitive("init", dst, src);
}

proc moveSwap(ref x: ?t, ref y: t) do _exchange(__primitive("address", x), __primitive("address", y));

proc moveArrayElements(ref dst: [] ?eltType, const dstRegion, const ref src: [] eltType, const srcRegion): void throws {
  if dstRegion.size != srcRegion.size then
    throw new IllegalArgumentError(_concatenate("cannot move ", srcRegion.size, " elements into ", dstRegion.size));
  const to = _domainLiteral((..._subscripts((dstRegion,)))), from = _domainLiteral((..._subscripts((srcRegion,))));
  if !dst.domain.contains(to) then throw new IllegalArgumentError("dstRegion", "region contains invalid indices");
  if !src.domain.contains(from) then throw new IllegalArgumentError("srcRegion", "region contains invalid indices");
  if dst.rank == src.rank && dst._slot == src._slot && !to[from].isEmpty() then
    throw new IllegalArgumentError("the regions overlap in one array");
  for (i, j) in zip(to, from) do _relocate(__primitive("address", dst[i]), __primitive("address", src[j]));
}

proc moveArrayElements(ref dst: [] ?eltType, const ref src: [] eltType): void throws do
  moveArrayElements(dst, dst.domain, src, src.domain);
