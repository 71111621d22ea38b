// Many threads count into a few bins, with atomic variables.

config const n = 50_000, bins = 8, width = 40;

// How many steps the 3n + 1 rule takes to reach 1.
proc stoppingTime(in value: int): int {
  var steps = 0;
  while value != 1 {
    value = if value % 2 == 0 then value / 2 else 3 * value + 1;
    steps += 1;
  }
  return steps;
}

on here.gpus[0] {
  var Count: [0..<bins] atomic int;
  forall start in 1..n do Count[min(stoppingTime(start) / width, bins - 1)].add(1);

  for bin in Count.domain {
    const count = Count[bin].read();
    writef("%3i+ %6i %s\n", bin * width, count, "#" * (count * 100 / n));
  }
}
