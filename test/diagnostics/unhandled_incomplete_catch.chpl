module Strict {
  proc risky() throws { }
  proc main() {
    try {
      risky(); // error
    } catch e: IllegalArgumentError { }
  }
}
