proc count(param n) param do return count(n + 1); // error
writeln(count(0));
