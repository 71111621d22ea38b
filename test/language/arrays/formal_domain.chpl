// An array formal's domain may name a formal that comes after it.
proc total(A: [0..<n] int, n: int) do return + reduce A;

writeln(total([1, 2, 3], 3));
writeln(total([1, 2, 3], 2));
