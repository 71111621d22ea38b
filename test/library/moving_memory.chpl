// MemMove runs no initializer or assignment; Communication and CopyAggregation copy on one locale.

use MemMove, Communication, CopyAggregation, CTypes;

record noisy {
  var name: string;
  proc init(name = "") { this.name = name; }
  proc init=(other: noisy) { name = other.name; writeln("copy ", name); }
  proc deinit() { if !name.isEmpty() then writeln("deinit ", name); }
  operator =(ref a: noisy, b: noisy) { a.name = b.name; writeln("assign ", a.name); }
}

{
  var a = new noisy("a"), b = new noisy("b");
  moveSwap(a, b);
  writeln(a.name, b.name, " ", (needsDestroy(noisy), needsDestroy(int)));
  const raw = allocate(noisy, 1);
  moveInitialize(raw[0], moveFrom(a));
  moveInitialize(a, new noisy("c"));
  destroy(raw[0]);
  deallocate(raw);
}

var From = [1, 2, 3, 4], To: [1..4] int;
moveArrayElements(To, 3..4, From, 0..1);
writeln(To);
for region in [1..3, 4..5, 2..3] {
  try {
    moveArrayElements(To, region, To, 1..2);
  } catch e: IllegalArgumentError {
    writeln(e.message());
  }
}
moveArrayElements(To, From);

get(c_ptrTo(To[1]), c_ptrTo(From[2]), 0, 2 * c_sizeof(int));
put(c_ptrTo(To[4]), c_ptrTo(From[0]), here.id, 8);
writeln(To);

forall i in 1..4 with (ref To, var gather = new SrcAggregator(int)) do gather.copy(To[i], From[4 - i]);
forall i in 1..4 with (ref From, var scatter = new DstAggregator(int)) do scatter.copy(From[i - 1], 10 * To[i]);
writeln(From);
