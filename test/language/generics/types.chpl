// Generic records and classes: their fields, constructors, partial instantiations and initializers.
record Fixed {
  type element = int;
  param size = 2;
  var items: size*element;
}
var defaulted: Fixed, named: Fixed(size = 3), given = new Fixed(real, 1);
writeln(defaulted.type:string, " ", named.type:string, " ", given.type:string, " ", named, " ", Fixed(bool).element:string);

record Keyed { type key; param width: int; }
type Partial = Keyed(string, ?);
writeln((isGeneric(Partial), isGeneric(Partial(3)), Partial(3) == Keyed(string, 3), isSubtype(Partial(3), Keyed(?))));

record Untyped { var value; }
record Constrained { var fixed: Fixed(?); var number: integral; }
writeln((new Untyped("s")).type:string, " ", Untyped(real):string, " ", (new Constrained(given, 1:int(8))).type:string);

class Link {
  var value;
  var next: owned Link(value.type)?;
}
record Stack {
  type element;
  var top: owned Link(element)?;

  proc ref push(in value: element) { top = new Link(value, top); }
  proc ref pop() {
    var old = top;
    top = old!.next;
    return old!.value;
  }
}
proc (Stack(string)).kind() do return "of text";
proc Stack.kind() do return "of " + element:string;
var words: Stack(string), stacks: Stack(2*int);
for word in ["a", "b", "c"] do words.push(word);
writeln(words.pop(), words.pop(), " ", words.kind(), ", ", stacks.kind());

record Wrapper {
  type t;
  var value: t;
  proc init(value) { t = value.type; this.value = value; }
  proc init=(other: this.type) { t = other.t; value = other.value; }
  proc init=(value: this.type.t) { t = value.type; this.value = value; }
}
operator =(ref target: Wrapper(?), source: target.type) { target.value = source.value; }
operator :(value, type t: Wrapper(?)) { var made: t = value; return made; }
var inferred = new Wrapper(1.5), converted: Wrapper(string) = "text", copied = converted;
writeln(inferred.type:string, inferred, converted, copied);

class Container { type t; var first: t; proc size() do return 1; }
class Twin: Container(?) { var second: t; override proc size() do return 2; }
class OfReals: Container(real) { override proc size() do return 3; }
var twin: owned Container(int) = new Twin(int, 1, 2), reals: owned Container(real) = new OfReals(first = 0.5);
writeln(twin, twin.size(), reals, reals.size());

// An array's type carries its domain.
record Cell { type t; var content: t; }
var cell: Cell([1..3] int);
writeln(cell.content);
