// Storage for objects and for arrays' elements. Running out of it halts.

private extern proc steeple_allocate_object(size: int, site: uint(32)): c_ptr(void);
private extern proc steeple_free_object(p: c_ptr(void));
private extern proc steeple_allocate_buffer(size: int, site: uint(32)): c_ptr(void);
private extern proc steeple_free_buffer(p: c_ptr(void));

// In host memory, whatever `here` is.
inline proc _allocateObject(size: int): c_ptr(void) do return steeple_allocate_object(size, __primitive("site"));
inline proc _freeObject(p: c_ptr(void)) do steeple_free_object(p);

// On `here`.
inline proc _allocateBuffer(size: int): c_ptr(void) do return steeple_allocate_buffer(size, __primitive("site"));
inline proc _freeBuffer(p: c_ptr(void), size: int) do steeple_free_buffer(p);

// A wide pointer holds its locale in its top byte.
inline proc _localeOfPointer(p): locale do return new locale((p: uint >> 56): int(32));
