// Every size and shape of input, on one task and on several, against a counting sort.
use Sort;

record byFirst {
  proc key(x) do return x(0);
}

// No order at all: the sort must still end, and lose nothing.
record erratic {
  proc compare(a, b) do return (a * 31 + b * 17) % 5 - 2;
}

// Everything precedes everything, so that each partition is as bad as can be.
record contrary {
  proc compare(a, b) do return if a == b + 1 then 1 else -1;
}

proc valueAt(shape: int, i: int, n: int) {
  const noise = (i * i % 1000003 * 7919 + i) % 1000003;
  select shape {
    when 0 do return noise % n;
    when 1 do return i;
    when 2 do return n - 1 - i;
    when 3 do return noise % min(n, 4);
    when 4 do return min(i, n - 1 - i);
    otherwise do return if i == n - 1 then 0 else i;
  }
}

var cases = 0;
for n in [0, 1, 2, 3, 16, 17, 100, 1000, 40000, 100003] {
  for shape in 0..5 {
    var input, counts, expected: [0..<n] int;
    for i in 0..<n do input[i] = valueAt(shape, i, n);
    for x in input do counts[x] += 1;
    var next = 0;
    for x in 0..<n do
      for 1..counts[x] {
        expected[next] = x;
        next += 1;
      }

    var A = input;
    sort(A);
    assert(A.equals(expected));
    A = input;
    sort(A, new erratic());
    sort(A, new contrary());
    sort(A, stable=true);
    assert(A.equals(expected));

    var tagged = [i in 0..<n] (input[i], i);
    sort(tagged, new byFirst(), stable=true);
    assert(isSorted(tagged));
    for (x, i) in tagged do assert(input[i] == x);
    cases += 1;
  }
}
writeln(cases);
