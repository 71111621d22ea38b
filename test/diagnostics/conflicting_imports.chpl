// `import` and `public use` add names to the scope itself, so nothing there hides them.
module Left { const side = 1; }
module Right { const side = 2; }
module Twice {
  import Left.side, Right.side;
  writeln(side); // error
}
module Redeclared {
  public use Left;
  const side = 3;
  writeln(side); // error
}
module Main {
  import Twice, Redeclared;
  proc main() { }
}
