// What `string` and `bytes` have in common. Positions here are byte offsets.
// The bytes live on the host. Kernels share them and never own them.

private extern proc steeple_text_append(buffer: c_ptr(uint(8)), size: int, isOwned: bool,
                                        extra: c_ptr(uint(8)), extraSize: int): c_ptr(uint(8));
private extern proc steeple_text_single(value: uint(8)): c_ptr(uint(8));
private extern proc steeple_text_free(buffer: c_ptr(uint(8)));
private extern proc steeple_text_recycle(buffer: c_ptr(uint(8)), size: int);
private extern proc steeple_text_length(buffer: c_ptr(uint(8)), size: int): int;
private extern proc steeple_text_offset(buffer: c_ptr(uint(8)), size: int, position: int): int;
private extern proc steeple_text_compare(a: c_ptr(uint(8)), aSize: int, b: c_ptr(uint(8)), bSize: int): int(32);
private extern proc steeple_text_hash(buffer: c_ptr(uint(8)), size: int): uint;
private extern proc steeple_text_find(buffer: c_ptr(uint(8)), size: int,
                                      pattern: c_ptr(uint(8)), patternSize: int, last: bool): int;
private extern proc steeple_text_span(buffer: c_ptr(uint(8)), size: int, unicode: bool,
                                      members: c_ptr(uint(8)), membersSize: int, trailing: bool): int;
private extern proc steeple_text_space_span(buffer: c_ptr(uint(8)), size: int, unicode: bool, space: bool): int;
private extern proc steeple_text_to_case(buffer: c_ptr(uint(8)), size: int, unicode: bool, letterCase: int,
                                         into: c_ptr(void));
private extern proc steeple_text_has_case(buffer: c_ptr(uint(8)), size: int, unicode: bool, letterCase: int): bool;
private extern proc steeple_text_is_all(buffer: c_ptr(uint(8)), size: int, unicode: bool, members: int): bool;

enum _letterCase { lower, upper, title }
enum _characterClass { space, letter, digit, letterOrDigit, printable }

proc _isText(type t) param do return t == string || t == bytes;

proc _textRelease(const ref text) {
  if !__primitive("in kernel") {
    if !text._isOwned then return;
    // A checked program gives every buffer back, so that valgrind sees a later use.
    if __primitive("checks", "bounds") then steeple_text_free(text._bytes);
    else steeple_text_recycle(text._bytes, text._size);
  }
}

proc _textAssign(ref target, const ref source) {
  var buffer = source._bytes;
  var isOwned = false;
  if !__primitive("in kernel") {
    isOwned = source._isOwned;
    if isOwned then buffer = steeple_text_append(nil, 0, false, buffer, source._size);
  }
  _textRelease(target);
  target._bytes = buffer;
  target._size = source._size;
  target._length = if target.type == string then source._length else source._size;
  target._isOwned = isOwned;
}

proc _textBorrow(type t, buffer, size: int): t {
  var text: t;
  text._bytes = buffer: c_ptr(uint(8));
  text._size = size;
  text._length = if t == string then steeple_text_length(text._bytes, size) else size;
  return text;
}

proc _textAppendBuffer(ref text, extra: c_ptr(uint(8)), size: int, length: int) {
  if size == 0 then return;
  text._bytes = steeple_text_append(text._bytes, text._size, text._isOwned, extra, size);
  text._size += size;
  text._length += length;
  text._isOwned = true;
}

proc _textAppend(ref text, const ref extra) {
  const length = if text.type == string then extra._length else extra._size;
  _textAppendBuffer(text, extra._bytes, extra._size, length);
}

proc _textAppendPart(ref text, const ref source, start: int, end: int) {
  const part = source._bytes + start, size = end - start;
  const length = if source._length == source._size then size else steeple_text_length(part, size);
  _textAppendBuffer(text, part, size, length);
}

proc _textPart(const ref text, start: int, end: int) {
  var part: text.type;
  if end - start == 1 then (part._bytes, part._size, part._length) = (steeple_text_single(text._bytes[start]), 1, 1);
  else _textAppendPart(part, text, start, end);
  return part;
}

proc _textConcatenate(const ref first, const ref second) {
  var both: first.type;
  _textAppend(both, first);
  _textAppend(both, second);
  return both;
}

proc _textRepeat(const ref text, times: int) {
  var repeated: text.type;
  for 1..times do _textAppend(repeated, text);
  return repeated;
}

proc _textCompare(const ref a, const ref b): int(32) do
  return steeple_text_compare(a._bytes, a._size, b._bytes, b._size);

inline proc _textEquals(const ref a, const ref b): bool do
  return a._size == b._size && (a._size == 0 || a._bytes[0] == b._bytes[0]) &&
         (a._size <= 1 || _textCompare(a, b) == 0);

proc _textHash(const ref text): uint do return steeple_text_hash(text._bytes, text._size);

