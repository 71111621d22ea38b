record Handle {
  proc init() { }
  proc init=(other: Handle) where false { }
}
var first: Handle;
var second = first; // error
