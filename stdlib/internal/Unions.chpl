// What every union has. The checker keeps the active field, and checks each access.

// From 0; -1 if no field has been set.
inline proc _anyUnion.getActiveIndex(): int do return __primitive("active field", this);

// Calls the visitor that has the position of the active field.
proc _anyUnion.visit(visitors...) {
  if visitors.size != __primitive("field count", this.type) then
    __primitive("error", "visit() needs one procedure for each field of the union");
  for param i in 0..<visitors.size do
    if this.getActiveIndex() == i then visitors(i)(__primitive("field value", this, i));
}

operator ==(const ref a: _anyUnion, const ref b: a.type): bool {
  if a.getActiveIndex() != b.getActiveIndex() then return false;
  for param i in 0..<__primitive("field count", a.type) do
    if a.getActiveIndex() == i then return __primitive("field value", a, i) == __primitive("field value", b, i);
  return true;
}

operator !=(const ref a: _anyUnion, const ref b: a.type): bool do return !(a == b);

proc _anyUnion.serialize(writer, ref serializer) throws {
  var parts = serializer.startRecord(writer, this.type: string, (this.getActiveIndex() >= 0): int);
  for param i in 0..<__primitive("field count", this.type) do
    if this.getActiveIndex() == i then
      parts.writeField(__primitive("field name", this.type, i), __primitive("field value", this, i));
  parts.endRecord();
}
