module Vault { private const secret = 1; }
module Main {
  import Vault;
  proc main() do writeln(Vault.secret); // error
}
