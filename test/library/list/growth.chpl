// Edits that cross the list's blocks, against a plain array; and references that outlive growth.
use List;

var l: list(string);
var model: [0..<4000] string, size = 0;
var state = 1;

proc pick(bound: int) {
  state = state * 48271 % 2147483647;
  return state % bound;
}

for step in 1..3000 {
  const text = step: string, at = pick(size + 1), choice = pick(if step < 1500 then 5 else 12);
  if choice < 3 || size == 0 {
    const count = choice % 3 + 1, copies: [1..count] string = text;
    if count == 1 then l.insert(at, text); else l.insert(at, copies);
    for i in at..<size by -1 do model[i + count] = model[i];
    for i in at..#count do model[i] = text;
    size += count;
  } else if choice == 3 {
    l.pushBack(text);
    model[size] = text;
    size += 1;
  } else if at < size && choice % 2 == 0 {
    assert(l.getAndRemove(at) == model[at]);
    size -= 1;
    for i in at..<size do model[i] = model[i + 1];
  } else {
    size -= 1;
    assert(l.popBack() == model[size]);
  }
  assert(l.size == size);
  if step % 50 == 0 then
    for (x, i) in zip(l, 0..) do assert(x == model[i]);
}
while !l.isEmpty() {
  size -= 1;
  assert(l.popBack() == model[size]);
}
writeln(size);

var numbers = new list(1..1);
ref head = numbers[0];
for i in 2..1000 do numbers.pushBack(i);
head = -1;
writeln(numbers[0], " ", numbers[999]);
