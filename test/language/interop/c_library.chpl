// The C library: variadic and macro calls, callbacks, opaque types, and records declared in another order.
use CTypes;
require "stdio.h", "stdlib.h", "string.h";

extern proc snprintf(buffer: c_ptr(c_char), size: c_size_t, format: c_ptrConst(c_char), args...): c_int;
extern proc strlen(text: c_ptrConst(c_char)): c_size_t;
var buffer: c_array(c_char, 32);
const name = "ab" * 2;
snprintf(buffer, 32, "%s%s %d %.2f", name.c_str(), "!", 7:c_int, 0.5);
writeln(string.createCopyingBuffer(buffer:c_ptr(c_char)), " ", strlen("hello"));

extern proc sizeof(type t): c_size_t;
writeln(sizeof(c_int), " ", sizeof(real));

extern record div_t { var rem, quot: c_int; }
extern proc div(a: c_int, b: c_int): div_t;
writeln(div(7, 2).quot, " ", div(7, 2).rem);

extern proc qsort(base: c_ptr(void), count: c_size_t, size: c_size_t, compare: c_fn_ptr);
proc descending(a: c_ptrConst(void), b: c_ptrConst(void)): c_int {
  return ((b:c_ptrConst(int)).deref() - (a:c_ptrConst(int)).deref()):c_int;
}
var numbers = [2, 3, 1];
qsort(c_ptrTo(numbers), 3, c_sizeof(int), c_ptrTo(descending));
writeln(numbers);

extern type FILE;
extern proc tmpfile(): c_ptr(FILE);
extern proc fclose(file: c_ptr(FILE)): c_int;
writeln(fclose(tmpfile()));

extern proc strdup(text: c_ptrConst(c_char)): opaque;
extern "strlen" proc opaqueLength(text: opaque): c_size_t;
extern proc free(memory: opaque);
const copy = strdup("abc");
writeln(opaqueLength(copy));
free(copy);
