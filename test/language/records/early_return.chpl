// A `return` before `init this` gives the remaining fields their defaults.
record early {
  var size = 5;

  proc init(stop: bool) {
    if stop then return;
    size = 1;
  }
}
writeln(new early(true), new early(false));
