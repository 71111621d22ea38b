proc cleanUp() throws {
  defer { // error
    throw new Error();
  }
}
cleanUp();
