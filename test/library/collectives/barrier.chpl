use Collectives;

var b = new barrier(5);

// In each round every task sees what all the others wrote.
proc exchange(tasks: int, split: bool) {
  var slots: [0..<tasks] int;
  coforall task in 0..<tasks with (ref slots) {
    for round in 1..30 {
      slots[task] = round;
      if split {
        b.notify();
        b.wait();
      } else {
        b.barrier();
      }
      for x in slots do assert(x == round);
      b.barrier();
    }
  }
  writeln(slots);
}

exchange(5, split=false);
b.reset(3);
exchange(3, split=true);

b.reset(2);
b.notify();
writeln(b.pending());
b.notify();
writeln(b.pending());
