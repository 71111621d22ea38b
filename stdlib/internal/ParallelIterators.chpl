// The iterators of ranges, rectangular domains and arrays, for loops that zip them with a user's parallel iterator and
// for code that names them. The checker iterates over these types by itself everywhere else.

// Splits the first dimension among tasks. A chunk is a range of positions for each dimension.
iter _leadPositions(param tag: iterKind, shape) {
  extern proc steeple_task_count(iterations: int): int;
  const tasks = steeple_task_count(shape(0));
  coforall task in 0..<tasks {
    var chunk: shape.size*range;
    for param d in 1..<shape.size do chunk(d) = 0..<shape(d);
    const (share, extra) = (shape(0) / tasks, shape(0) % tasks);
    chunk(0) = task * share + min(task, extra)..#(share + (task < extra): int);
    yield chunk;
  }
}

inline proc range._at(position: integral) do return _index(_first() + position: int * _step());

inline proc _checkFollowed(positions: range(?), size: int) {
  if __primitive("checks", "bounds") && !positions.isEmpty() && positions.high >= size then
    __primitive("halt", "halt reached - zippered iterations have non-equal lengths");
}

iter range.these() {
  foreach i in this do yield i;
}

iter range.these(param tag: iterKind) where tag == iterKind.leader {
  for chunk in _leadPositions(tag, (this.size,)) do yield chunk;
}

iter range.these(param tag: iterKind) where tag == iterKind.standalone {
  forall i in this do yield i;
}

iter range.these(param tag: iterKind, followThis) where tag == iterKind.follower {
  if followThis.size != 1 then __primitive("error", "rank mismatch in zippered iteration");
  if _endsBelow && _endsAbove then _checkFollowed(followThis(0), _count());
  for position in followThis(0) do yield _at(position);
}

iter _domain.these() {
  foreach i in this do yield i;
}

iter _domain.these(param tag: iterKind) where tag == iterKind.leader {
  for chunk in _leadPositions(tag, this.shape) do yield chunk;
}

iter _domain.these(param tag: iterKind) where tag == iterKind.standalone {
  forall i in this do yield i;
}

iter _domain.these(param tag: iterKind, followThis) where tag == iterKind.follower {
  if followThis.size != rank then __primitive("error", "rank mismatch in zippered iteration");
  for param d in 0..<rank do _checkFollowed(followThis(d), _dims(d)._count());
  for positions in _domainLiteral((...followThis)) {
    const each = _spread(rank, positions);
    var parts: rank*idxType;
    for param d in 0..<rank do parts(d) = _dims(d)._at(each(d));
    yield _unwrap(parts);
  }
}

iter _anyArray.these() ref where this.isRectangular() {
  foreach element in this do yield element;
}

iter _anyArray.these(param tag: iterKind) where this.isRectangular() && tag == iterKind.leader {
  for chunk in _leadPositions(tag, this.shape) do yield chunk;
}

iter _anyArray.these(param tag: iterKind) ref where this.isRectangular() && tag == iterKind.standalone {
  forall element in this do yield element;
}

iter _anyArray.these(param tag: iterKind, followThis) ref where this.isRectangular() && tag == iterKind.follower {
  for i in this._dom.these(tag, followThis) do yield this[i];
}
