// Hashes for associative domains, maps and sets. A record or class may declare its own `proc hash(): uint`; values
// that are equal must hash alike.

proc _hash(const ref x): uint {
  param kind = __primitive("type kind", x.type);
  if kind == "int" || kind == "uint" || kind == "bool" || kind == "enum" {
    return _scramble(__primitive("ordinal", x): uint);
  } else if kind == "real" || kind == "imag" {
    // The two zeros are equal.
    return if x: real == 0 then 0: uint else _scramble(__primitive("bitcast", uint, x: real));
  } else if kind == "pointer" {
    return _scramble(x: uint);
  } else if kind == "range" {
    if x.isBounded() then return if x.isEmpty() then 0: uint else _hash((x._first(), x._last()));
    else return _hash(x._step());
  } else if kind == "tuple" {
    var result: uint;
    for param i in 0..<x.size do result = _combineHashes(result, _hash(x(i)));
    return result;
  } else if kind == "array" || kind == "domain" {
    // A sum, since equal associative collections may iterate in different orders.
    var result: uint;
    for member in x do result += _hash(member);
    return result;
  } else if kind == "string" || kind == "bytes" || __primitive("method resolves", x, "hash") {
    return _scramble(x.hash(): uint);
  } else if kind == "class" {
    const object = x.borrow();
    return _scramble((__primitive("address", object): c_ptr(uint)).deref());
  } else {
    var result: uint;
    for param i in 0..<__primitive("field count", x.type) do
      if !__primitive("field is static", x.type, i) then
        result = _combineHashes(result, _hash(__primitive("field value", x, i)));
    return result;
  }
}

// The finaliser of SplitMix64: every bit of the input reaches the low bits, which pick the bucket.
inline proc _scramble(in bits: uint): uint {
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111eb;
  return bits ^ (bits >> 31);
}

inline proc _combineHashes(earlier: uint, next: uint): uint do return _scramble(earlier + 0x9e3779b97f4a7c15) ^ next;

inline proc numeric.hash(): uint where !isComplexType(this.type) do return _hash(this);
inline proc _complex.hash(): uint do return _hash((re, im));
inline proc bool.hash(): uint do return _hash(this);
inline proc enum.hash(): uint do return _hash(this);
inline proc _tuple.hash(): uint do return _hash(this);
inline proc range.hash(): uint do return _hash(this);
