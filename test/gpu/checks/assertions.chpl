// Either attribute makes an ineligible loop an error, wherever it runs.
proc later(i: int) {
  sync begin writeln(i);
}

@gpu.assertEligible
foreach i in 1..2 do later(i);

@assertOnGpu
forall i in 1..2 {
  on here do writeln(i);
}
