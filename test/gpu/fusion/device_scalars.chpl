// In a serial loop, the host waits only for the reductions whose results it needs there.
use Tally;

config const n = 4, steps = 3;

proc waited(name: string, result) {
  const counts = used();
  writeln(name, ": ", counts.launches, " launches, ", counts.waits, " waits: ", result);
}

proc main() {
  on here.gpus[0] {
    var X: [1..n] real = 1..n, M = [(i, j) in {1..2, 1..n}] (i * j): int(32);
    writeln(X[1]);

    // The one wait is for `previous`, at the end.
    var previous = 5.0;
    begins();
    for 1..steps {
      const sum = + reduce X;
      const ratio = sum / previous;
      X *= ratio;
      previous = sum;
    }
    waited("carried", previous);

    var total: int(32);
    begins();
    for step in 1..steps {
      const (least, most) = minmax reduce M;
      var shift = most - least;
      if shift > 10 then shift = step: int(32);
      M = M * 2 - shift;
      total += shift;
    }
    waited("rank 2, with a choice", total);

    X = 1..n;
    var turns = 0;
    writeln(X[1]);
    begins();
    while true {
      const most = max reduce X;
      X *= 2 / most * X;
      turns += 1;
      if (+ reduce X) > 20 then break;
    }
    waited("a convergence test", turns);

    X = 1;
    writeln(X[1]);
    begins();
    for 1..steps {
      const count = (+ reduce X): int;
      forall i in 1..count / n with (ref X) do X[i] += 1;
    }
    waited("the result is a bound", steps);

    var untouched = 7.0;
    for 1..steps - 3 do untouched += + reduce X;
    writeln(untouched);
  }

  var H: [1..n] int = 1;
  var last = 0;
  for 1..steps {
    last = + reduce H;
    H += last;
  }
  writeln(last, " ", H);
}
