param Listed: [1..5] int;
writeln(Listed);
