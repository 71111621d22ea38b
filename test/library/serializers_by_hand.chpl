// Types that write and read themselves through each part of the serializer interface, in every format.

use IO, JSON;

class Base: serializable {
  var id: int(8);

  proc init(id: int(8)) { this.id = id; }

  proc init(reader: fileReader(?), ref deserializer) throws {
    init this;
    var fields = deserializer.startClass(reader, "Base");
    id = fields.readField("id", int(8));
    fields.endClass();
  }

  override proc serialize(writer, ref serializer) throws {
    var fields = serializer.startClass(writer, "Base", 1);
    fields.writeField("id", id);
    fields.endClass();
  }
}

class Derived: Base, serializable {
  var flag: bool;

  proc init(id: int(8), flag: bool) {
    super.init(id);
    this.flag = flag;
  }

  proc init(reader: fileReader(?), ref deserializer) throws {
    super.init(0);
    init this;
    var fields = deserializer.startClass(reader, "Derived"), inherited = fields.startClass(reader, "Base");
    inherited.readField("id", id);
    inherited.endClass();
    flag = fields.readField("flag", bool);
    fields.endClass();
  }

  override proc serialize(writer, ref serializer) throws {
    var fields = serializer.startClass(writer, "Derived", 1);
    super.serialize(writer, fields);
    fields.writeField("flag", flag);
    fields.endClass();
  }
}

record entry: serializable {
  var key, value: int(8);
  var row: [0..1] int(8);

  proc serialize(writer, ref serializer) throws {
    var pairs = serializer.startMap(writer, 2);
    pairs.writeKey(key);
    pairs.writeValue(value);
    pairs.writeKey(key);
    pairs.writeValue(row);
    pairs.endMap();
  }

  proc ref deserialize(reader, ref deserializer) throws {
    var pairs = deserializer.startMap(reader);
    pairs.readKey(key);
    value = pairs.readValue(int(8));
    key = pairs.readKey(int(8));
    pairs.readValue(row);
    pairs.endMap();
  }
}

proc roundTrip(const value, type serializer, type deserializer) {
  const f = openMemFile();
  f.writer().withSerializer(serializer).write(value);
  writeln(f.size, " ", f.reader().withDeserializer(deserializer).read(value.type));
}

proc check(const value) {
  roundTrip(value, defaultSerializer, defaultDeserializer);
  roundTrip(value, jsonSerializer, jsonDeserializer);
  roundTrip(value, binarySerializer, binaryDeserializer);
}

check(new Base(1));
check(new shared Derived(2, true));
check(new entry(3, 4, [5: int(8), 6: int(8)]));
