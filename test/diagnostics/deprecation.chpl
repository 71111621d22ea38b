@deprecated("use 'area' instead")
proc size(side: int): int do return if side > 0 then side * side else size(1);
@deprecated
const legacy = 4;
@unstable(reason="its fields may change")
record draft { @deprecated(notes="'old' is going away") var old = 1; }
@deprecated
enum phase { solid }

writeln(size(2), " ", size(3));
writeln(legacy);
var sketch = new draft();
writeln(sketch.old, " ", phase.solid);
