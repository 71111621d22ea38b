// Gives each locale the index that is its id.

record privateDist {
  proc type _distributes() {}
  proc rank param do return 1;
}

const PrivateSpace = {0..<numLocales};
