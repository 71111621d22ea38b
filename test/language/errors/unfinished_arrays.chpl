// An error in a loop expression ends exactly the elements that were made.

var alive: atomic int;

record tracked {
  var id: int;

  proc init(id: int) { this.id = id; alive.add(1); }
  proc init=(other: tracked) { id = other.id; alive.add(1); }
  proc deinit() do alive.sub(1);
}

proc make(id: int, refused: int) throws {
  if id == refused then throw new Error("refused " + id: string);
  return new tracked(id);
}

for refused in [0, 1, 3] {
  try {
    const Made = for i in 1..4 do make(i, refused);
    writeln(Made.domain, " ", Made.id, " alive: ", alive.read());
  } catch e {
    writeln(e.message(), " alive: ", alive.read());
  }
}

try {
  const Ids = for i in 1..4 do make(i, 2).id;
} catch {
  writeln("plain elements, alive: ", alive.read());
}
