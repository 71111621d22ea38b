// Growing arrays whose elements have no default value.

class Cell { var id: int; }
record handle { var cell: shared Cell; proc init(id: int) { cell = new shared Cell(id); } }

var Grid = {0..0, 0..1};
var Handles: [Grid] handle = [(i, j) in Grid] new handle(j);
manage Grid.unsafeAssign({0..1, 1..1}) as growth do
  for ij in growth.newIndices() do growth.initialize(Handles, ij, new handle(7));
writeln(Grid, " ", Handles[0, 1].cell, Handles[1, 1].cell);

var Line = {0..0};
var Shared: [Line] shared Cell = [new shared Cell(0)], Owned: [Line] owned Cell = [Line] new Cell(10);
var Plain: [Line] int = 5;
manage Line.unsafeAssign({0..2}, checks=true) as growth {
  for i in growth.newIndices() {
    write(growth.isElementInitialized(Shared, i), " ");
    growth.initialize(Shared, i, new shared Cell(i));
    growth.initialize(Owned, i, new Cell(10 + i));
    writeln(growth.isElementInitialized(Owned, i));
  }
}
writeln(Shared.id, "; ", Owned.id, "; ", Plain);

manage Line.unsafeAssign({0..3}, checks=true) as growth do growth.initialize(Shared, 3, new shared Cell(3));
