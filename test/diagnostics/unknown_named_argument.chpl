proc pad(text: string, width: int) { }
pad("a", size = 3); // error
