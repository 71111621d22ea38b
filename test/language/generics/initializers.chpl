// Initializers that set type and param fields, and fields whose type a param chooses.
class Buffer {
  type element;
  param isCounted = false;
  var D: domain(1);
  var items: [D] element;
  var reads = if isCounted then 0 else none;

  proc init(type element, size: int, param isCounted = false) {
    this.element = element;
    this.isCounted = isCounted;
    D = {1..size};
  }

  proc init(other: Buffer(?), type element = other.element) {
    this.element = element;
    D = other.D;
    items = other.items:element;
  }

  proc init(values...) where !isClass(values(0)) {
    this.init(values(0).type, values.size);
    items = values;
  }

  proc this(i: int) ref: element {
    if isCounted then reads += 1;
    return items[i];
  }
}

var counted = new Buffer(real, 2, isCounted = true);
counted[1] = 1.5;
counted[2] = counted[1] * 2;
writeln(counted.type:string, " ", counted);

var copied = new Buffer(counted), rounded = new shared Buffer(counted, int), listed = new Buffer("a", "b", "c");
writeln(copied.type:string, " ", copied);
writeln(rounded.type:string, " ", rounded);
writeln(listed.type:string, " ", listed);

// The arguments that a type already fixes need not be repeated.
type Bytes = Buffer(uint(8), false);
writeln(new Bytes(size = 1));

proc make(type t, args...) do return new t((...args));
record Pair { var first, second; }
writeln(make(Pair(?), 1, "b"), " ", make(Pair(real, real), 1, 2).type:string);
