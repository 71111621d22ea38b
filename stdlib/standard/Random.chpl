// Pseudorandom values, and random orders and samples. A seed gives the values that it gives with Chapel's own library.
// The procedures outside `randomStream` each use a new stream.

use Containers, RandomGenerators;

private proc freshSeed(): int {
  extern proc getentropy(buffer: c_ptr(int), size: uint): int(32);
  var seed: int;
  if getentropy(__primitive("address", seed), 8) != 0 then halt("the system gave no entropy for a random seed");
  return seed;
}

// What can be chosen from: a rectangular array or domain, or a bounded range.
private proc isPool(const x) param {
  if isRange(x) then return x.bounds == boundKind.both;
  else if isArray(x) || isDomain(x) then return x.isRectangular();
  else return false;
}

private inline proc indicesOf(const pool) {
  if isRange(pool) then return {pool}; else if isDomain(pool) then return pool; else return pool.domain;
}

private inline proc memberAt(const pool, order: int) {
  if isArray(pool) then return pool[pool.domain.orderToIndex(order)]; else return pool.orderToIndex(order);
}

private proc membersAt(const pool, const ref orders: _buffer(int), count: int) {
  var members: _collector(_memberType(pool));
  for i in 0..<count do members.add(memberAt(pool, orders.data[i]));
  return members.finish();
}

// One-dimensional shuffles count from the least index, whatever the sign of the stride.
private inline proc risingOrder(const indices, order: int): int {
  if indices.rank == 1 then return if indices.stride > 0 then order else indices.size - 1 - order;
  else return order;
}

private proc checkSampleSize(const pool, n: int, withReplacement: bool) throws {
  param kind = __primitive("type kind", pool);
  param name = if isRange(pool) then "r" else if isArray(pool) then "arr" else "d";
  if pool.size == 0 then throw new IllegalArgumentError("Cannot sample from an empty " + kind);
  if n < 1 || (n > pool.size && !withReplacement) then
    throw new IllegalArgumentError("Number of samples must be >= 1 and <= " + name +
                                   ".size when withReplacement=false");
}

private inline proc checkedBounds(min, max) {
  if __primitive("checks", "bounds") && (isIntegral(min) || isReal(min)) then
    if min > max then halt("Cannot generate random numbers within empty range: [", min, ", ", max, "]");
  return (min, max);
}

// Not safe to share among tasks. A copy goes on from the same position, on its own.
record randomStream {
  type eltType;
  const seed: int;
  var _at: _cursor(_sequenceCount(eltType));

  proc init(type eltType, seed: int) {
    this.eltType = eltType;
    this.seed = seed;
    init this;
    _at.seed = seed;
    _at.skipTo(0);
  }

  proc init(type eltType) {
    this.init(eltType, freshSeed());
  }

  inline proc ref next(): eltType do return _at.take(eltType, none);

  // Both bounds are possible values.
  inline proc ref next(min: eltType, max: eltType): eltType do return _at.take(eltType, checkedBounds(min, max));

  // A value for each index of `d`, in serial or parallel loops. The stream moves past them at once.
  proc ref next(d: domain) do return _valuesFrom(_claim(d.size), eltType, d, none);

  proc ref next(d: domain, min: eltType, max: eltType) do
    return _valuesFrom(_claim(d.size), eltType, d, checkedBounds(min, max));

  // The first position is 0.
  proc ref skipTo(n: int) {
    if __primitive("checks", "bounds") && n < 0 then
      halt("cannot skip to a negative position: ", n, " in the random stream");
    _at.skipTo(n);
  }

  proc ref fill(ref arr: []) where isPool(arr) do _fillFrom(_claim(arr.size), arr, none);

  proc ref fill(ref arr: [] ?t, min: t, max: t) where isPool(arr) do
    _fillFrom(_claim(arr.size), arr, checkedBounds(min, max));

  proc ref shuffle(ref arr: []) where isPool(arr) {
    const indices = arr.domain;
    for i in 0..<indices.size by -1 do
      arr[indices.orderToIndex(risingOrder(indices, _orderUpTo(i)))] <=>
        arr[indices.orderToIndex(risingOrder(indices, i))];
  }

  // A new array over the same indices.
  proc ref permute(const x) where isPool(x) {
    const indices = indicesOf(x);
    var orders: _buffer(int);
    for i in 0..<indices.size {
      orders.append(i);
      orders.data[i] <=> orders.data[_orderUpTo(i, indices.idxType)];
    }
    var result: [indices] _memberType(x);
    for (member, i) in zip(result, 0..) do member = memberAt(x, orders.data[i]);
    return result;
  }

  proc ref choose(const x) where isPool(x) do return memberAt(x, _orderUpTo(x.size - 1));

  // The result's indices are `0..<n`.
  proc ref sample(const x, n: int, withReplacement: bool = false) throws where isPool(x) {
    checkSampleSize(x, n, withReplacement);
    const size = x.size;
    var orders: _buffer(int);
    if withReplacement {
      for 1..n do orders.append(_orderUpTo(size - 1));
    } else if size >> min(n + 1, 63) != 0 {
      // Fewer than log2(size), so repeats are rare.
      while orders.size < n {
        const order = _orderUpTo(size - 1);
        var isNew = true;
        for i in 0..<orders.size do isNew &&= orders.data[i] != order;
        if isNew then orders.append(order);
      }
    } else {
      const indices = indicesOf(x);
      for i in 0..<size do orders.append(i);
      for i in 0..<size by -1 do
        orders.data[risingOrder(indices, _orderUpTo(i))] <=> orders.data[risingOrder(indices, i)];
    }
    return membersAt(x, orders, n);
  }

