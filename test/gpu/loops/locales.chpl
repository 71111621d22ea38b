// `here` and `.locale` in a kernel give what they give outside it.
proc deepest(k: int): int do return if k == 0 then here.gpuId else deepest(k - 1);

var OnHost: [1..2] int;
for gpu in here.gpus do on gpu {
  var A: [1..2] int, Places: [1..5] locale;
  @assertOnGpu forall i in 1..2 do A[i] = 10 * here.gpuId + deepest(i) + 100 * here.isGpu(): int;
  @assertOnGpu foreach i in 1..1 {
    var own = i;
    Places[1] = here;
    Places[2] = own.locale;
    Places[3] = A[i].locale;
    Places[4] = OnHost[i].locale;
    Places[5] = A.locale;
  }
  writeln(A, " ", Places);
}

on here.gpus[1] var Far: [1..2] int;
forall i in 1..2 do OnHost[i] = Far[i].locale.gpuId + 10 * here.isGpu(): int;
writeln(OnHost);

// A variable that starts as a GPU need not stay one.
var place = here.gpus[0];
var Targets = here.gpus;
place = here;
Targets[0] = here;
on place do forall i in 1..2 do OnHost[i] = here.isGpu(): int;
on Targets[0] do forall i in 1..2 do OnHost[i] += here.isGpu(): int;
on here.gpus[0].parent do forall i in 1..2 do OnHost[i] += here.isGpu(): int;
writeln(OnHost, " ", here.gpus);
