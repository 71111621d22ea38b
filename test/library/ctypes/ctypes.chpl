// C's types, pointers to Chapel's data, C's heap and fixed-size arrays.

use CTypes;

writeln((c_sizeof(c_char), c_sizeof(c_short), c_sizeof(c_int), c_sizeof(c_long), c_sizeof(c_float), c_sizeof(c_size_t)));
record mixed { var tag: c_char, value: c_double, count: c_int; }
writeln((c_sizeof(mixed), c_offsetof(mixed, "value"), c_offsetof(mixed, "count"), c_sizeof(c_ptr(c_FILE))));

var x = 1, A = [10, 20, 30, 40], text = "hey", unset: c_ptr(int);
const p = c_ptrTo(x), elements = c_ptrTo(A), fixed = c_ptrToConst(A[2..]);
p.deref() += 1;
elements[1] = 21;
(elements + 3).deref() = 41;
writeln(x, " ", A, " ", fixed[0], " ", (elements + 3) - elements, " ", c_addrOfConst(x).deref());
writeln((c_addrOf(A) == elements, c_addrOf(A[2]) == fixed, unset == nil, p != nil, !unset, if p then 1 else 0));
writeln(p.type: string, " ", fixed.type: string, " ", p.eltType: string, " ", isAnyCPtr(fixed.type), " ", unset);
writeln(c_ptrTo(text)[1], " ", strLen(text.c_str()), " ", (p: c_ptr(void): c_ptr(uint(8)))[0], " ", p: c_uintptr % 8);

class Box { var value: int; }
var box = new unmanaged Box(5);
const opaque = c_ptrTo(box);
writeln(opaque.type: string, " ", opaque: unmanaged Box?);
delete box;

var zeroed = allocate(c_int, 3, clear=true), aligned = allocate(real, 5, clear=true, alignment=64);
aligned[4] = 2.5;
writeln(zeroed[2], " ", aligned: c_uintptr % 64, " ", aligned[3], " ", aligned[4]);
deallocate(zeroed);
deallocate(aligned);

var triple: c_array(c_int, 3);
for i in 0..<triple.size do triple[i] = (i * i): c_int;
var copy = triple, cursor: c_ptr(c_int);
copy[0] = 7;
cursor = triple;
cursor[1] = -1;
proc second(values: c_ptr(c_int)) do return values[1];
writeln(triple, copy, " ", (copy: c_ptr(c_int))[2], " ", c_ptrTo(copy)[0], " ", c_sizeof(copy.type), " ", second(copy));
var beyond = 3;
triple[beyond] = 0;
