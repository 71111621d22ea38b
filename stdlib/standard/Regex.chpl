// Regular expressions in RE2's syntax, over `string` and `bytes`. Positions are byte offsets.

import CTypes.{allocate, deallocate};
import IO.fileReader;

private extern proc steeple_regex_compile(source: c_ptr(uint(8)), size: int, const ref options: _RegexOptions,
                                          ref mistake: c_ptr(uint(8))): c_ptr(void);
private extern proc steeple_regex_retain(pattern: c_ptr(void));
private extern proc steeple_regex_release(pattern: c_ptr(void));
private extern proc steeple_regex_source(pattern: c_ptr(void), ref size: int): c_ptr(uint(8));
private extern proc steeple_regex_group_count(pattern: c_ptr(void)): int;
private extern proc steeple_regex_find(pattern: c_ptr(void), text: c_ptr(uint(8)), size: int, from: int, atStart: bool,
                                       toEnd: bool, bounds: c_ptr(int), groups: int): bool;

class BadRegexError: Error {
  var msg: string;

  proc init(msg: string) { this.msg = msg; }
  override proc message(): string do return msg;
}

record regexMatch {
  var matched: bool;
  var byteOffset: byteIndex;
  var numBytes: int;

  proc chpl_cond_test_method(): bool do return matched;
  operator !(m: regexMatch): bool do return !m.matched;
}

record _RegexOptions {
  var unicode, posix, literal, noCapture, ignoreCase, multiLine, dotAll, nonGreedy: bool;
}

record regex: serializable {
  type exprType;
  var _pattern: c_ptr(void);

  proc init(type exprType) { this.exprType = exprType; }

  proc init(pattern: ?t, posix = false, literal = false, noCapture = false, ignoreCase = false, multiLine = false,
            dotAll = false, nonGreedy = false) throws where _isText(t) {
    this.exprType = t;
    init this;
    _pattern = compiled(pattern, new _RegexOptions(t == string, posix, literal, noCapture, ignoreCase, multiLine,
                                                   dotAll, nonGreedy));
  }

  proc init=(other: regex(?)) {
    this.exprType = other.exprType;
    this._pattern = other._pattern;
    if _pattern != nil then steeple_regex_retain(_pattern);
  }

  proc deinit() {
    if _pattern != nil then steeple_regex_release(_pattern);
  }

  operator =(ref lhs: regex(?t), rhs: regex(t)) {
    var copy = rhs;
    lhs._pattern <=> copy._pattern;
  }

  proc search(text: exprType): regexMatch do return firstMatch(this, text);
  proc match(text: exprType): regexMatch do return firstMatch(this, text, atStart=true);
  proc fullMatch(text: exprType): regexMatch do return firstMatch(this, text, atStart=true, toEnd=true);

  proc search(text: exprType, ref captures...): regexMatch do return capture(this, text, false, false, (...captures));
  proc match(text: exprType, ref captures...): regexMatch do return capture(this, text, true, false, (...captures));
  proc fullMatch(text: exprType, ref captures...): regexMatch do return capture(this, text, true, true, (...captures));

  // Each tuple has the whole match, and then the groups.
  iter matches(text: exprType, param numCaptures = 0, maxMatches: int = max(int)): (1 + numCaptures)*regexMatch {
    var from = 0, count = 0;
    while count < maxMatches && from <= text._size {
      const groups = findGroups(this, text, 1 + numCaptures, from);
      if !groups(0).matched then break;
      yield groups;
      from = resumption(text, groups(0));
      count += 1;
    }
  }

  // What the groups matched comes between the pieces. With a `maxsplit` of 0 there is no limit.
  iter split(text: exprType, maxsplit: int = 0): exprType {
    const groups = new _RegexGroups(steeple_regex_group_count(patternOf(this)));
    var from = 0, pieceStart = 0, count = 0;
    while (maxsplit == 0 || count < maxsplit) && from <= text._size && groups.find(this, text, from) {
      const separator = groups[0];
      yield _textPart(text, pieceStart, separator.byteOffset: int);
      for i in 1..<groups.count do yield text[groups[i]];
      (pieceStart, from) = (endOf(separator), resumption(text, separator));
      count += 1;
    }
    yield _textPart(text, pieceStart, text._size);
  }

