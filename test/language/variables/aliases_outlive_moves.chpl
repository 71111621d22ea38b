// Copy elision must not free what a reference, a slice or a `defer` still uses. Freed memory would be overwritten here.
proc overwriteFreedMemory() {
  var Arrays = for 1..8 do [-1, -1, -1];
  var texts = for 1..8 do "#" * 6;
}

proc slice() {
  var A = [1, 2, 3];
  ref tail = A[1..2];
  { var B = A; }
  overwriteFreedMemory();
  writeln(tail);
}
slice();

proc reference() {
  var text = "abc" * 2;
  ref alias = text;
  { var copy = text; }
  overwriteFreedMemory();
  writeln(alias);
}
reference();

proc deferred() {
  var text = "abc" * 2;
  defer {
    text += "!" * 100;
    overwriteFreedMemory();
  }
  return text;
}
writeln(deferred());

// A procedure may read a module variable before the statement that assigns to it.
var Early: [1..2] string, greeting: string;
proc show() do writeln(Early.size, " [", greeting, "]");
show();
greeting = "hello";
show();
