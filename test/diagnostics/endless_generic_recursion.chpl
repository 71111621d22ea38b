proc wrap(x) {
  wrap((x,)); // error
}
wrap(1);
