// A small reduction leaves its last step to the loop that needs its result. Each case runs on the GPU and on the host.
use Tally;

config const n = 3000, steps = 4;
var divisor = 3;

proc compare(param kind: string, D, E = D) {
  var A: [D] int, B: [E] int;
  for (a, i) in zip(A, 1..) do a = i * i % 17;
  for (b, i) in zip(B, 1..) do b = i % 5;
  on here.gpus[0] {
    var C = A, F = B;
    begins();
    const found = run(kind, C, F), counts = used();
    on Locales[0] {
      const agrees = found == run(kind, A, B) && A.equals(C) && B.equals(F);
      writeln(kind, ": ", counts.launches, " launches, ", counts.waits, " waits, ", agrees);
    }
  }
}

proc run(param kind: string, ref A, ref B): int {
  var carried = 1, scale = 2;
  if kind == "a chain of three" || kind == "blocks with several turns" {
    for 1..steps {
      const step = (+ reduce (A * B)) % 101 + carried;
      A = (A + step * B) % 103;
      carried = (max reduce A) + step % 7;
      B = (B * carried + step) % 107;
    }
  } else if kind == "an operand changes before the receiver" {
    divisor = 3;
    for 1..steps {
      const step = (+ reduce A) * scale / divisor;
      (scale, divisor) = (scale + 1, divisor + 2);
      A = (A + step + scale) % 103;
    }
  } else if kind == "the chain ends in a reduction" {
    for 1..steps {
      const (least, most) = minmax reduce A;
      A = (A * 5 + most - least + carried) % 103;
      carried += (+ reduce A) % 11;
    }
  } else if kind == "the host needs the receiver's result" {
    for 1..steps {
      const most = max reduce A;
      A = (A * 3 + most) % 103;
      if (+ reduce A) < 0 then break;
    }
  } else if kind == "an exit between them" {
    for turn in 1..steps {
      carried += (+ reduce A) % 13;
      if turn == steps - 1 then break;
      A = (A + carried) % 103;
    }
  } else if kind == "a turn starts with the last one's result" {
    for 1..steps {
      const shift = carried % 5 + scale;
      A = (A * 5 + shift) % 103;
      carried = (+ reduce A) % 11;
      scale += 1;
    }
  } else if kind == "an inner loop" {
    for 1..steps {
      carried = + reduce A;
      forall a in A do for k in 1..a % 3 do a = (a + carried * k) % 103;
    }
  } else {
    for 1..steps {
      carried += (+ reduce A) / (B.size + 1) + 1;
      B = (B + carried) % 103;
    }
  }
  return carried;
}

compare("a chain of three", {1..n/100, 0..20});
compare("blocks with several turns", {1..4*n});
compare("an operand changes before the receiver", {1..n});
compare("the chain ends in a reduction", {1..7, 1..9, 1..n/100});
compare("the host needs the receiver's result", {1..n});
compare("an exit between them", {1..n});
compare("a turn starts with the last one's result", {1..n});
compare("an inner loop", {1..n});
compare("an empty sender", {1..0}, {1..n});
compare("an empty receiver", {1..n}, {1..0});
compare("a large receiver", {1..10}, {1..25*n});
