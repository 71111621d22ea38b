class Base { proc name() do return "base"; }
class Derived: Base {
  proc name() do return "derived"; // error
}
var object: owned Base = new Derived();
writeln(object.name());
