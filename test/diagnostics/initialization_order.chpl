record point {
  var x, y: int;
  proc init() {
    y = 2;
    x = 1;
  }
}
writeln(new point());

config const flip = false;
proc split() {
  const first, second;
  if flip { first = "a"; second = "b"; } else { second = "c"; first = "d"; }
}
split();
