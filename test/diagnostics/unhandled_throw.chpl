module Strict {
  proc risky() throws { }
  proc main() {
    risky(); // error
  }
}
