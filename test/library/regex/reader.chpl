// A reader cannot be searched.

use IO, Regex;

writeln(stdin.readThrough(new regex("a")));
