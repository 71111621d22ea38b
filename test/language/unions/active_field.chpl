// One field holds a value at a time. The program ends by reading another.
union Value {
  var whole: int;
  var text: string;

  proc describe() {
    select this {
      when Value.whole do return "whole " + whole:string;
      when Value.text do return "text " + text;
      otherwise do return "unset";
    }
  }
}

var a: Value;
writeln(a.getActiveIndex(), " ", a.describe(), " ", (Value.whole, Value.text));
a.text = "ab";
a.text += "c";
var b = a;
writeln(a.getActiveIndex(), " ", a.describe(), " ", a == b);
a.whole = a.text.size;
writeln(a.getActiveIndex(), " ", a.describe(), " ", b.describe(), " ", a != b);
b = a;
b.visit(proc(whole: int) { writeln("visited ", whole); }, proc(text: string) { writeln("wrong"); });

class Resource { proc deinit() do writeln("released"); }
union Slot {
  var resource: shared Resource?;
  var number: int;
}
{
  var slot: Slot;
  slot.resource = new shared Resource();
  var copy = slot;
  slot.number = 1;
  writeln("the copy still has it");
  copy.number = slot.number;
  writeln("end");
}

writeln(a.text);
