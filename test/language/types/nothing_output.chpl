// `none` prints as nothing, and a range with no bounds lacks ends at compile time.

writeln("[", none, "]", (1, none));
param hasEnd = (..).hasFirst() || (.. by 2).hasLast();
writeln(hasEnd);
