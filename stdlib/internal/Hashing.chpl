// Hashes for associative domains, maps and sets. A record or class may declare its own `proc hash(): uint`; values
// that are equal must hash alike. The functions are those that Chapel uses, since they decide the order of iteration.

proc _hash(const ref x): uint {
  param kind = __primitive("type kind", x.type);
  if kind == "int" || kind == "uint" || kind == "enum" {
    return _scramble(__primitive("ordinal", x): uint);
  } else if kind == "bool" {
    return (!x): uint;
  } else if kind == "real" || kind == "imag" {
    return _scramble(bitsOf(x));
  } else if kind == "complex" {
    return _scramble(bitsOf(x.re) ^ bitsOf(x.im));
  } else if kind == "pointer" {
    return _scramble(x: uint);
  } else if kind == "range" {
    if x.isBounded() then return if x.isEmpty() then 0: uint else _hash((x._first(), x._last()));
    else return _hash(x._step());
  } else if kind == "tuple" {
    var result = _hash(x(0));
    for param i in 1..<x.size do result = _combineHashes(result, _hash(x(i)), i);
    return result;
  } else if kind == "array" || kind == "domain" {
    // A sum, since equal associative collections may iterate in different orders.
    var result: uint;
    for member in x do result += _hash(member);
    return result;
  } else if kind == "string" || kind == "bytes" || __primitive("method resolves", x, "hash") {
    return x.hash(): uint;
  } else if kind == "class" {
    const object = x.borrow();
    return _scramble((__primitive("address", object): c_ptr(uint)).deref());
  } else {
    var result: uint, isFirst = true;
    for param i in 0..<__primitive("field count", x.type) {
      if !__primitive("field is static", x.type, i) {
        const next = _hash(__primitive("field value", x, i));
        result = if isFirst then next else _combineHashes(result, next, i + 1);
        isFirst = false;
      }
    }
    return result;
  }
}

// The two zeros are equal.
private inline proc bitsOf(x): uint do return if x: real == 0 then 0: uint else __primitive("bitcast", uint, x: real);

// Thomas Wang's 64-bit integer hash.
inline proc _scramble(in bits: uint): uint {
  bits = (bits << 21) - bits - 1;
  bits = (bits ^ (bits >> 24)) * 265;
  bits = (bits ^ (bits >> 14)) * 21;
  return (bits ^ (bits >> 28)) * 0x80000001;
}

inline proc _combineHashes(earlier: uint, next: uint, position: int = 1): uint {
  const turn = (17 + position) & 63;
  return _scramble(next ^ ((earlier << turn) | (earlier >> (-turn & 63))));
}

inline proc numeric.hash(): uint where !isComplexType(this.type) do return _hash(this);
inline proc _complex.hash(): uint do return _hash(this);
inline proc bool.hash(): uint do return _hash(this);
inline proc enum.hash(): uint do return _hash(this);
inline proc _tuple.hash(): uint do return _hash(this);
inline proc range.hash(): uint do return _hash(this);
