// `atomic` variables, on the host and in kernels. On the host every order is as strong as `seqCst`.

private extern proc steeple_wait();
private extern proc steeple_yield();

enum memoryOrder { relaxed, acquire, release, acqRel, seqCst }

// Another task may take an ordered operation as a sign that this one's device work is done, or the reverse.
inline proc _orderDeviceWork(param order: memoryOrder) {
  if order != memoryOrder.relaxed {
    if !__primitive("in kernel") then steeple_wait();
  }
}

inline proc atomicFence(param order: memoryOrder = memoryOrder.seqCst) {
  _orderDeviceWork(order);
  __primitive("fence", void);
}

record _atomic {
  type valType;
  var _value: valType;

  proc init(type valType) {
    this.valType = valType;
    if !isBoolType(valType) && !isIntegralType(valType) && !isRealType(valType) then
      __primitive("error", "an atomic variable holds a bool, an integer or a real, not ", valType: string);
  }

  proc init=(other: this.type.valType) {
    this.valType = this.type.valType;
    this._value = other;
  }

  proc init=(const ref other: _atomic(?)) {
    this.valType = other.valType;
    this._value = other.read();
  }

  inline proc _address(param order: memoryOrder): c_ptr(valType) {
    _orderDeviceWork(order);
    return __primitive("address", _value);
  }

  inline proc read(param order: memoryOrder = memoryOrder.seqCst): valType do
    return __primitive("atomic_load", valType, _address(order));

  inline proc ref write(val: valType, param order: memoryOrder = memoryOrder.seqCst) {
    __primitive("atomic_store", void, _address(order), val);
  }

  inline proc ref exchange(val: valType, param order: memoryOrder = memoryOrder.seqCst): valType do
    return __primitive("atomic_exchange", valType, _address(order), val);

  inline proc ref compareExchange(ref expected: valType, desired: valType,
                                  param order: memoryOrder = memoryOrder.seqCst): bool {
    const found = __primitive("atomic_compare_exchange", valType, _address(order), expected, desired);
    const swapped = _sameBits(found, expected);
    expected = found;
    return swapped;
  }

  inline proc ref compareExchange(ref expected: valType, desired: valType, param success: memoryOrder,
                                  param failure: memoryOrder): bool do
    return compareExchange(expected, desired);

  inline proc ref compareExchangeWeak(ref expected: valType, desired: valType,
                                      param order: memoryOrder = memoryOrder.seqCst): bool do
    return compareExchange(expected, desired, order);

  inline proc ref compareExchangeWeak(ref expected: valType, desired: valType, param success: memoryOrder,
                                      param failure: memoryOrder): bool do
    return compareExchange(expected, desired);

  inline proc ref compareAndSwap(in expected: valType, desired: valType,
                                 param order: memoryOrder = memoryOrder.seqCst): bool do
    return compareExchange(expected, desired, order);

  proc waitFor(val: valType, param order: memoryOrder = memoryOrder.seqCst) {
    while this.read(order) != val {
      if !__primitive("in kernel") then steeple_yield();
    }
  }

  inline proc ref testAndSet(param order: memoryOrder = memoryOrder.seqCst): bool where valType == bool do
    return exchange(true, order);

  inline proc ref clear(param order: memoryOrder = memoryOrder.seqCst) where valType == bool do
    this.write(false, order);

  inline proc ref fetchAdd(val: valType, param order: memoryOrder = memoryOrder.seqCst): valType {
    _require(valType != bool, "add");
    return __primitive("atomic_add", valType, _address(order), val);
  }

  inline proc ref fetchSub(val: valType, param order: memoryOrder = memoryOrder.seqCst): valType {
    _require(valType != bool, "sub");
    return __primitive("atomic_sub", valType, _address(order), val);
  }

  inline proc ref fetchMin(val: valType, param order: memoryOrder = memoryOrder.seqCst): valType {
    _require(valType != bool, "min");
    return __primitive("atomic_min", valType, _address(order), val);
  }

  inline proc ref fetchMax(val: valType, param order: memoryOrder = memoryOrder.seqCst): valType {
    _require(valType != bool, "max");
    return __primitive("atomic_max", valType, _address(order), val);
  }

  inline proc ref fetchAnd(val: valType, param order: memoryOrder = memoryOrder.seqCst): valType {
    _require(isIntegralType(valType), "and");
    return __primitive("atomic_and", valType, _address(order), val);
  }

  inline proc ref fetchOr(val: valType, param order: memoryOrder = memoryOrder.seqCst): valType {
    _require(isIntegralType(valType), "or");
    return __primitive("atomic_or", valType, _address(order), val);
  }

  inline proc ref fetchXor(val: valType, param order: memoryOrder = memoryOrder.seqCst): valType {
    _require(isIntegralType(valType), "xor");
    return __primitive("atomic_xor", valType, _address(order), val);
  }

  inline proc ref add(val: valType, param order: memoryOrder = memoryOrder.seqCst) { fetchAdd(val, order); }
  inline proc ref sub(val: valType, param order: memoryOrder = memoryOrder.seqCst) { fetchSub(val, order); }
  inline proc ref min(val: valType, param order: memoryOrder = memoryOrder.seqCst) { fetchMin(val, order); }
  inline proc ref max(val: valType, param order: memoryOrder = memoryOrder.seqCst) { fetchMax(val, order); }
  inline proc ref and(val: valType, param order: memoryOrder = memoryOrder.seqCst) { fetchAnd(val, order); }
  inline proc ref or(val: valType, param order: memoryOrder = memoryOrder.seqCst) { fetchOr(val, order); }
  inline proc ref xor(val: valType, param order: memoryOrder = memoryOrder.seqCst) { fetchXor(val, order); }

  inline proc _require(param isDefined: bool, param operation: string) {
    if !isDefined then __primitive("error", "'", operation, "' is not defined on atomic ", valType: string);
  }

  proc serialize(writer, ref serializer) throws {
    writer.write(this.read());
  }
}

// The hardware compares bits, by which a NaN equals itself and the two zeros differ.
inline proc _sameBits(a, b): bool {
  if isRealType(a.type) {
    type bits = uint(__primitive("bits", a.type));
    return __primitive("bitcast", bits, a) == __primitive("bitcast", bits, b);
  } else {
    return a == b;
  }
}

inline operator =(ref lhs: _atomic(?), const ref rhs: _atomic(?)) do lhs.write(rhs.read());
inline operator =(ref lhs: _atomic(?), rhs: lhs.valType) do lhs.write(rhs);

operator :(value, type t: _atomic(?)) where value.type == t.valType {
  var result: t = value;
  return result;
}
