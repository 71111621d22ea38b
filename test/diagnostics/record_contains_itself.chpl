record Tree {
  var child: Tree; // error
}
var tree: Tree;
