class Node { var value: int; }
proc main() {
  var first = new Node(1);
  var second = first; // error
  writeln(first.value);
}
