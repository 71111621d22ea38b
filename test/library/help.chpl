// A `main` that takes arguments gets `--help`, and can show the configs itself.

use Help;

config const size = 3;

proc main(args: [] string) {
  writeln("before ", args[1]);
  printUsage();
  writeln("after");
}
