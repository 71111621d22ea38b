// Procedures as values.
proc add(x: int, y: int) do return x + y;
proc multiply(x: int, y: int) do return x * y;

var operation = add;
write(operation(3, 4), " ");
operation = multiply;
write(operation(3, 4), " ");
operation = proc(x: int, y: int) { return x - y; };
writeln(operation(3, 4));

proc fold(values, start: int, combine: proc(_: int, _: int): int) {
  var result = start;
  for value in values do result = combine(result, value);
  return result;
}
writeln(for combine in [add, multiply] do fold(1..5, 1, combine));

proc choose(isSum: bool) do return if isSum then add else multiply;
writeln(choose(true)(2, 5), " ", choose(false)(2, 5));

proc applyTwice(f, x) do return f(f(x));
writeln(applyTwice(proc(s: string) { return s + "!"; }, "hey"));

record Button {
  var onPress: proc(ref presses: int): void;
}
proc press(ref presses: int) { presses += 1; }
var button = new Button(press), presses = 0;
button.onPress(presses);
button.onPress(presses);
writeln(presses);

proc checked(x: int): int throws {
  if x < 0 then throw new IllegalArgumentError("negative");
  return x;
}
const check = checked;
try {
  writeln(check(1));
  writeln(check(-1));
} catch e {
  writeln(e.message());
}
