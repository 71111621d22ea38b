use Map, List, Sort;

var ages: map(string, int);
writeln(ages, " ", ages.size, " ", ages.isEmpty());
ages["ann"] = 30;
writeln(ages);
ages["bob"] += 2;
writeln(ages.add("cy", 5), " ", ages.add("cy", 6), " ", ages.replace("cy", 7), " ", ages.replace("di", 8));
ages.addOrReplace("ann", 31);
writeln(ages["ann"], " ", ages.get("cy", -1), " ", ages.get("di", -1), " ", ages.contains("bob"), " ", ages.size);
try {
  writeln(ages["nobody"]);
} catch e: KeyNotFoundError {
  writeln(e.message(), " ", ages.size);
}
for age in ages.values() do age += 1;
for (name, age) in zip(ages.keys(), ages.values()) do assert(ages[name] == age);
writeln(sorted(ages.keys()), "; ", sorted(ages.valuesToArray()), "; ", sorted(ages.toArray()));

var copy = ages;
writeln(copy == ages, " ", copy.getAndRemove("ann"), " ", copy.remove("bob"), " ", copy.remove("bob"), " ", copy != ages);
copy["cy"] = 0;
ages.extend(copy);
writeln(ages["cy"], " ", copy);
copy = ages;
ages.clear();
writeln(copy.size, " ", ages.size);

var groups = new map((int, bool), list(int), initialCapacity=100);
for i in 1..12 do groups[(i % 3, i > 6)].pushBack(i);
writeln(groups.size, " ", groups[(0, true)]);

// Churn, which fills the table with removed slots.
var table: map(int, int), model: [0..<3000] int, state = 1;
for step in 1..200000 {
  state = state * 48271 % 2147483647;
  const key = state % 3000;
  assert(table.get(key, 0) == model[key]);
  if model[key] != 0 then table.remove(key); else table.add(key, step);
  model[key] = if model[key] != 0 then 0 else step;
}
writeln(table.size == model.size - model.count(0));
for key in table.keys() do table.remove(key);
writeln(table);
