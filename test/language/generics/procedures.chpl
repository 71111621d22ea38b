// Generic formals, and the procedures that a generic sees at its point of instantiation.
module Library {
  proc render(x) do return prefix() + decorate(x);
}

module Middle {
  use Library;
  proc prefix() do return "middle:";
  proc renderInMiddle(x) do return render(x);
}

module Main {
  use Middle;

  record Pair { type first; param count: int; }
  class Node { }
  enum Colour { red }

  proc family(x: integral) do return "integral";
  proc family(x: enum) do return "enum";
  proc family(x: record) do return "record";
  proc family(x: class) do return "class";

  proc one(type t: numeric) do return 1:t;
  proc nilable(x: class?) do return x.type:string;
  proc lent(x: borrowed) do return x.type:string;
  proc parts(x: Pair(?t, ?n)) do return t:string + "*" + n:string;
  proc nested(x: Pair(Pair(?t, ?), 1)) do return t:string;
  proc halves(x: (?t, real)) do return t:string;

  proc repeated(param count: int, x) {
    var all: count*x.type;
    for i in all.indices do all(i) = x;
    return all;
  }

  proc fresh(type t) {
    var x: t;
    return x;
  }

  proc depth(x) param do return if isTuple(x) then 1 + depth(x(0)) else 0;

  proc prefix() do return "main:";

  proc quoted() {
    proc decorate(x) do return "'" + x + "'";
    return renderInMiddle("a");
  }

  proc bracketed() {
    proc decorate(x) do return "[" + x + "]";
    return renderInMiddle("a");
  }

  proc main() {
    writeln((family(1:uint(8)), family(Colour.red), family(new Pair(int, 1)), family(new Node())));
    writeln((one(real), one(int(8)), nilable(new shared Node()), lent(new Node())));
    writeln((parts(new Pair(bool, 4)), nested(new Pair(Pair(real, 2), 1)), halves(("s", 1.0))));
    writeln((repeated(3, "x"), fresh([1..2] real), depth((((1, 2), 3), 4))));
    writeln((quoted(), bracketed()));
  }
}
