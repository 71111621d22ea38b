class Node { var weight = 1; }
var latest: borrowed Node?;

proc throughVariable(): borrowed Node {
  var owner = new Node();
  const view = owner.borrow();
  return view;
}
proc fieldOfLocal() ref: int {
  var owner = new shared Node();
  return owner.weight;
}
proc throughReference() ref: int {
  var pair = (1, 2);
  ref first = pair(0);
  return first;
}
proc intoOuterBlock() {
  var view: borrowed Node?;
  {
    var owner = new Node?();
    view = owner!;
  }
}
proc intoModule() {
  var owner = new Node();
  latest = owner;
}

// These are right.
proc ofFormal(node: owned Node) { latest = node; return node.borrow(); }
proc ofUnmanaged() ref { var node = new unmanaged Node(); return node.weight; }
proc inOneBlock() { var view: borrowed Node?; var owner = new Node(); view = owner; }

throughVariable(); fieldOfLocal(); throughReference(); intoOuterBlock(); intoModule();
const kept = new Node();
ofFormal(kept); ofUnmanaged(); inOneBlock();
