// A parent is initialised once, before any field is used; a delegating initializer sets no field first.
class Base { var size: int; }

class ReadsEarly: Base {
  proc init() {
    writeln(size);
    super.init(2); // error
  }
}

class SetsEarly: Base {
  var extra: int;
  proc init() {
    extra = 1;
    super.init(2); // error
  }
}

class Repeats: Base {
  proc init() {
    super.init(1);
    super.init(2); // error
  }
}

class Delegates {
  var size: int;
  proc init(size: int) { this.size = size; }
  proc init() {
    size = 1;
    this.init(2); // error
  }
}

new ReadsEarly();
new SetsEarly();
new Repeats();
new Delegates();
