// The generator behind Random: PCG XSH-RR 64/32 (O'Neill, 2014). Which bits make which value is fixed by Chapel, since
// programs record what a seed gives. A wide value takes 32 bits from each of several sequences, numbered from 1.

private param multiplier: uint = 6364136223846793005;

private inline proc incrementOf(sequence: int): uint do return (2 * sequence + 1): uint;

private inline proc firstState(seed: int, sequence: int): uint do
  return (seed: uint + incrementOf(sequence)) * multiplier + incrementOf(sequence);

private inline proc output(state: uint): uint(32) {
  const mixed = (((state >> 18) ^ state) >> 27): uint(32), rotation = (state >> 59): uint(32);
  return (mixed >> rotation) | (mixed << ((32 - rotation) & 31));
}

// Any number of steps of a sequence, as one: `state * scale + increment * shift`.
record _leap {
  var steps: int;
  var scale, shift: uint;

  inline proc applyTo(state: uint, sequence: int): uint do return state * scale + incrementOf(sequence) * shift;
}

// By repeated squaring (Brown, 1994).
proc _leapOf(steps: int): _leap {
  var total = new _leap(steps, 1, 0), scale = multiplier, shift: uint = 1, rest = steps: uint;
  while rest != 0 {
    if (rest & 1) != 0 {
      total.scale *= scale;
      total.shift = total.shift * scale + shift;
    }
    shift *= scale + 1;
    scale *= scale;
    rest >>= 1;
  }
  return total;
}

proc _sequenceCount(type t) param {
  if isBoolType(t) then return 1;
  else if isNumericType(t) then return (numBits(t) + 31) / 32;
  else compilerError("'randomStream' only supports numeric or bool types");
}

// A position in a stream. Reading a value does not move it.
record _cursor {
  param width: int;
  var seed, position: int;
  var states: width*uint;

  inline proc ref skipTo(n: int) {
    for param i in 0..<width do states(i) = firstState(seed, i + 1);
    position = 0;
    advance(_leapOf(n));
  }

  inline proc ref advance(leap: _leap) {
    for param i in 0..<width do states(i) = leap.applyTo(states(i), i + 1);
    position += leap.steps;
  }

  inline proc ref advance() do advance(new _leap(1, multiplier, 1));

  inline proc bits64(param i: int): uint do return (output(states(i)): uint << 32) | output(states(i + 1)): uint;

  // The real part of a complex value is fraction 0, and its imaginary part fraction 1.
  inline proc fraction(param bits: int, param i: int) {
    if bits == 32 then return output(states(i)): real(32) * 0x1p-32: real(32);
    else return bits64(2 * i): real * 0x1p-64;
  }

  // In `0..limit`, without bias.
  inline proc atMost(limit: uint(32), param i: int): uint(32) {
    var bits = output(states(i));
    if limit == max(uint(32)) then return bits;
    const count = limit + 1;
    // The threshold is less than `count`, so nearly every draw is spared its division.
    if bits < count then bits = redraw(bits, (0 - count) % count, seed, position, 101 + i);
    return bits % count;
  }

  // `bounds` is `none`, for the type's own range (0 to 1 for reals), or a tuple of the least and greatest values.
  inline proc value(type t, bounds): t {
    if _sequenceCount(t) > width then
      compilerError("this random stream has too few bits to produce values of type '", t: string, "'");
    if isNothing(bounds) {
      if isBoolType(t) then return output(states(0)) >> 31 != 0;
      else if isComplexType(t) then return (fraction(numBits(t) / 2, 0), fraction(numBits(t) / 2, 1)): t;
      else if isFloatType(t) then return fraction(numBits(t), 0): t;
      else if numBits(t) == 64 then return bits64(0): t;
      else return (output(states(0)) >> (32 - numBits(t))): t;
    } else if isBoolType(t) {
      compilerError("bounded rand with boolean type");
    } else {
      const (low, high) = bounds;
      if isComplexType(t) {
        return ((high.re - low.re) * fraction(numBits(t) / 2, 0) + low.re,
                (high.im - low.im) * fraction(numBits(t) / 2, 1) + low.im): t;
      } else if isFloatType(t) {
        type r = real(numBits(t));
        return ((high: r - low: r) * fraction(numBits(t), 0) + low: r): t;
      } else {
        const span = high: uint - low: uint;
        var offset = atMost(span: uint(32), numBits(t) / 64): uint;
        // As in Chapel, the two halves are bounded apart.
        if numBits(t) == 64 && span >> 32 != 0 then offset |= atMost((span >> 32): uint(32), 0): uint << 32;
        return (low: uint + offset): t;
      }
    }
  }

  inline proc ref take(type t, bounds): t {
    const result = value(t, bounds);
    advance();
    return result;
  }
}

// A rejected draw is retried at the same position of other sequences, so that every value costs one position.
private proc redraw(in bits: uint(32), threshold: uint(32), seed: int, position: int, in sequence: int): uint(32) {
  while bits < threshold {
    bits = output(_leapOf(position).applyTo(firstState(seed, sequence), sequence));
    sequence += 4;
  }
  return bits;
}

// Each lane skips to its first value. A task fills neighbouring elements; a GPU's threads take turns, which coalesces
// their writes.
proc _fillFrom(start: _cursor(?), ref arr: [], bounds) {
  param taskLength = 1 << 14, threadLength = 64;
  const size = arr.size;
  if size == 0 then return;
  on arr {
    const interleave = here.isGpu(), length = if interleave then threadLength else taskLength;
    const lanes = (size + length - 1) / length, leap = _leapOf(if interleave then lanes else 1);
    const data = arr._slot.deref() + arr._offset, layout = arr._layout;
    forall lane in 0..<lanes {
      var cursor = start, order = if interleave then lane else lane * length;
      const end = if interleave then size else min(size, order + length);
      cursor.advance(_leapOf(order));
      while order < end {
        data[offsetOf(order, layout, isSubtype(arr.type, _array(?)))] = cursor.value(arr.eltType, bounds);
        cursor.advance(leap);
        order += leap.steps;
      }
    }
  }
}

private inline proc offsetOf(in order: int, layout, param isDense: bool): int {
  if isDense then return order;
  var offset = 0;
  for param k in 1..<layout.rank {
    param d = layout.rank - k;
    offset += order % layout.size(d) * layout.step(d);
    order /= layout.size(d);
  }
  return offset + order * layout.step(0);
}

// One value for each index of `d`.

iter _valuesFrom(in start: _cursor(?), type t, d: domain, bounds) {
  var cursor = start;
  for 1..d.size do yield cursor.take(t, bounds);
}

iter _valuesFrom(in start: _cursor(?), type t, d: domain, bounds, param tag: iterKind) where tag == iterKind.leader {
  use Containers;
  var whole: d.rank*range;
  for param k in 0..<d.rank do whole(k) = 0..<d.shape(k);
  const rows = whole(0).size, tasks = _taskCount(rows, grain=1);
  coforall task in 0..<tasks {
    var block = whole;
    block(0) = _share(rows, tasks, task);
    yield block;
  }
}

iter _valuesFrom(in start: _cursor(?), type t, d: domain, bounds, param tag: iterKind, followThis)
where tag == iterKind.follower {
  var cursor = start;
  for positions in {(...followThis)} {
    const parts = _spread(d.rank, positions);
    var order = 0;
    for param k in 0..<d.rank do order = order * d.shape(k) + parts(k);
    if start.position + order != cursor.position then cursor.skipTo(start.position + order);
    yield cursor.take(t, bounds);
  }
}
