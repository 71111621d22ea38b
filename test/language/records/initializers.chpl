// Generated and written initializers, omitted fields, delegation and `postinit`.
record Plain {
  var x: int;
  var y = 3.5;
  var label_ = "at " + x:string;
}
writeln(new Plain(), new Plain(2), new Plain(label_ = "here", 4), new Plain(y = 1));

record Point {
  var x = 1, y = x + 1, z = 3;

  proc init() { }
  proc init(x: int) {
    this.x = x;
    z = y * 10;
    z += 1;
  }
  proc init(text: string) {
    this.init(text.size);
    y = 0;
  }
  proc init(isFirst: bool) {
    if isFirst then x = 7;
    else y = 8;
    init this;
    z = sum();
  }
  proc sum() do return x + y;
}
var point: Point;
writeln(point, new Point(5), new Point("ab"));
writeln(new Point(true), new Point(false));

var issued = 0;
record Ticket {
  const number: int;
  proc init() {
    issued += 1;
    number = issued;
  }
}
var tickets: 2*Ticket;
writeln(tickets, new Ticket());

record Checked {
  var value: int;
  proc postinit() { if value < 0 then value = 0; }
}
writeln(new Checked(-5), new Checked(5));

// An array field follows the domain of its own record.
record Series {
  var D = {1..2};
  var values: [D] int;
}
proc makeSeries() {
  var series: Series;
  series.values = 1;
  return series;
}
var original = makeSeries();
var copy = original;
copy.D = {1..4};
writeln(original.values, " | ", copy.values);
original.D = {1..3};
writeln(original.values, " | ", copy.values);
original = copy;
writeln(original.values);

record Outer {
  enum State { off, on_ }
  record Inner { var depth = 2; }
  var state = State.on_;
  var inner: Inner;
}
writeln(new Outer());

// `postinit` follows a copy too.
record Generation { var number: int; proc ref postinit() { number += 1; } }
var eldest: Generation;
var middle = eldest;
var youngest = middle;
writeln(eldest, middle, youngest);
