record Point { var x: int; }
writeln(new Point():real); // error
