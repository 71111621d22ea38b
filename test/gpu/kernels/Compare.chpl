// What these tests share. Each compares a kernel's results with those of serial loops on the host, on numbers whose
// sums are exact. Where a trace is on, the block size in it shows which schedule the launch chose.
module Compare {
  public use GpuDiagnostics;

  // A repeatable integer in 0..<limit.
  inline proc pick(i: int, limit: int = 16): int do return (i * 2654435761 + i / 7) % 1000003 % limit;

  proc expect(what: string, const ref Found: [], const ref Wanted: []) {
    var Copy: [Wanted.domain] Wanted.eltType;
    Copy = Found;
    var wrong = 0;
    for (found, wanted) in zip(Copy, Wanted) do
      if found != wanted then wrong += 1;
    if wrong == 0 then writeln(what, ": right"); else writeln(what, ": ", wrong, " wrong");
  }
}
