// Declarations of classes, records and unions that break a rule, and uses that their types rule out.
class Left { proc run() { } }
class Right { }

class Both: Left, Right { } // error
new Both();

class Throwing: Left { override proc run() throws { } } // error
(new Throwing()).run();

union Preset { var whole: int = 1; } // error
var preset: Preset;

record Badge { const number: int; }
var badge = new Badge(1);
badge = new Badge(2); // error

var owner = new Right();
var thief = owner;
writeln(owner); // error
