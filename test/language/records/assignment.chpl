// An array follows its domain's variable through a swap of the records that hold the domains.
record Extent { var D: domain(1); }
proc swapExtents() {
  var small = new Extent({1..2}), large = new Extent({1..5});
  var A: [small.D] int = 1;
  small <=> large;
  forall i in small.D with (ref A) do A[i] += i;
  writeln(A, " ", large.D);
}
swapExtents();

// A temporary gives its object to the record that it is assigned to.
class Payload { var n: int; }
record Parcel { var payload: owned Payload?; }
var parcel = new Parcel(new Payload(1));
parcel = new Parcel(new Payload(2));
writeln(parcel);

// An array takes as many of a range's indices as it has room for.
var Firsts: [1..3] int;
Firsts = 10..100 by 10;
writeln(Firsts);

// Only the type of this call is wanted, so its receiver may be constant.
record Ticker { var ticks = 0; proc ref next() { ticks += 1; return ticks: real; } }
const ticker = new Ticker();
writeln(ticker.next().type: string, " ", ticker.ticks);

// A domain among several subscripts promotes the access.
var Grid: [1..2, 1..3] int;
Grid(2, {1..3}) = [7, 8, 9];
writeln(Grid);

// Without an overload of its own, `-=` uses `-`.
record Offset { var by_: real; }
operator -(a: Offset, b: real) do return new Offset(a.by_ - b);
var offset = new Offset(3.0);
offset -= 0.5;
writeln(offset, " ", [1.5, 2.5]: [1..2] int);
