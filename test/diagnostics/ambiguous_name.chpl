module Left { const side = 1; }
module Right { const side = 2; }
module Main {
  use Left, Right;
  proc main() do writeln(side); // error
}
