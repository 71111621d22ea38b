// Each kind of argument, the generated help, and mistakes on the command line.

use ArgumentParser;

proc parse(words: [] string) {
  var parser = new argumentParser(exitOnError=false, exitAfterHelp=false);
  const input = parser.addArgument("input", help="What to read"),
        more = parser.addArgument("more", numArgs=0.., defaultValue=["x", "y"]),
        size = parser.addOption(name="size", opts=["-z", "--size"], defaultValue="8", valueName="N", help="How many"),
        pair = parser.addOption("pair", numArgs=1..2),
        fast = parser.addFlag("fast", defaultValue=true, flagInversion=true),
        debug = parser.addFlag("debug", numArgs=0..1, visible=false),
        run = parser.addSubCommand("run", help="Run it"),
        rest = parser.addPassThrough();
  try {
    parser.parseArgs(words);
    if parser.helpFlagPresent()(0) then return;
    writeln((input.value(), ",".join(more.values()), size.value(): int, ",".join(pair.values()), fast.valueAsBool(),
             debug.hasValue() && debug.valueAsBool(), ",".join(run.values()), ",".join(rest.values())));
  } catch e {
    writeln(e);
  }
}

proc main(args: [] string) {
  parse(args);
  for line in ("a b c -z=3 --no-fast --debug", "--pair 1 2 a --size -5 --debug=no", "--debug a run -z=1 --fast",
               "-z 1", "a -z", "a -z 1 -z 2", "a --help") {
    const words = ("bin/tool " + line).split();
    parse(words);
  }
}
