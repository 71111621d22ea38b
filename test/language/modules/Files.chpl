// Modules in other files: included, found through -M, and an implicit one named after its file.
module Files {
  include module Chapter;
  import Dictionary;

  config const title = "book";

  proc main(): int {
    writeln(Chapter.heading(), ", ", Dictionary.words);
    return 0;
  }
}
