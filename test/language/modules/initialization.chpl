// Modules start depth first in the order of their uses, parents before children, and end in reverse.
module Main {
  use Outer.Nested, First;
  writeln("start Main");
  proc deinit() do writeln("end Main");

  proc main(args: [] string) {
    use UsedInProcedure;
    writeln("main ", args[1..], " ", total, " ", level);
  }
}

module Outer {
  use Base;
  writeln("start Outer");
  proc deinit() do writeln("end Outer");

  module Nested {
    writeln("start Nested");
  }

  module NeverUsed {
    writeln("start NeverUsed");
  }
}

module Base {
  const one = 1;
  writeln("start Base");
  proc deinit() do writeln("end Base");
}

module First {
  use Second, Base;
  const total = one + two;
  writeln("start First");
}

module Second {
  use First;
  const two = 2;
  writeln("start Second");
}

module UsedInProcedure {
  config const level = 0;
  writeln("start UsedInProcedure");
}

module AlsoNeverUsed {
  writeln("start AlsoNeverUsed");
}
