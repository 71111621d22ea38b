// The task statements, their intents, and errors that leave them.

var done: atomic int;
sync {
  for i in 1..10 do begin {
    begin done.add(i);
    done.add(100);
  }
}
writeln(done.read());

var left, right: int, Slots: [1..4] int;
cobegin with (ref left, ref right) {
  left = 1;
  right = 2;
}
coforall i in Slots.domain with (ref Slots) do Slots[i] = i * i;
coforall (slot, i) in zip(Slots, 1..) do slot += i;
writeln(left, right, " ", Slots);

// A task has its own copy of a scalar, made when it is created.
var gate: sync bool, seen: sync string, text = "before";
begin with (in text) {
  gate.readFE();
  seen.writeEF(text + left: string);
}
text = "after";
left = 9;
gate.writeEF(true);
writeln(seen.readFE());

serial {
  coforall i in 1..3 do write(i);
  cobegin { write("a"); write("b"); }
  begin write("c");
  serial false do forall i in 1..3 do write(i);
}
writeln();

proc fibonacci(n: int): int {
  if n < 2 then return n;
  var a, b: int;
  serial n < 8 do cobegin with (ref a, ref b) {
    a = fibonacci(n - 1);
    b = fibonacci(n - 2);
  }
  return a + b;
}
writeln(fibonacci(12));

try {
  coforall i in 1..4 do if i % 2 == 0 then throw new IllegalArgumentError("task " + i: string);
} catch errors: TaskErrors {
  var count = 0;
  for e in errors do count += 1;
  writeln(count, " ", errors.contains(IllegalArgumentError), " ", errors.contains(NilClassError));
  writeln(errors.message());
  for e in errors.filter(IllegalArgumentError) do write("!");
  writeln(errors.first()!.message().size);
}
try {
  sync { begin throw new Error("late"); }
} catch errors: TaskErrors {
  for e in errors do writeln(e!.message());
}

// Each task waits for all the others.
var arrived: atomic int;
coforall 1..200 {
  arrived.add(1);
  while arrived.read() < 200 do currentTask.yieldExecution();
}
begin writeln("the program waits for ", arrived);
