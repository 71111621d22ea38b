// Generated copies and assignments go field by field, through each field's own.
require "../support/Tracing.chpl";
use Tracing;

record Pair {
  var first = new Traced(1);
  var second = new Traced(2);
  proc deinit() do note("pair");
}

scenario("fields end after the record's deinit, last first");
{ var pair: Pair; }

scenario("copy and assignment");
{
  var a: Pair;
  var b = a;
  b.first.id = 3;
  a = b;
}

record Holder {
  var held: Traced;
  proc init(in held: Traced) { this.held = held; }
  proc init(id: int) {
    held = new Traced(id);
    held = new Traced(id + 1);
  }
}

scenario("an in argument moves into a field");
{ var holder = new Holder(new Traced(1)); }

scenario("only the first assignment initialises a field");
{ var holder = new Holder(1); }

scenario("tuple");
{
  var a = new Traced(1);
  var pair = (a, 0);
  pair(0) = a;
}

scenario("array");
serial {
  var A: [1..2] Traced;
  var B = A;
  A[1] = B[2];
}

scenario("assignment of a record with no other special method");
record Clamped { var value: int; }
operator Clamped.=(ref target: Clamped, source: Clamped) { target.value = min(source.value, 10); }
record Gauge { var level: Clamped; }
{
  const large = new Clamped(50);
  var gauge = new Gauge(), tuple = (new Clamped(), 0), Array = [new Clamped()];
  gauge = new Gauge(large);
  tuple = (large, 0);
  Array = [large];
  note((gauge.level.value, tuple(0).value, Array[0].value));
}
