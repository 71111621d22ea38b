// Each of these needs itself, with no procedure's body in between.
class Base { }
class Chain: Base { var next: owned Base = new Chain(); }
new Chain();

proc defaulted(x: int = defaulted()): int do return x;
defaulted();

proc guarded(x) param where guarded(x) do return true;
guarded(1);

proc typed(x: typed(1).type) do return 1;
typed(1);

record Boxed { var n: int; }
operator Boxed.=(inout target: Boxed, source: Boxed) { }
var boxed = new Boxed();
boxed = boxed;

extern var width: int(width);
writeln(width);

class Wrapper { type held; proc init(values...) { this.init(init(0).type, values.size); } }
new Wrapper(1);
