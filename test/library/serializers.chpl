// Values written and read back by the default, JSON and binary serializers.

use IO, JSON, List, Map, Set;

enum color { red, green }
record point { var x: int(16); var y: real(32); }
class Parent { var a: int(8); }
class Child: Parent { var b: bool; }
record holder { var tag: int(8); var inner: owned Parent; }

record interval: serializable {
  var low, high: int(8);

  proc init(low: int(8) = 0, high: int(8) = 0) {
    this.low = low;
    this.high = high;
  }

  proc init(reader: fileReader(?), ref deserializer) throws {
    init this;
    deserialize(reader, deserializer);
  }

  proc serialize(writer: fileWriter(?), ref serializer) throws {
    var parts = serializer.startList(writer, 2);
    parts.writeElement(low);
    parts.writeElement(high);
    parts.endList();
  }

  proc ref deserialize(reader: fileReader(?), ref deserializer) throws {
    var parts = deserializer.startList(reader);
    low = parts.readElement(int(8));
    parts.readElement(high);
    parts.endList();
  }
}

proc roundTrip(const value, serializer, deserializer) {
  const f = openMemFile();
  f.writer(serializer=serializer).write(value);
  const raw = f.reader().readAll();
  if serializer.type == binarySerializer then for each in raw do writef("%02xu", each); else write(raw);
  const copy = f.reader(deserializer=deserializer).read(value.type);
  write(if copy: string == value: string then "; " else " came back as " + copy: string);
}

proc check(const value) {
  roundTrip(value, new defaultSerializer(), new defaultDeserializer());
  roundTrip(value, new jsonSerializer(), new jsonDeserializer());
  roundTrip(value, new binarySerializer(endianness.big), new binaryDeserializer(endianness.big));
  writeln(".");
}

check((true, color.green, 5: uint(8)));
check(new point(-2, 1.5));
check(new Child(1, true));
check(new holder(7, new Parent(8)));
check(new interval(3, 4));
check(1: int(8)..9: int(8) by 2);
check(new list([1: int(8), 2: int(8)]));
check(new set(int(8), [7: int(8)]));

var ages: map(int(8), bool);
ages[4] = true;
check(ages);

var names: domain(int(8)) = {3: int(8)}, counts: [names] int(8);
check(names);
openStringReader('{"3": 5}', new jsonDeserializer()).read(counts);
writeln(toJson(counts).split(), " ", toJson(here));

var grid: [1..2, 1..2] int(8), again: [1..2, 1..2] int(8);
grid[2, 1] = 9;
writeln(toJson(grid));
openStringReader(toJson(grid), new jsonDeserializer()).read(again);
writeln(again.equals(grid), " ", toJson([1, 2]), " ", toJson({1..2, 0..3}));
writeln(openStringReader("{1..2, 0..3}").read(domain(2)), fromJson('["4..5"]', domain(1)));

record person { var name: string; var tags: list(string); var boss: owned Parent?; }

const someone = fromJson('{"extra": [1, {"}": null}], "boss": {"a": 2}, "tags": [], "name": "\\u00e9\\n\\"", "z": 1}', person);
writeln(toJson(someone), " ", toJson(new person()));
writeln(fromJson('{"name": "n", "tags": ["a", "b"], "boss": null}', person));

for text in ('{"x": 1}', '{"x": 1 "y": 2}', '{"x": "one", "y": 2}') {
  try {
    fromJson(text, point);
  } catch e {
    writeln(e);
  }
}

stdout.withSerializer(jsonSerializer).writef("%? is %s\n", "a", "b");

// A serializer of the program's own, which shows the structure alone.
record outline {
  proc ref serializeValue(writer, const val) throws {
    if isPrimitiveValue(val) then writer.writeLiteral("_"); else val.serialize(writer, this);
  }

  proc startRecord(writer, name: string, size: int) throws do return new outlinePart(writer, name);
  proc startClass(writer, name: string, size: int) throws do return new outlinePart(writer, "class");
  proc startTuple(writer, size: int) throws do return new outlinePart(writer, "tuple");
}

record outlinePart {
  var writer;
  var name: string;

  proc writeField(name: string, const field) throws do writer.write(field);
  proc writeElement(const element) throws do writer.write(element);
  proc endRecord() throws do writer.writeLiteral("/" + name + " ");
  proc endClass() throws do endRecord();
  proc endTuple() throws do endRecord();
}

stdout.withSerializer(outline).writeln((new point(), new Child()), "x");
