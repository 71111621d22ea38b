// Moving an object from one kind of management to another.

proc type (owned).adopt(object: unmanaged) do return __primitive("bitcast", object.type: owned, object);
proc type (owned).adopt(in object: owned) do return object;
proc type (shared).adopt(object: unmanaged) do return __primitive("bitcast", object.type: shared, object);
proc type (shared).adopt(in object: owned) do return object: shared;

// Leaves `object` nil.
proc type (owned).release(ref object: owned) {
  const released = object.borrow(): unmanaged;
  (__primitive("address", object): c_ptr(c_ptr(void))).deref() = nil;
  return released;
}