proc _textPointer(const ref text): c_ptrConst(int(8)) {
  const empty = "";
  return (if text._size == 0 then empty._bytes else text._bytes): c_ptrConst(int(8));
}

proc _cStringSize(buffer): int {
  var size = 0;
  if buffer != nil then while buffer[size] != 0 do size += 1;
  return size;
}

proc _freeCString(buffer) do steeple_text_free(buffer: c_ptr(uint(8)));

// Positions

proc _textCheckIndex(type t, position: int, count: int, unit: string) {
  if __primitive("checks", "bounds") {
    if position < 0 || position >= count then
      __primitive("halt", "halt reached - index ", position, " out of bounds for ", t: string, " with ", count, unit);
  }
}

proc _textByte(const ref text, at: int): uint(8) {
  _textCheckIndex(text.type, at, text._size, " bytes");
  return text._bytes[at];
}

proc _textOnlyByte(const ref text): uint(8) {
  if text._size != 1 then __primitive("halt", "halt reached - toByte() needs exactly one byte");
  return text._bytes[0];
}

proc _textOffset(const ref text, position: int): int {
  if text._length == text._size then return position;
  return steeple_text_offset(text._bytes, text._size, position);
}

proc _textItemOffset(const ref text, position: int): int {
  _textCheckIndex(text.type, position, text._length, if text.type == string then " characters" else " bytes");
  return _textOffset(text, position);
}

private proc splitsItem(const ref text, at: int): bool do
  return text._length != text._size && at < text._size && (text._bytes[at] & 0xc0) == 0x80;

proc _textCheckBoundary(const ref text, at: int) {
  if splitsItem(text, at) then
    __primitive("halt", "halt reached - byte index ", at, " is not at a codepoint boundary");
}

proc _textItemEnd(const ref text, start: int): int {
  var end = start + 1;
  while splitsItem(text, end) do end += 1;
  return end;
}

proc _textItemAt(const ref text, start: int) do return _textPart(text, start, _textItemEnd(text, start));

iter _textItemOffsets(const ref text): int {
  var at = 0;
  while at < text._size {
    yield at;
    at = _textItemEnd(text, at);
  }
}

// The runtime's texts of one byte lie side by side, each with its NUL, so one call finds them all.
iter _textItems(const ref text) {
  const singles = steeple_text_single(0);
  for at in _textItemOffsets(text) {
    const lead = text._bytes[at];
    var item: text.type;
    if lead < 0x80 then (item._bytes, item._size, item._length) = (singles + 2 * lead: int, 1, 1);
    else _textAppendPart(item, text, at, _textItemEnd(text, at));
    yield item;
  }
}

// The start and end of what `indices` covers, its stride aside.
private proc extent(const ref text, indices): (int, int) {
  param byBytes = indices.idxType == byteIndex;
  const count = if byBytes then text._size else text._length;
  const low = if indices.hasLowBound() then indices._low else 0;
  const high = if indices.hasHighBound() then indices._high else count - 1;
  if low > high then return (text._size, text._size);
  if low < 0 || high >= count then
    __primitive("halt", "halt reached - range ", low, "..", high, " out of bounds for ", text.type: string,
                " with length ", count);
  if byBytes {
    _textCheckBoundary(text, low);
    _textCheckBoundary(text, high + 1);
    return (low, high + 1);
  } else {
    return (_textOffset(text, low), _textOffset(text, high + 1));
  }
}

proc _textSlice(const ref text, indices) {
  const (start, end) = extent(text, indices);
  var part: text.type;
  if indices.strides == strideKind.one {
    _textAppendPart(part, text, start, end);
  } else {
    for position in (0..<text._length)[indices] {
      const at = _textOffset(text, position);
      _textAppendPart(part, text, at, _textItemEnd(text, at));
    }
  }
  return part;
}

// Searching

private proc search(const ref text, const ref pattern, start: int, end: int, last = false): int {
  const at = steeple_text_find(text._bytes + start, end - start, pattern._bytes, pattern._size, last);
  return if at < 0 then at else start + at;
}

private proc searchExtent(const ref text, indices): (int, int) {
  if indices.strides != strideKind.one then __primitive("error", "searching a strided range is not supported");
  return extent(text, indices);
}

proc _textFind(const ref text, const ref pattern, indices, last: bool): int {
  const (start, end) = searchExtent(text, indices);
  return search(text, pattern, start, end, last);
}

// Occurrences may overlap.
proc _textCount(const ref text, const ref pattern, indices): int {
  const (start, end) = searchExtent(text, indices);
  var count = 0;
  var at = search(text, pattern, start, end);
  while at >= 0 {
    count += 1;
    at = if at == end then -1 else search(text, pattern, _textItemEnd(text, at), end);
  }
  return count;
}

