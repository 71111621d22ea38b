class Node { proc visit() { } }
var node: owned Node?;
node.visit(); // error
