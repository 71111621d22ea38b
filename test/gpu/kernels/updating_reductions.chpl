// A reduction that also updates arrays changes its schedule with its size. Each element is still updated once.
on here.gpus[0] {
  for n in (0, 1, 5000, 300_007, 7_000_003) {
    var A: [1..n] int = 1..n;
    var sum: int, largest: int;
    forall i in 1..n with (+ reduce sum, max reduce largest) {
      A[i] += i;
      sum += A[i];
      largest reduce= A[i];
    }
    // This result stays on the device.
    var count: int;
    forall a in A with (+ reduce count) {
      a += 1;
      count += a % 2;
    }
    A += count;
    writeln(sum == n * (n + 1), " ", largest == 2 * n, " ", + reduce A == n * (n + 1) + n + n * n);
  }
}
