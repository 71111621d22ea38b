module Chapter {
  import super.title;
  proc heading() do return "chapter of " + title;
}
