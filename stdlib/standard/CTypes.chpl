// C's types on 64-bit Linux, and pointers to Chapel's data. `c_ptr` and `c_ptrConst` are built into the checker.

type c_char = int(8);
type c_schar = int(8);
type c_uchar = uint(8);
type c_short = int(16);
type c_ushort = uint(16);
type c_int = int(32);
type c_uint = uint(32);
type c_long = int(64);
type c_ulong = uint(64);
type c_longlong = int(64);
type c_ulonglong = uint(64);
type c_float = real(32);
type c_double = real(64);
type c_size_t = uint(64);
type c_ssize_t = int(64);
type c_ptrdiff = int(64);
type c_intptr = int(64);
type c_uintptr = uint(64);
type c_wchar_t = int(32);

// The address of a function, whatever its signature.
type c_fn_ptr = c_ptr(void);

// C's `FILE`, for use behind a pointer.
record c_FILE {}

proc isAnyCPtr(type t) param do return __primitive("type kind", t) == "pointer";

inline proc c_sizeof(type t): c_size_t do return __primitive("size of", t): c_size_t;

proc c_offsetof(type t, param fieldname: string): c_size_t where isRecordType(t) {
  use Reflection;
  if !hasField(t, fieldname) then compilerError("'", t: string, "' has no field named '", fieldname, "'");
  // Only addresses are taken, so the storage needs no value.
  const storage = allocate(t, 1);
  defer deallocate(storage);
  const field = __primitive("address", __primitive("field value", storage.deref(), getFieldIndex(t, fieldname)));
  return field: c_size_t - storage: c_size_t;
}

// Pointers

// To an array's first element, a string's bytes, a class's object, and otherwise to the variable itself.
inline proc c_ptrTo(ref x) do return _pointerTo(x);
inline proc c_ptrToConst(const ref x) do return _constPointer(_pointerTo(x));

// To a procedure, for C to call.
inline proc c_ptrTo(procedure): c_fn_ptr where __primitive("type kind", procedure.type) == "function" {
  return __primitive("procedure address", procedure);
}

// To an array's first element, and otherwise to the variable itself.
inline proc c_addrOf(ref x) do return _addressOf(x);
inline proc c_addrOfConst(const ref x) do return _constPointer(_addressOf(x));

private inline proc _constPointer(pointer) do return pointer: c_ptrConst(pointer.eltType);

private inline proc _pointerTo(const ref x) {
  if isDomainType(x.type) then compilerError("a domain has no C pointer");
  if isStringType(x.type) || isBytesType(x.type) {
    return x._bytes;
  } else if isClassType(x.type) {
    const object = x.borrow();
    return (__primitive("address", object): c_ptr(c_ptr(void))).deref();
  } else if isSubtype(x.type, c_array(?)) {
    return __primitive("address", x._elements(0));
  } else {
    return _addressOf(x);
  }
}

private inline proc _addressOf(const ref x) {
  if isArrayType(x.type) {
    if !x.isRectangular() then compilerError("only a rectangular array has a C pointer to its elements");
    if __primitive("checks", "bounds") && x.size == 0 then
      halt("Can't create a C pointer for an array with 0 elements.");
    return x._slot.deref() + x._offset;
  } else {
    return __primitive("address", x);
  }
}

// The heap of objects, which kernels can reach. `deallocate` also takes memory from C's `malloc`.

proc allocate(type eltType, size: integral, clear = false, alignment: integral = 0): c_ptr(eltType) {
  extern proc aligned_alloc(alignment: c_size_t, size: c_size_t): c_ptr(void);
  extern proc memset(target: c_ptr(void), value: c_int, size: c_size_t): c_ptr(void);

  const (count, boundary) = (size: c_size_t, alignment: c_size_t);
  if boundary != 0 && ((boundary & (boundary - 1)) != 0 || boundary < 8) then
    halt("allocate() needs an alignment that is a power of 2 and at least the size of a pointer");
  if count: real * c_sizeof(eltType): real >= 9.0e18 then halt("allocate() cannot provide ", size, " elements");
  const total = count * c_sizeof(eltType);
  param objectAlignment = 16;
  const memory = if boundary <= objectAlignment then _allocateObject(total: int)
                 else aligned_alloc(boundary, (total + boundary - 1) / boundary * boundary);
  if memory == nil && total != 0 then halt("allocate() is out of memory for ", total, " bytes");
  if clear then memset(memory, 0, total);
  return memory: c_ptr(eltType);
}

inline proc deallocate(data: c_ptr) do _freeObject(data: c_ptr(void));

proc strLen(x: c_ptrConst(c_char)): int {
  extern proc strlen(text: c_ptrConst(c_char)): c_size_t;
  return strlen(x): int;
}

// A fixed-size array that is laid out as C's, and copied by value.
record c_array {
  type eltType;
  param size;
  var _elements: size*eltType;

  inline proc ref this(i: integral) ref {
    _checkIndex(i);
    return _elements(i);
  }

  inline proc const this(i: integral) const ref {
    _checkIndex(i);
    return _elements(i);
  }

  inline proc _checkIndex(i: integral) {
    if __primitive("checks", "bounds") && i: uint >= size: uint then
      halt("c array index out of bounds ", i, " (indices are 0..", size - 1, ")");
  }

  proc serialize(writer, ref serializer) throws {
    writer.write("[", _elements(0));
    for i in 1..<size do writer.write(", ", _elements(i));
    writer.write("]");
  }
}

inline operator :(const ref array: c_array(?), type t) where isAnyCPtr(t) {
  return __primitive("address", array._elements(0)): t;
}

inline operator =(ref pointer: c_ptr, ref array: c_array(?)) {
  pointer = __primitive("address", array._elements(0));
}
