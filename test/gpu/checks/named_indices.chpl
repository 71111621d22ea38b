// A bounds message gives enum and bool indices by name.
config const onGpu = true, fault = "";
enum color { red, green, blue, ultraviolet }
use color;

on if onGpu then here.gpus[0] else here {
  var A: [green..blue] int, Grid: [red..blue by 2, red..green] int, Flags: [true..true] int;
  select fault {
    when "element" do forall c in green..ultraviolet do A[c] = 1;
    when "grid" do forall c in red..blue do Grid[c, green] = 1;
    when "bool" do forall b in false..true do Flags[b] = 1;
    when "slice" do @assertOnGpu forall c in red..green do A[green] = A[c..blue].size;
  }
}
