// How arrays follow changes to their domain variable. Each subscribes a follower to a list that the variable shares
// with them. Only arrays that can be resized have one, so only they pay for compiling this.

class _Follower {
  var previous, next: unmanaged _Follower?;
  // Under `unsafeAssign`, new elements with no default value are left for the program, and counted.
  var defersElements: bool;
  var deferredCount: int;

  // A rectangular domain's `_dims` now has the value that `dims` points at.
  proc resize(dims: c_ptr(void)) {}

  // An associative or sparse domain has changed the same way as the `_buffer` method of this name.
  proc insert(position: int) {}
  proc remove(position: int, keepOrder: bool) {}
}

// Tasks may declare and drop arrays over one domain at once. Changing the domain meanwhile is a race in the program,
// so notifications take no lock, and are free to declare arrays themselves.
class _FollowerList {
  var head: unmanaged _Follower?;
  var users: int = 1;
  var lock: int;

  proc retain() {
    __primitive("atomic_add", int, __primitive("address", users), 1);
  }

  proc release() {
    if __primitive("atomic_sub", int, __primitive("address", users), 1) == 1 then delete this: unmanaged _FollowerList;
  }

  proc add(follower: unmanaged _Follower) {
    _spinLock(__primitive("address", lock));
    follower.next = head;
    if head != nil then head!.previous = follower;
    head = follower;
    _spinUnlock(__primitive("address", lock));
  }

  proc remove(follower: unmanaged _Follower) {
    _spinLock(__primitive("address", lock));
    if follower.previous != nil then follower.previous!.next = follower.next; else head = follower.next;
    if follower.next != nil then follower.next!.previous = follower.previous;
    _spinUnlock(__primitive("address", lock));
    delete follower;
  }

  iter these() {
    var follower = head;
    while follower != nil {
      yield follower!;
      follower = follower!.next;
    }
  }

  // The checker knows this name, and refreshes slices after whatever calls it.
  proc _resizeFollowers(dims: c_ptr(void)) {
    for follower in these() do follower.resize(dims);
  }
}

proc _spinLock(lock: c_ptr(int)) {
  while __primitive("atomic_exchange", int, lock, 1) != 0 {}
}

proc _spinUnlock(lock: c_ptr(int)) {
  __primitive("atomic_exchange", int, lock, 0);
}

// `holder.dom` shares the list, so that arrays declared over `A.domain` follow too.
proc _follow(const ref dom, holder, follower: unmanaged _Follower) {
  const followers = _shareFollowers(__primitive("address", dom._followers), __primitive("address", dom._lock));
  holder.dom._followers = followers;
  holder.follower = follower;
  followers.add(follower);
}

proc _shareFollowers(slot: c_ptr(unmanaged _FollowerList?), lock: c_ptr(int)): unmanaged _FollowerList {
  _spinLock(lock);
  if slot.deref() == nil then slot.deref() = new unmanaged _FollowerList();
  _spinUnlock(lock);
  slot.deref()!.retain();
  return slot.deref()!;
}

// Resizing moves bytes and has no parallel loop, so that it adds no kernel to the program.
class _ArrayFollower: _Follower {
  var header;
  // A `shared _Recipe?`, if the elements need one.
  var recipe;

  override proc resize(dims: c_ptr(void)) {
    type eltType = header.eltType;
    const (oldData, oldLayout, oldDims) = (header.data, header.layout, header.dom._dims);
    const newDims = (dims: c_ptr(oldDims.type)).deref();
    const newLayout = _denseLayout(newDims);
    header.dom._dims = newDims;
    // Fusion leaves no buffer to an array whose elements it computes where they are read.
    if oldData == nil then header.layout = newLayout;
    if oldData == nil || newLayout == oldLayout then return;

    if isArrayType(eltType) then
      if recipe == nil && _elementCount(oldLayout) > 0 then recipe = _recipeLike(oldData[0]);

    on new locale(header._locale) {
      const newData = _allocateElements(eltType, newLayout);
      if _isPlainData(eltType) {
        _fillWithDefault(newData, _elementCount(newLayout));
      } else {
        for i in 0..<_elementCount(newLayout) do
          if !_isKept(i, newLayout, oldDims) then addElement(newData + i);
        for i in 0..<_elementCount(oldLayout) do
          if !_isKept(i, oldLayout, newDims) then __primitive("drop", oldData[i]);
      }
      _moveCommon(newData: c_ptr(void), newDims, oldData: c_ptr(void), oldDims, __primitive("size of", eltType));
      _freeBuffer(oldData: c_ptr(void), _byteCount(eltType, oldLayout));
      header.data = newData;
      header.layout = newLayout;
    }
  }

  proc addElement(element: c_ptr) {
    type eltType = element.eltType;
    if !_needsRecipe(eltType) && !isDefaultInitializableType(eltType) && defersElements {
      _fillWithDefault(element: c_ptr(uint(8)), __primitive("size of", eltType));
      deferredCount += 1;
    } else {
      _initNewElement(element, recipe);
    }
  }
}

// Whether the element at `offset` of a dense layout has an index that `dims` holds.
proc _isKept(offset: int, const ref layout, const ref dims): bool {
  for param d in 0..<layout.rank do
    if !dims(d)._holds(layout.first(d) + offset / layout.step(d) % layout.size(d) * layout.stride(d)) then return false;
  return true;
}

// Moves the elements whose indices both dense buffers have.
proc _moveCommon(target: c_ptr(void), targetDims, source: c_ptr(void), sourceDims, elementBytes: int) {
  param rank = targetDims.size;
  const (to, from) = (_denseLayout(targetDims), _denseLayout(sourceDims));
  var sizes, targetSteps, sourceSteps: rank*int;
  var targetOffset, sourceOffset: int;
  for param d in 0..<rank {
    const common = _intersection(targetDims(d), sourceDims(d));
    if common.isEmpty() then return;
    sizes(d) = common._count();
    // Walking in the target's direction keeps its steps positive.
    const (start, stride) = if to.stride(d) > 0 then (common._lowest(), common._spacing())
                            else (common._highest(), -common._spacing());
    targetSteps(d) = stride / to.stride(d) * to.step(d);
    sourceSteps(d) = stride / from.stride(d) * from.step(d);
    targetOffset += (start - to.first(d)) / to.stride(d) * to.step(d);
    sourceOffset += (start - from.first(d)) / from.stride(d) * from.step(d);
  }
  _copyBox((target: c_ptr(uint(8)) + targetOffset * elementBytes): c_ptr(void),
           (source: c_ptr(uint(8)) + sourceOffset * elementBytes): c_ptr(void), elementBytes, rank,
           __primitive("address", sizes(0)), __primitive("address", targetSteps(0)),
           __primitive("address", sourceSteps(0)));
}
