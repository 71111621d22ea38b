// Conditionals, `select`, loops and jumps.
proc classify(n: int) {
  if n < 0 then return "negative";
  else if n then return "positive";
  else return "zero";
}
writeln((classify(-1), classify(0), classify(3)));

proc spell(n: int) {
  select n {
    when 1, 2 do return "few";
    when 2 do return "unreachable";
    when 3 { return "three"; }
    otherwise do return "many";
  }
}
writeln((spell(2), spell(3), spell(9)));

proc kind(type t) param {
  select t {
    when int, uint do return "whole";
    when string do compilerError("not checked for other types");
    otherwise return "other";
  }
}
writeln((kind(uint), kind(real)));

select ("a" * 2, 1) {
  when ("aa", 2) do writeln("wrong");
  when ("aa", 1) do writeln("tuple matched");
}

var n = 27, steps = 0;
while n != 1 {
  n = if n % 2 then 3 * n + 1 else n / 2;
  steps += 1;
}
writeln(steps);

// The condition sees the body's variables, even after a `continue`.
var i = 0;
do {
  i += 1;
  const isLast = i == 4;
  if i % 2 == 0 then continue;
  write(i, ";");
} while !isLast;
do write("once"); while false;
writeln();

label rows for row in 1..4 {
  for column in 1..4 {
    if column > row then continue rows;
    if row * column == 6 then break rows;
    write(row, column, ";");
  }
}
writeln();

class Link {
  var value: int;
  var next: unmanaged Link?;
}
var head: unmanaged Link? = new unmanaged Link(1, new unmanaged Link(2));
if const first = head then writeln("first ", first.value);
while var link = head {
  head = link.next;
  write(link.value, ";");
  delete link;
}
if const first = head then writeln("left over"); else writeln("empty");

for (number, (word, length)) in zip(1..2, [("a", 1), ("bc", 2)]) do write(number, word, length, ";");
for 1..2 do write("*");
writeln();

local do serial { writeln("local and serial"); ; }
