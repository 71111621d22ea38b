// Raw storage for the core library: a growing sequence on the host, and copies of bytes between any two locales.

record _buffer {
  type eltType;
  var data: c_ptr(eltType);
  var size, capacity: int;

  proc deinit() {
    clear();
    if capacity > 0 then _freeObject(data: c_ptr(void));
  }

  proc ref clear() {
    if !__primitive("is pod", eltType) then
      for i in 0..<size do __primitive("drop", data[i]);
    size = 0;
  }

  proc ref reserve(wanted: int) {
    if wanted <= capacity then return;
    param elementBytes = __primitive("size of", eltType);
    const roomy = if wanted > 2 * capacity then wanted + 7 else 2 * capacity;
    const larger = _allocateObject(roomy * elementBytes);
    if capacity > 0 {
      __primitive("move_bytes", void, larger, data: c_ptr(void), size * elementBytes);
      _freeObject(data: c_ptr(void));
    }
    data = larger: c_ptr(eltType);
    capacity = roomy;
  }

  inline proc ref append(in x: eltType) {
    reserve(size + 1);
    __primitive("init", data[size], x);
    size += 1;
  }

  // Makes room at `position`, for the caller to initialise.
  proc ref insert(position: int): c_ptr(eltType) {
    reserve(size + 1);
    _move(position + 1, position, size - position);
    size += 1;
    return data + position;
  }

  // Without `keepOrder`, the last element fills the gap.
  proc ref remove(position: int, keepOrder: bool) {
    __primitive("drop", data[position]);
    size -= 1;
    if keepOrder then _move(position, position + 1, size - position); else _move(position, size, 1);
  }

  iter these() const ref {
    for i in 0..<size do yield data[i];
  }

  // Heapsort, by `<`.
  proc ref sort() {
    for root in 0..<size / 2 by -1 do _siftDown(root, size);
    for end in 1..<size by -1 {
      data[0] <=> data[end];
      _siftDown(0, end);
    }
  }

  proc ref _siftDown(in root: int, end: int) {
    while 2 * root + 1 < end {
      var child = 2 * root + 1;
      if child + 1 < end && data[child] < data[child + 1] then child += 1;
      if !(data[root] < data[child]) then return;
      data[root] <=> data[child];
      root = child;
    }
  }

  proc _move(to: int, from: int, count: int) {
    __primitive("move_bytes", void, (data + to): c_ptr(void), (data + from): c_ptr(void),
                count * __primitive("size of", eltType));
  }
}

// The runtime's `Transfer`.
record _transfer {
  var target, source: c_ptr(void);
  var elementBytes, rank: int;
  var sizes, targetSteps, sourceSteps: c_ptr(int);
  var site: uint(32);
}

proc _copyBox(target: c_ptr(void), source: c_ptr(void), elementBytes: int, rank: int, sizes: c_ptr(int),
              targetSteps: c_ptr(int), sourceSteps: c_ptr(int)) {
  extern proc steeple_transfer(transfer: c_ptr(void));
  var transfer = new _transfer(target, source, elementBytes, rank, sizes, targetSteps, sourceSteps,
                               __primitive("site"));
  steeple_transfer(__primitive("address", transfer): c_ptr(void));
}

proc _copyBytes(target: c_ptr(void), source: c_ptr(void), count: int) {
  var size = count, step = 1;
  if count > 0 then
    _copyBox(target, source, 1, 1, __primitive("address", size), __primitive("address", step),
             __primitive("address", step));
}

proc _swapBytes(a: c_ptr(void), b: c_ptr(void), count: int) {
  if count == 0 then return;
  const spare = _allocateObject(count);
  _copyBytes(spare, a, count);
  _copyBytes(a, b, count);
  _copyBytes(b, spare, count);
  _freeObject(spare);
}
