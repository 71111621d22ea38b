// Many tasks drive one GPU, and each sees what the others have finished.
config const n = 1000, tasks = 8;

on here.gpus[0] {
  var A: [0..<tasks, 1..n] int;
  var Sums: [0..<tasks] int;
  coforall t in 0..<tasks {
    var Own: [1..n] int = t;
    for 1..10 do @assertOnGpu forall i in 1..n do A[t, i] += Own[i];
    Sums[t] = + reduce A[t, ..];
  }
  writeln(Sums);

  var B: [1..n] int;
  var ready: sync bool, turn: atomic int;
  cobegin {
    { B = 1; ready.writeEF(true); turn.waitFor(1); B *= 3; turn.write(2); }
    { ready.readFE(); B += 1; turn.write(1); while turn.read() != 2 do currentTask.yieldExecution(); B[n] += 1; }
  }
  writeln(B[1], " ", + reduce B);

  var Relay: [0..tasks] sync int;
  Relay[0].writeEF(100);
  coforall t in 1..tasks by -1 do Relay[t].writeEF(Relay[t - 1].readFE() + t);
  writeln(Relay[tasks].readFF(), " ", Relay[0].isFull);

  sync for t in 1..4 do begin B[t..n by 4] = t;
  writeln(B[1..5], " ", + reduce B);
}

var Totals: [1..3] int, hits: atomic int, OnHost: [1..tasks] int;
coforall t in 1..tasks with (+ reduce Totals) do on here.gpus[0] {
  var Part: [1..3] int = [i in 1..3] i * t;
  Totals += Part;
  @assertOnGpu forall 1..n do hits.add(1);
  @assertOnGpu forall i in t..t do OnHost[i] = -i;
}
writeln(Totals, " ", hits.read(), " ", OnHost);

forall t in 1..tasks do on here.gpus[0] do OnHost[t] = + reduce [i in 1..t] i;
writeln(OnHost);
