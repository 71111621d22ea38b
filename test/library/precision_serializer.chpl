use IO, List, PrecisionSerializer;
import ChapelIO;

record point { var x: real; var name: string; }
class node { var weight = 0.125; var next: owned node?; }

const short = stdout.withSerializer(new precisionSerializer(precision=2, padding=6));
short.writeln([1.0, 22.456], " ", 7, " ", 8: uint, " ", true);
short.writeln(new point(1 / 3.0, "p"), new node(weight=0.5), (0.5, nil), new list([2.0]), {1..2});
stdout.withSerializer(new precisionSerializer(1)).writeln(1.26 + 2i, " ", 3i, " ", 42);
stdout.withSerializer(new precisionSerializer()).writeln(0.1);
ChapelIO.writeln(0.1);
