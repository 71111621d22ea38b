class Node { }
var node: owned Node; // error
writeln(node);
