// What a kernel's body may hold. Each result is compared with a serial loop's on the host.
use CTypes;

config const n = 40;
var offset = 7;
const Weights = [3, 1, 4, 1, 5];

proc fibonacci(k: int): int do return if k < 2 then k + offset else fibonacci(k - 1) + fibonacci(k - 2);
proc isEven(k: int): bool do return if k == 0 then true else isOdd(k - 1);
proc isOdd(k: int): bool do return if k == 0 then false else isEven(k - 1);
proc weigh(k: int): int do return if k == 0 then 0 else Weights[k % 5] + weigh(k - 1);

proc countDown(k: int, ref steps: int): void {
  if k == 0 then return;
  steps += k;
  countDown(k - 1, steps);
}

record point {
  var x, y: int;
  proc init(k: int) { x = k; y = -2 * k; }
  proc ref shift(d) { x += d; }
  operator +(a: point, b: point) { var c = a; c.x += b.x; c.y += b.y; return c; }
}

class Shape { proc area(k: int): int do return 0; }
class Square: Shape { var side: int; override proc area(k: int): int do return side * side * k; }
class Link { var value: int; var next: unmanaged Link?; }

iter odds(limit: int) {
  for k in 1..limit by 2 do yield k;
  yield -1;
}

const shape: owned Shape = new Square(3);
const chain = new unmanaged Link(1, new unmanaged Link(20, new unmanaged Link(300, nil)));
const word = "gat" + "taca";

proc compute(param kind: string, i: int): int {
  var sum = 0;
  select kind {
    when "recursion" do sum = fibonacci(i % 10) + isEven(i): int + weigh(i);
    when "recursion by ref" do countDown(i, sum);
    when "records" {
      var p = new point(i) + new point(3);
      p.shift(offset);
      sum = p.x * p.y;
    }
    when "tuples" {
      var t: 3*(2*int);
      for k in 0..2 do t(k) = (k, i);
      t(i % 3) += (5, 6);
      for (a, b) in t do sum = 3 * sum + a * b;
    }
    when "complex" do sum = ((i + 2.0i) * (3.0 - 1.0i)).re: int;
    when "overrides" do sum = shape.area(i);
    when "links" {
      var at: unmanaged Link? = chain;
      for 0..<i % 4 { sum += at!.value; at = at!.next; }
    }
    when "queries" do sum = Weights.size + Weights.domain.high * i + Weights.domain.orderToIndex(i % 5) + Weights.last;
    when "slices" do for w in Weights[i % 5.. by 2] do sum += w;
    when "strided" do for k in 1..i by -3 do sum = 2 * sum + k;
    when "iterators" do for (a, b) in zip(odds(i), odds(i)) { if a > 20 then break; sum += a * b; }
    when "inner loops" {
      sum = + reduce (Weights * i);
      forall k in 1..i with (max reduce sum) do sum reduce= k * k;
    }
    when "c_array" {
      var buffer: c_array(int, 4);
      const p = c_ptrTo(buffer);
      for k in 0..3 do p[k] = k * i;
      sum = buffer[i % 4];
    }
    when "text" do sum = word.byte(i % word.size);
  }
  return sum;
}

proc check(param kind: string) {
  var Results: [1..n] int;
  on here.gpus[0] {
    var A: [1..n] int;
    @assertOnGpu forall i in 1..n do A[i] = compute(kind, i);
    Results = A;
  }
  var wrong = 0;
  for i in 1..n do if Results[i] != compute(kind, i) then wrong += 1;
  writeln(kind, ": ", wrong, " wrong");
}

check("recursion");
check("recursion by ref");
check("records");
check("tuples");
check("complex");
check("overrides");
check("links");
check("queries");
check("slices");
check("strided");
check("iterators");
check("inner loops");
check("c_array");
check("text");
delete chain.next!.next, chain.next, chain;
