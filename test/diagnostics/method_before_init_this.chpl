record Name {
  var text: string;
  proc init() {
    show(); // error
    text = "set";
  }
  proc show() do writeln(text);
}
var name: Name;
