// How `writeln` shows each kind of value. A real has six significant digits, and always a point or an exponent.

writeln((0.0, -0.0, 1.0, 0.1, 1.0 / 3, 99999.0, 99999.96, 12345.678));
writeln((100000.0, 123456.0, -250000.0, 999999.9, 1e6, 123456789.0, 1e15));
writeln((0.0001, 1e-5, 1.5e-300, max(real), 0.1: real(32), inf, -inf, nan));
writeln((2.0i, 1.0 + 0.0i, -1.5 - 2e7i, min(int), max(uint), -3: int(8), true));

enum suit { hearts, spades }
record pair { type t; var first: t; var second: string; }
record hollow {}
class Shape { var sides: int; }
class Square: Shape { var size: real; }

writeln(suit.spades, " ", (1,), " ", ((1, 2), "a"), " ", new pair(int, 1, "x"), " ", new hollow());
const shape: owned Shape = new Square(4, 1.5), absent: owned Shape?;
writeln(shape, " ", absent, " ", new shared Shape(3));

const cube = [(i, j, k) in {0..1, 0..1, 0..1}] 4 * i + 2 * j + k;
writeln(cube);
writeln([i in 1..3] i * i, " ", [(1, "a"), (2, "b")]);

record money: writeSerializable {
  var cents: int;
  proc serialize(writer, ref serializer) throws do writer.writef("$%i.%02i", cents / 100, cents % 100);
}

class Animal: writeSerializable {
  override proc serialize(writer, ref serializer) throws do writer.write("animal");
}

class Dog: Animal, writeSerializable {
  override proc serialize(writer, ref serializer) throws {
    super.serialize(writer, serializer);
    writer.write(": dog");
  }
}

const pet: owned Animal = new Dog();
writeln(new pair(money, new money(105), "due"), " ", pet);
write();
write("a", 1);
writeln();
