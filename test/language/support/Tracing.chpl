// A record that prints each event of its life. A test prints one line for each scenario.
module Tracing {
  record Traced {
    var id: int;

    proc init(id = 0) {
      this.id = id;
      note("init", id);
    }

    proc init=(other: Traced) {
      id = other.id;
      note("copy", id);
    }

    proc deinit() do note("deinit", id);
  }

  operator Traced.=(ref target: Traced, source: Traced) {
    note("assign", source.id);
    target.id = source.id;
  }

  // True, but not a param.
  config const yes = true;

  proc fail(): int throws {
    throw new Error("failed");
  }

  proc note(event) do write(" ", event);
  proc note(event, detail) do write(" ", event, "(", detail, ")");

  private var isLineOpen = false;

  proc scenario(name: string) {
    if isLineOpen then writeln();
    write(name, ":");
    isLineOpen = true;
  }

  proc deinit() do writeln();
}
