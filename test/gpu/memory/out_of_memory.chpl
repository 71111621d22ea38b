// The message has the line, the size asked for and the size free.
on here.gpus[0] {
  var Small: [1..10] int;
  var Huge: [1..2 ** 47] int;
  writeln(Huge[1]);
}
