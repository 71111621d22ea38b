// Each mistake is reported once, and what merely depends on one is not.
proc twice(x) {
  const factor = 2;
  factor = 3;
  return x * factor;
}

var broken: int = "text";
writeln(broken + 1);
writeln(twice(1), twice(2.0));

proc report() {
  var lost = missing;
  writeln(lost);
  var kept = 1.5;
  kept.size;
}
report();
