// C's layout counts, whatever Chapel declares of a type.
use CTypes;

extern record partial { var weight: real(32); var count: c_int; var tag: c_char; }
extern proc make_partial(): partial;
extern proc sum_partial(p: partial): real;
extern proc counts(p: [] partial, n: c_int): c_int;
var p = make_partial(), copy: partial;
p.count += 1;
copy = p;
writeln(copy, " ", sum_partial(copy), " ", c_sizeof(partial), " ", c_offsetof(partial, "weight"));
writeln(sum_partial(new partial(2, 3, 0)), " ", counts([p, new partial(count=10), p], 3));

extern union word { var bits: uint(32); var first: uint(8); }
var w = new word(bits=0x1234);
w.bits += 1;
writeln(w.first, " ", c_sizeof(word));

extern record variant { var fraction: real; var whole: int; var kind: c_int; }
extern proc make_variant(): variant;
extern proc flag_of(v: variant): c_int;
var v = make_variant();
v.fraction *= 2;
writeln(v.whole == 1 << 62, " ", v.kind, " ", flag_of(v));

extern type unseen, handle, incomplete, ticket;
extern proc make_unseen(x: real): unseen;
extern proc sum_unseen(u: unseen): real;
var several: [1..2] unseen;
several[2] = make_unseen(1.5);
writeln(sum_unseen(several[1]), " ", sum_unseen(several[2]));

extern proc open_handle(n: int): handle;
extern proc open_pointer(n: int): c_ptr(incomplete);
extern proc number_of(h): int;
writeln(number_of(open_handle(16)), " ", number_of(open_pointer(32)), " ", open_handle(8) == open_handle(24));

extern proc next_ticket(t: ticket): ticket;
var first: ticket;
writeln(next_ticket(first) == first, " ", next_ticket(first) == next_ticket(first), " ", c_sizeof(ticket));

extern record pair { var y: real; var x: real(32); }
extern proc apply(f: c_fn_ptr, ref calls: c_int): real;
proc product(p: pair, ref calls: c_int): real {
  calls += 1;
  return p.x * p.y;
}
var calls: c_int;
writeln(apply(c_ptrTo(product), calls), " ", calls);

// A requirement holds for the whole module.
require "layouts.h";