  // Each member's chance is in proportion to its weight.
  proc ref sample(const x, n: int, const weights: [] ?w, withReplacement: bool = false) throws
  where isPool(x) && isCoercible(eltType, w) {
    checkSampleSize(x, n, withReplacement);
    if weights.size != x.size then
      throw new IllegalArgumentError("'weights' must have the same size as the " + __primitive("type kind", x));
    var remaining, totals: _buffer(w), orders: _buffer(int), usable = 0;
    for weight in weights {
      if weight < 0 then throw new IllegalArgumentError("'weights' cannot contain negative values");
      remaining.append(weight);
      usable += (weight > 0): int;
    }
    if usable == 0 then throw new IllegalArgumentError("'weights' must contain at least one non-zero value");
    if usable < n && !withReplacement then
      throw new IllegalArgumentError("'weights' has fewer non-zero values than the number of samples");

    while orders.size < n {
      if totals.size == 0 then
        for i in 0..<remaining.size do totals.append(remaining.data[i] + (if i > 0 then totals.data[i - 1] else 0: w));
      const total = totals.data[totals.size - 1];
      const target = if isRealType(w) then next(0, 1): w * total else next(0, total: eltType): w;
      var low = 0, high = totals.size - 1;
      while low < high {
        const middle = (low + high) / 2;
        if totals.data[middle] < target then low = middle + 1; else high = middle;
      }
      if remaining.data[low] == 0 then continue;
      orders.append(low);
      if !withReplacement {
        remaining.data[low] = 0;
        totals.clear();
      }
    }
    return membersAt(x, orders, n);
  }

  proc serialize(writer, ref serializer) throws {
    var parts = serializer.startRecord(writer, "randomStream", 2);
    parts.writeField("eltType", eltType: string);
    parts.writeField("seed", seed);
    parts.endRecord();
  }

  // Moves past `count` values, and returns where they start.
  proc ref _claim(count: int) {
    const start = _at;
    _at.advance(_leapOf(count));
    return start;
  }

  inline proc ref _orderUpTo(last: int, type t = eltType): int {
    if !isIntegralType(t) then compilerError("a random stream of '", t: string, "' cannot choose positions");
    return _at.take(t, checkedBounds(0: t, last.safeCast(t))): int;
  }

  // The names of Chapel 1.33 and earlier.
  proc ref getNext(): eltType do return next();
  proc ref getNext(min: eltType, max: eltType): eltType do return next(min, max);
  proc ref skipToNth(n: integral) do skipTo(n: int);
  proc ref fillRandom(ref arr: []) do fill(arr);

  proc ref getNth(n: integral): eltType {
    skipTo(n: int);
    return next();
  }
}

private proc streamFor(const pool, seed: int) do return new randomStream(indicesOf(pool).idxType, seed);

private proc streamToFill(const arr, seed: int) {
  if !isPool(arr) then compilerError("'fillRandom' does not support non-rectangular arrays");
  return new randomStream(arr.eltType, seed);
}

// In parallel, and as one kernel on a GPU. Elements take the stream's values in row-major order.
proc fillRandom(ref arr: [], seed: int = freshSeed()) {
  var stream = streamToFill(arr, seed);
  stream.fill(arr);
}

proc fillRandom(ref arr: [] ?t, min: t, max: t, seed: int = freshSeed()) {
  var stream = streamToFill(arr, seed);
  stream.fill(arr, min, max);
}

proc shuffle(ref arr: [], seed: int = freshSeed()) {
  if !isPool(arr) then compilerError("'shuffle' only supports rectangular arrays");
  var stream = streamFor(arr, seed);
  stream.shuffle(arr);
}

proc permute(const x, seed: int = freshSeed()) where isPool(x) {
  var stream = streamFor(x, seed);
  return stream.permute(x);
}

proc choose(const x, seed: int = freshSeed()) where isPool(x) {
  var stream = streamFor(x, seed);
  return stream.choose(x);
}

proc sample(const x, n: int, withReplacement: bool = false, seed: int = freshSeed()) throws where isPool(x) {
  var stream = streamFor(x, seed);
  return stream.sample(x, n, withReplacement);
}

proc sample(const x, n: int, const weights: [], withReplacement: bool = false, seed: int = freshSeed()) throws
where isPool(x) {
  var stream = new randomStream(weights.eltType, seed);
  return stream.sample(x, n, weights, withReplacement);
}

// The stream of Chapel 1.33 and earlier, which tasks may share.
class RandomStream {
  type eltType;
  const seed: int = freshSeed();
  param parSafe = true;
  var _stream = new randomStream(eltType, seed);
  var _lock: _containerLock(parSafe);

  proc getNext(): eltType {
    _lock.acquire();
    defer _lock.release();
    return _stream.next();
  }

  proc getNext(min: eltType, max: eltType): eltType {
    _lock.acquire();
    defer _lock.release();
    return _stream.next(min, max);
  }

  proc getNth(n: integral): eltType {
    _lock.acquire();
    defer _lock.release();
    return _stream.getNth(n);
  }

  proc skipToNth(n: integral) {
    _lock.acquire();
    defer _lock.release();
    _stream.skipToNth(n);
  }

  proc fillRandom(ref arr: []) {
    _lock.acquire();
    defer _lock.release();
    _stream.fill(arr);
  }

  proc shuffle(ref arr: []) {
    _lock.acquire();
    defer _lock.release();
    _stream.shuffle(arr);
  }
}

proc createRandomStream(type eltType, seed: int = freshSeed(), param parSafe = true) do
  return new RandomStream(eltType, seed, parSafe);
