// Every conversion of `writef` and `format`.

use IO;

writef("%i|%5i|%<5i|%^5i|%>5i|%05i|%+i|% i|%u\n", 42, 42, 42, 42, 42, -42, 42, 42, 7: uint);
writef("%xi|%Xu|%@xu|%@bi|%oi|%08bu|%di|%.2i\n", 255, 255, 255, 5, 8, 5, 9, 5);
writef("%r|%r|%r|%r|%r|%.3r|%8.2r|\n", 1.0, 100000.0, 1e15, 1e-5, 123456789.0, 3.14159, 3.14159);
writef("%dr|%.2dr|%8.3dr|%<8.1dr|%08.2dr|%.0dr\n", 1.5, 2.675, -1.0, 1.25, -3.14159, 2.5);
writef("%er|%.2Er|%12.3er|%xr|%@xr\n", 1234.5, 0.00012, -1e100, 1.5, 1.5);
writef("%n|%n|%n|%n|%n|%5n|%.3n\n", 1, 2.0, 100000.0, 2.5i, 1.0 + 2.0i, 3, 2.0 / 3);
writef("%m|%z|%.2dz|%@z\n", 2.5i, 1.5 - 2.0i, 1.0 + 2.0i, 1.0 + 2.0i);
writef("%{###.##}|%{#####}|%{##.}|%{.###}|%{##.##}\n", 3.14159, 42, 2.0, 0.5, 7);
writef("%s|%6s|%<6s|%^6s|%.2s|%c%c|%%\n", "é", "né", "ab", "ab", "éèe", "x", 0x20ac);
writef("%\"S|%'S|%{(S)}|%*S\n", 'a"b', "it's", "x", "|", "y");
writef("%*i|%.*dr|%*.*er|%{5i}th\n", 4, 1, 1, 2.25, 10, 1, 250.0, 4);
writef("%?|%?|%?|%?|%?|%?\n", 1.0, 100000.0, "text", (1, 2.0), [1, 2], 1..3);
writef("%i|%r|%s|%s|%i\n", 3.0, 4, 5, true, true);
writef("no conversions\n");
stdout.writef("%i%%\n", 5);
writeln("%i and %s".format(1, "two"), "100%%".format());

proc refused(format: string, args...) {
  try {
    writeln(format.format((...args)));
  } catch e {
    writeln(e.message());
  }
}

refused("%i %i", 1);
refused("%i", 1, 2);
refused("%i", "word");
refused("%q", 1);
