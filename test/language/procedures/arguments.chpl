// Named, default, variadic and queried arguments, and nested procedures.
proc box(width = 1, height = width * 2, depth = width + height) do return (width, height, depth);
writeln(box(), box(5), box(depth = 0), box(height = 3, 4));

var tickets = 0;
proc nextTicket() { tickets += 1; return tickets; }
proc ticket(number = nextTicket()) do return number;
writeln((ticket(), ticket(10), ticket()));

proc zero(type t = real, start: t = 0) do return start;
writeln((zero(), zero(int), zero(real, 2)));

proc count(values...?n) param do return n;
proc total(values: real...3) do return values(0) + values(1) + values(2);
proc joined(separator: string, parts...) {
  var text = parts(0):string;
  for param i in 1..<parts.size do text += separator + parts(i):string;
  return text;
}
proc widths(type types...) {
  var sum = 0;
  for param i in 0..<types.size do sum += numBits(types(i));
  return sum;
}
proc product(param factors...) param do return factors(0) * factors(1);
proc doubleAll(ref values...) { for value in values do value *= 2; }
var a = 1, b = 2;
doubleAll(a, b);
writeln((count(1, "b", 3.0), total(1, 2, 0.5), total((...(1, 2)), 3), joined("-", 1, "b", 2.5)));
writeln((widths(int(8), real), product(6, 7), a, b));

proc width(x: int(?w)) param do return w;
proc second(x: ?t, y: t) do return y;
proc arity(x: ?n*int) param do return n;
proc shape(A: [?D] ?element) do return D:string + " of " + element:string;
proc inner((_, (x, y))) do return x + y;
var Grid: [1..2, 0..1] bool;
writeln((width(1:int(16)), second(1.0, 2), arity((1, 2, 3)), shape(Grid), inner(("a", (1, 2)))));

proc sumOfDigits(number: int) {
  var calls = 0;
  proc digits(rest: int): int {
    proc record_() { calls += 1; }
    record_();
    return if rest == 0 then 0 else rest % 10 + digits(rest / 10);
  }
  const sum = digits(number);
  return (sum, calls);
}
writeln(sumOfDigits(1234));

proc answer do return 42;
inline proc twice(x) do return x + x;
writeln((answer, twice(answer), twice("ab")));

proc neverCalled(x) { noSuchProcedure(x); }
