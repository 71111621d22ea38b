// C gets the plain address of device memory, also inside a record. The record still works in Chapel afterwards.
use CTypes;
extern {
  #include <stdint.h>
  typedef struct { double *data; int64_t count; } span;
  static inline uint64_t bare(double *data) { return (uint64_t)data; }
  static inline uint64_t by_value(span s) { return (uint64_t)s.data; }
  static inline uint64_t by_reference(span *s) { s->count += 1; return (uint64_t)s->data; }
}
extern "by_reference" proc byReference(ref s: span): uint;

on here.gpus[0] {
  var A: [0..3] real = 2.5;
  var s: span;
  s.data = c_ptrTo(A[0]);
  const address = bare(s.data);
  writeln(by_value(s) == address, " ", byReference(s) == address, " ", s.count, " ", s.data[1]);
}
