// Help of the program's own, and a mistake that ends the program.

use ArgumentParser, List;

class Shouting: HelpHandler {
  override proc printHelp() do writeln("HELP!");
}

var handled = new argumentParser(helpHandler=new Shouting(), exitAfterHelp=false);
handled.parseArgs(["tool", "-h"]);
writeln(handled.helpFlagPresent());

var parser = new argumentParser(helpMessage="usage: tool [--level N]");
const level = parser.addOption("level", defaultValue=new list(["1"]));
try { parser.addFlag("level"); } catch e { writeln(e.message()); }
try { parser.addFlag("two", numArgs=2); } catch e { writeln(e.message()); }
parser.parseArgs(["tool", "--levle=2"]);
writeln("not reached");