proc _textHasAffix(const ref text, const ref affix, atEnd: bool): bool {
  if affix._size > text._size then return false;
  const start = if atEnd then text._size - affix._size else 0;
  return steeple_text_compare(text._bytes + start, affix._size, affix._bytes, affix._size) == 0;
}

proc _textHasAnyAffix(const ref text, const ref affixes, atEnd: bool): bool {
  for param i in 0..<affixes.size do
    if _textHasAffix(text, affixes(i), atEnd) then return true;
  return false;
}

// The start and end of each piece between separators. A negative limit is none.
private iter pieces(const ref text, const ref separator, limit: int, ignoreEmpty: bool): (int, int) {
  var start = 0, cuts = 0;
  var more = true;
  while more {
    const at = if cuts == limit || separator._size == 0 then -1 else search(text, separator, start, text._size);
    more = at >= 0;
    const end = if more then at else text._size;
    if end > start || !ignoreEmpty {
      yield (start, end);
      cuts += 1;
    }
    start = end + separator._size;
  }
}

iter _textSplit(const ref text, const ref separator, limit: int, ignoreEmpty: bool) {
  for (start, end) in pieces(text, separator, limit, ignoreEmpty) do yield _textPart(text, start, end);
}

private proc runEnd(const ref text, start: int, space: bool): int do
  return start + steeple_text_space_span(text._bytes + start, text._size - start, text.type == string, space);

iter _textWords(const ref text, limit: int) {
  var start = runEnd(text, 0, space=true), cuts = 0;
  while start < text._size {
    const end = if cuts == limit then text._size else runEnd(text, start, space=false);
    yield _textPart(text, start, end);
    start = runEnd(text, end, space=true);
    cuts += 1;
  }
}

proc _textReplace(const ref text, const ref pattern, const ref replacement, limit: int) {
  var result: text.type;
  for (start, end) in pieces(text, pattern, limit, ignoreEmpty=false) {
    if start > 0 then _textAppend(result, replacement);
    _textAppendPart(result, text, start, end);
  }
  return result;
}

proc _textPartition(const ref text, const ref separator) {
  const at = search(text, separator, 0, text._size);
  const start = if at < 0 then text._size else at, end = if at < 0 then text._size else at + separator._size;
  return (_textPart(text, 0, start), _textPart(text, start, end), _textPart(text, end, text._size));
}

proc _textJoin(const ref separator, const parts) {
  var joined: separator.type;
  var isFirst = true;
  for part in parts {
    if part.type != separator.type then
      __primitive("error", "join() needs elements of type ", separator.type: string, ", not ", part.type: string);
    if !isFirst then _textAppend(joined, separator);
    _textAppend(joined, part);
    isFirst = false;
  }
  return joined;
}

private proc span(const ref text, const ref members, start: int, end: int, trailing = false): int do
  return steeple_text_span(text._bytes + start, end - start, text.type == string,
                           members._bytes, members._size, trailing);

proc _textStrip(const ref text, const ref members, leading: bool, trailing: bool) {
  const start = if leading then span(text, members, 0, text._size) else 0;
  const end = text._size - (if trailing then span(text, members, start, text._size, trailing=true) else 0);
  return _textPart(text, start, end);
}

// The size of the indentation that all lines but blank ones share.
private proc commonMargin(const ref text, ignoreFirst: bool): int {
  var margin = -1, model = 0;
  for (start, end) in pieces(text, "\n", -1, ignoreEmpty=true) {
    const indent = span(text, " \t", start, end);
    if (start == 0 && ignoreFirst) || start + indent == end then continue;
    if margin < 0 then (margin, model) = (indent, start);
    var same = 0;
    while same < margin && text._bytes[start + same] == text._bytes[model + same] do same += 1;
    margin = same;
  }
  return if margin < 0 then 0 else margin;
}

proc _textDedent(const ref text, columns: int, ignoreFirst: bool) {
  const margin = if columns > 0 then columns else commonMargin(text, ignoreFirst);
  var result: text.type;
  for (start, end) in pieces(text, "\n", -1, ignoreEmpty=false) {
    var cut = if start == 0 && ignoreFirst then 0 else span(text, " \t", start, end);
    if cut > margin && (columns > 0 || start + cut < end) then cut = margin;
    if start > 0 then _textAppend(result, "\n");
    _textAppendPart(result, text, start + cut, end);
  }
  return result;
}

// Characters

proc _textToCase(const ref text, letterCase: _letterCase) {
  var result: text.type;
  steeple_text_to_case(text._bytes, text._size, text.type == string, __primitive("ordinal", letterCase),
                       __primitive("address", result));
  return result;
}

proc _textHasCase(const ref text, letterCase: _letterCase): bool do
  return steeple_text_has_case(text._bytes, text._size, text.type == string, __primitive("ordinal", letterCase));

proc _textIsAll(const ref text, members: _characterClass): bool do
  return steeple_text_is_all(text._bytes, text._size, text.type == string, __primitive("ordinal", members));
