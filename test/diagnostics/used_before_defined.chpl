const size = 1;
proc main() {
  writeln(size); // error
  const size = 2;
}
