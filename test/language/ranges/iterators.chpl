// Iterators that hand their work to those of ranges, domains and arrays, and loops that zip the two kinds.

iter wrapped(x) { for e in x.these() do yield e; }
iter wrapped(param tag: iterKind, x) where tag == iterKind.standalone { for e in x.these(tag) do yield e; }
iter wrapped(param tag: iterKind, x) where tag == iterKind.leader { for chunk in x.these(tag) do yield chunk; }
iter wrapped(param tag: iterKind, x, followThis) where tag == iterKind.follower {
  for e in x.these(tag, followThis) do yield e;
}

proc exercise(x, ref Result) {
  var sum: Result.eltType;
  forall e in wrapped(x) with (+ reduce sum) do sum += e;
  forall (e, slot) in zip(wrapped(x), Result) do slot = e;
  forall (slot, e) in zip(Result, wrapped(x)) do slot += e;
  writeln(sum, " | ", Result, " | ", wrapped(x));
}

var Line: [1..3] int, Square: [1..2, 1..2] 2*int;
exercise(1..9 by -4, Line);
exercise({4..6}, Line);
const Numbers = [7, 8, 9, 10];
exercise(Numbers[1..], Line);
exercise({0..1, 0..2 by 2}, Square);
const Parent = {1..9};
var Some: sparse subdomain(Parent) = (8, 2, 5), Values: [Some] int = 3;
exercise(Some, Line);
exercise(Values, Line);
forall (i, e) in zip(Line.domain, wrapped(1..2)) do Line[i] = e;