  proc serialize(writer, ref serializer) throws do writer.write('new regex("', this: exprType, '")');

  proc ref deserialize(reader, ref deserializer) throws {
    reader.readLiteral('new regex("');
    this = new regex(reader.readThrough('")': exprType, stripSeparator=true));
  }
}

operator :(x: regex(?exprType), type t: exprType): t {
  var size: int, source: t;
  if x._pattern != nil {
    const buffer = steeple_regex_source(x._pattern, size);
    _textAppend(source, _textBorrow(t, buffer, size));
  }
  return source;
}

private proc compiled(const ref source, const options: _RegexOptions): c_ptr(void) throws {
  var mistake: c_ptr(uint(8));
  const pattern = steeple_regex_compile(source._bytes, source._size, options, mistake);
  if pattern != nil then return pattern;
  const shown = _decoded(source._bytes, source._size, decodePolicy.replace);
  throw new BadRegexError(string.createAdoptingBuffer(mistake) + " when compiling regex '" + shown + "'");
}

private proc patternOf(const ref re: regex(?)): c_ptr(void) {
  if re._pattern == nil then halt("this regex was never given a pattern");
  return re._pattern;
}

// Matches

private proc groupAt(bounds: c_ptr(int), i: int): regexMatch {
  const start = bounds[2 * i], end = bounds[2 * i + 1];
  return new regexMatch(start >= 0, start: byteIndex, end - start);
}

private proc endOf(m: regexMatch): int do return m.byteOffset: int + m.numBytes;

// Where the next search starts: one character on, if this match is empty.
private proc resumption(const ref text, m: regexMatch): int {
  const end = endOf(m);
  return if m.numBytes > 0 then end else if end < text._size then _textItemEnd(text, end) else end + 1;
}

private proc findGroups(const ref re, const ref text, param count: int, from = 0, atStart = false, toEnd = false) {
  var positions: (2 * count)*int, groups: count*regexMatch;
  const bounds = __primitive("address", positions): c_ptr(int);
  steeple_regex_find(patternOf(re), text._bytes, text._size, from, atStart, toEnd, bounds, count);
  for param i in 0..<count do groups(i) = groupAt(bounds, i);
  return groups;
}

// The groups of the latest search, where their number is not known when compiling.
class _RegexGroups {
  const count: int;
  const bounds = allocate(int, 2 * count: uint);

  proc deinit() do deallocate(bounds);
  proc this(i: int): regexMatch do return groupAt(bounds, i);

  proc find(const ref re, const ref text, from: int): bool do
    return steeple_regex_find(patternOf(re), text._bytes, text._size, from, false, false, bounds, count);
}

private proc firstMatch(const ref re, const ref text, atStart = false, toEnd = false): regexMatch do
  return findGroups(re, text, 1, 0, atStart, toEnd)(0);

private proc capture(const ref re, const ref text, atStart: bool, toEnd: bool, ref captures...): regexMatch {
  const groups = findGroups(re, text, 1 + captures.size, 0, atStart, toEnd);
  // The text may itself be among the captures.
  var values: captures.type;
  for param i in 0..<captures.size do values(i) = captured(text, groups(i + 1), captures(i).type);
  for param i in 0..<captures.size do captures(i) = values(i);
  return groups(0);
}

// A group that matched nothing, or that does not cast, gives the type's default.
private proc captured(const ref text, m: regexMatch, type t): t {
  if t == regexMatch {
    return m;
  } else {
    var absent: t;
    if !m.matched then return absent;
    try {
      return text[m]: t;
    } catch {
      return absent;
    }
  }
}

private proc matchedPart(const ref text, m: regexMatch) {
  if !m.matched then return _textPart(text, 0, 0);
  const start = m.byteOffset: int, end = endOf(m);
  if start < 0 || end < start || end > text._size then halt("the match lies outside the text");
  return _textPart(text, start, end);
}

// Replacement

private param backslash = "\\".toByte(), zero = "0".toByte();

