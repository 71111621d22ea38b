module Strict {
  iter lines() throws { yield "first"; }
  proc main() {
    for line in lines() do writeln(line); // error
  }
}
