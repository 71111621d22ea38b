// Unrolled loops: the index is a param, and each iteration is checked with its own types.
for param i in 1..5 by 2 do write(i, ";");
for param i in 1..6 by -2 do write(i, ";");
writeln();
for param i in 0..#2 do write(i, ";");
for param i in 1..<3 do write(i, ";");
for param i in 1..0 do compilerError("never checked");
writeln();
for param i in 1..6 by 2 by -1 do write(i, ";");
for param i in 1..5 # -2 do write(i, ";");
writeln();

for param i in 1..3 {
  var zeros: i*int;
  write(zeros.size, ";");
}
for param i in 1:int(8)..1:int(8) do writeln(i.type:string);

enum Colour { red, green, blue }
for param colour in Colour.red..Colour.blue {
  param name = colour:string;
  write(name.size, ";");
}
writeln();

const mixed = (1, "two", 3.0, 4i);
for param i in 0..<mixed.size {
  if i == 1 then continue;
  if mixed(i).type == imag then break;
  write(mixed(i), ";");
}
for member in mixed do write(member.type:string, ";");
writeln();
