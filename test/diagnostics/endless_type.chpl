record Chain {
  param depth: int;
  var next: Chain(depth + 1); // error
}
var chain: Chain(0);
