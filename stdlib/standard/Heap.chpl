// A priority queue. Its top is the element that its comparator would sort last.

use Containers, SortAlgorithms;
public use Sort only defaultComparator, reverseComparator;
import Sort;

record heap {
  type eltType;
  param parSafe = false;
  type _comparatorType = defaultComparator;
  var comparator: _comparatorType;
  var _elements: _buffer(eltType);
  var _lock: _containerLock(parSafe);

  proc init(type eltType, param parSafe = false, comparator: ? = new defaultComparator()) {
    this.eltType = eltType;
    this.parSafe = parSafe;
    this._comparatorType = comparator.type;
    this.comparator = comparator;
  }

  // The default value of a heap type.
  proc init(type eltType, param parSafe = false, type _comparatorType) {
    this.init(eltType, parSafe, new _comparatorType());
  }

  proc init=(const other: heap(?)) {
    this.eltType = other.eltType;
    this.parSafe = other.parSafe;
    this._comparatorType = other._comparatorType;
    this.comparator = other.comparator;
    init this;
    for x in other do _elements.append(x);
  }

  proc size: int {
    _lock.acquire();
    defer _lock.release();
    return _elements.size;
  }

  proc isEmpty(): bool do return size == 0;

  inline proc _checkFilled(param method: string) {
    if __primitive("checks", "bounds") && _elements.size == 0 then
      halt("Called \"heap." + method + "\" on an empty heap.");
  }

  proc top(): eltType {
    _lock.acquire();
    defer _lock.release();
    _checkFilled("top");
    return _elements.data[0];
  }

  proc ref push(in element: eltType) {
    _lock.acquire();
    defer _lock.release();
    var gap = _elements.size;
    if gap == _elements.capacity then _elements.reserve(gap + 1);
    _elements.size += 1;
    const data = _elements.data;
    while gap > 0 && Sort._precedes(data[(gap - 1) / 2], element, comparator) {
      _relocate(data + gap, data + (gap - 1) / 2);
      gap = (gap - 1) / 2;
    }
    __primitive("init", data[gap], element);
  }

  proc ref push(const x) where _offersMembers(x, eltType) {
    _requireBounded(x);
    for element in x do push(element);
  }

  proc ref pop(): eltType {
    _lock.acquire();
    defer _lock.release();
    _checkFilled("pop");
    const data = _elements.data;
    var result = __primitive("take", data[0]);
    _elements.size -= 1;
    if _elements.size > 0 {
      _relocate(data, data + _elements.size);
      _siftDown(data, _elements.size, 0, Sort._orderOf(comparator));
    }
    return result;
  }

  proc ref clear() {
    _lock.acquire();
    defer _lock.release();
    _elements.clear();
  }

  // Pops every element.
  iter ref consume() {
    while !isEmpty() do yield pop();
  }

  // In no particular order, as is `toArray`.
  iter these() const ref {
    for i in 0..<_elements.size do yield _elements.data[i];
  }

  proc toArray() {
    _lock.acquire();
    defer _lock.release();
    var copies: _collector(eltType);
    for x in this do copies.add(x);
    return copies.finish();
  }

  proc serialize(writer, ref serializer) throws {
    _lock.acquire();
    defer _lock.release();
    var parts = serializer.startList(writer, _elements.size);
    for x in this do parts.writeElement(x);
    parts.endList();
  }
}

operator =(ref target: heap(?), const source: target.type) {
  var copies = source;
  _exchange(__primitive("address", target), __primitive("address", copies));
}

// A heap of the members of a list or array.
proc createHeap(const x, param parSafe = false, comparator: ? = new defaultComparator()) {
  var result = new heap(x.eltType, parSafe, comparator);
  result.push(x);
  return result;
}
