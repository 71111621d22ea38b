// Several variables in one declaration, constants, references and configs.
var calls = 0;
proc counted(value) {
  calls += 1;
  return value;
}

var a, b = 1.0, c, d: int, e, f = counted("text");
f += "!";
writeln((a, b, c, d, e, f), " ", calls);

var First, Second: [1..counted(2)] int;
Second[1] = 5;
writeln(First, " | ", Second, " ", calls);

const (quotient, (remainder, _)) = (7 / 2, (7 % 2, "unused"));
writeln(quotient, " ", remainder);

var number = 51;
ref alias = number;
const ref view = alias;
alias += 1;
writeln(number, " ", view);

var Cells: [1..3] int;
proc cell(i) ref do return Cells[i];
{
  var i = 1;
  ref chosen = cell(i), element = Cells[i + 1];
  i = 3;
  chosen = 10;
  element = 20;
  writeln(Cells);
}

{
  var number = "inner";
  writeln(number);
}
writeln(number);

param width = 4 * 8, label_ = "w" + width:string, isWide = width > 16 && label_.size == 3;
var sized: int(width);
writeln((label_, isWide, sized.type:string));

enum Mode { fast, safe }
config const size = 1, title = "none", mode = Mode.fast, doubled = size * 2;
config var ratio: real(32) = 0.5;
config param rank = 1;
config type element = int;
var point: rank*element;
writeln((size, title, mode, doubled, ratio, point));

proc countedRow() type do return [1..counted(2)] int;
calls = 0;
var Third, Fourth: countedRow();
writeln(Fourth, " ", calls);
