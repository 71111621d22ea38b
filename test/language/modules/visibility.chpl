// Every form of `use` and `import`, and which name hides which.
module Shapes {
  const sides = 4, name = "shapes";
  private const secret = 7;
  proc reveal() do return secret;
  enum Kind { square, circle }

  record Square { var side: int; }
  proc Square.area() do return side * side;
  operator Square.+(a: Square, b: Square) do return new Square(a.side + b.side);
  proc makeSquare(side: int) do return new Square(side);

  module Solids {
    import super.sides;
    proc faces() do return sides + 2;
  }
}

module Colours {
  const name = "colours", count = 3;
}

module Facade {
  public use Shapes except name;
  public import Colours.{count as colourCount};
  private use Colours;
}

module Polite {
  use Shapes;
  proc Square.greet() do return "good day";
  proc greeting() do return makeSquare(1).greet();
}

module Casual {
  use Shapes;
  proc Square.greet() do return "hi";
  proc greeting() do return makeSquare(1).greet();
}

module Main {
  const name = "main";

  module Inner { const depth = 1; }

  proc main() {
    { use Shapes; writeln((sides, name, Shapes.name, Main.name, reveal())); }
    { use Shapes only sides as edges; writeln((edges, name, Shapes.sides)); }
    { use Shapes except name; writeln((sides, name)); }
    { use Shapes only; writeln((new Shapes.Square(3)).area()); }
    { use Shapes as S, Colours as _; writeln((S.name, count)); }
    { use Shapes.Solids, Shapes.Kind; writeln((faces(), circle)); }
    { import Shapes, Colours as C; writeln((Shapes.Solids.faces(), C.name, name)); }
    { import Shapes.{sides, name as title}, this.Inner.depth; writeln((sides, title, depth, Inner.depth)); }
    { use Facade; writeln((sides, colourCount, Facade.sides, name)); }

    // An import is nearer than a `use` beside it.
    { use Shapes; import Colours.name; writeln(name); }

    // Methods and operators come with their type; those added elsewhere come with their module.
    { import Shapes.makeSquare; writeln((makeSquare(1) + makeSquare(2)).area()); }
    { import Polite, Casual; writeln((Polite.greeting(), Casual.greeting())); }

    // Naming a type brings in the methods that the module adds to it.
    { import Shapes.makeSquare, Polite.Square; writeln(makeSquare(1).greet()); }
    { import Shapes.makeSquare; use Casual only Square; writeln(makeSquare(1).greet()); }
  }
}