// Yields the start and end of a stretch to copy, and the group that follows it, or -1.
private iter replacementParts(const ref replacement): (int, int, int) {
  var start = 0, at = 0;
  while at + 1 < replacement._size {
    const next = replacement._bytes[at + 1], isDigit = next >= zero && next <= zero + 9;
    if replacement._bytes[at] == backslash && (isDigit || next == backslash) {
      yield if isDigit then (start, at, (next - zero): int) else (start, at + 1, -1);
      at += 2;
      start = at;
    } else {
      at += 1;
    }
  }
  yield (start, replacement._size, -1);
}

private proc replaced(const ref text, const ref re, const ref replacement, limit: int): (text.type, int) {
  var lastGroup = 0;
  for (_, _, group) in replacementParts(replacement) do lastGroup = max(lastGroup, group);
  if lastGroup >= steeple_regex_group_count(patternOf(re)) then return (text, 0);

  const groups = new _RegexGroups(lastGroup + 1);
  var result: text.type;
  var from = 0, copied = 0, count = 0;
  while count != limit && from <= text._size && groups.find(re, text, from) {
    const whole = groups[0];
    from = resumption(text, whole);
    // As in RE2, an empty match that touches the one before does not count.
    if count > 0 && endOf(whole) == copied then continue;
    _textAppendPart(result, text, copied, whole.byteOffset: int);
    for (start, end, group) in replacementParts(replacement) {
      _textAppendPart(result, replacement, start, end);
      if group >= 0 then _textAppend(result, text[groups[group]]);
    }
    copied = endOf(whole);
    count += 1;
  }
  _textAppendPart(result, text, copied, text._size);
  return (result, count);
}

// Methods of text. Within those of `bytes`, that name is the iterator.

private type Bytes = bytes;

proc string.this(m: regexMatch): string do return matchedPart(this, m);
proc bytes.this(m: regexMatch): Bytes do return matchedPart(this, m);

proc string.find(pattern: regex(string)): byteIndex do return pattern.search(this).byteOffset;
proc bytes.find(pattern: regex(Bytes)): byteIndex do return pattern.search(this).byteOffset;

proc string.startsWith(pattern: regex(string)): bool do return pattern.match(this).matched;
proc bytes.startsWith(pattern: regex(Bytes)): bool do return pattern.match(this).matched;

proc string.replace(pattern: regex(string), replacement: string, count = -1): string do
  return replaced(this, pattern, replacement, count)(0);

proc bytes.replace(pattern: regex(Bytes), replacement: Bytes, count = -1): Bytes do
  return replaced(this, pattern, replacement, count)(0);

proc string.replaceAndCount(pattern: regex(string), replacement: string, count = -1): (string, int) do
  return replaced(this, pattern, replacement, count);

proc bytes.replaceAndCount(pattern: regex(Bytes), replacement: Bytes, count = -1): (Bytes, int) do
  return replaced(this, pattern, replacement, count);

iter string.split(sep: regex(string), maxsplit: int = 0): string {
  for piece in sep.split(this, maxsplit) do yield piece;
}

iter bytes.split(sep: regex(Bytes), maxsplit: int = 0): Bytes {
  for piece in sep.split(this, maxsplit) do yield piece;
}

// Searching a reader

private proc refuse(param method: string) do
  compilerError("'", method, "' with a regex is not supported; read the text, and search that");

proc fileReader.readThrough(separator: regex(?), maxSize = -1, stripSeparator = false) do refuse("readThrough");
proc fileReader.readTo(separator: regex(?), maxSize = -1) do refuse("readTo");

proc fileReader.readThrough(separator: regex(?t), ref s: t, maxSize = -1, stripSeparator = false) do
  refuse("readThrough");

proc fileReader.readTo(separator: regex(?t), ref s: t, maxSize = -1) do refuse("readTo");
proc fileReader.search(re: regex(?)) do refuse("search");
proc fileReader.search(re: regex(?), ref captures...) do refuse("search");
proc fileReader.matches(re: regex(?), param captures = 0, maxmatches = max(int)) do refuse("matches");
