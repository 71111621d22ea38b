use List;

var l: list(int);
writeln(l, " ", l.size, " ", l.isEmpty());
writeln(l.pushBack(10), " ", l.pushBack([20, 30]), " ", l.pushBack(1..3));
writeln(l, " ", l.first, " ", l.last, " ", l.indices);
l[1] += 5;
l.first = 11;
writeln(l.insert(0, 7), " ", l.insert(99, 7), " ", l.insert(l.size, 7), " ", l.insert(2, [7, 8]));
writeln(l);
writeln(l.count(7), " ", l.find(7), " ", l.find(7, 1), " ", l.find(7, 3, 8), " ", l.contains(8), " ", l.contains(9));
writeln(l.remove(7), " ", l.remove(7, 0), " ", l.remove(7), " ", l);
writeln(l.popBack(), " ", l.getAndRemove(1), " ", l.replace(0, 40), " ", l.replace(5, 0), " ", l.getValue(0));
l.sort();
writeln(l, " ", l.toArray(), " ", l.toArray().domain);

var copy = l;
for x in copy do x *= 2;
writeln(copy, " ", copy == l, " ", copy != l);
copy = l;
copy.pushBack(copy);
copy.insert(1, l);
writeln(copy);
copy.clear();
copy.pushBack(1);
writeln(copy);

var fromArray: list(real) = [1.5, 2.5], fromRange: list(int) = 1..9 by 4;
writeln(fromArray, fromRange, new list(["a", "b"]), new list(2..3), new list(for i in 1..3 do i * i));

var nested: list(list(string));
nested.pushBack(new list(["x"]));
nested.pushBack(new list(string));
nested[0].pushBack("y");
writeln(nested);

record doubler {
  proc this(i: int, ref x: int) {
    x *= 2;
    return x;
  }
}
var safe = new list(1..3, parSafe=true);
writeln(safe.update(2, new doubler()), " ", safe);

var inferred: list(?) = 1..2, alike: list(?) = safe;
var asArray: [1..2] int = inferred;
writeln(inferred.type: string, " ", alike.parSafe, " ", asArray, " ", [4, 5]: list(int));

writeln(l[l.size]);
