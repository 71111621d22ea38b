// A loop that is certainly on a GPU, and cannot be a kernel, gets a warning with the way to the cause.
extern proc rand(): int(32);
class Box { var n: int; }

inline proc noise() do return rand() % 1;
proc noisy(i: int) {
  const doubled = 2 * i;
  return doubled + noise();
}

proc fill(ref A) {
  forall i in A.domain do
    A[i] = noisy(i);
}

proc either(ref A) {
  forall i in A.domain do A[i] += noise();
}

const gpu = here.gpus[0];
on gpu {
  var A: [1..2] int;
  fill(A);
  A = 2;
  foreach i in 1..1 {
    A[i] += 1;
    writef("%i\n", A[i]);
  }
}
coforall each in here.gpus do on each {
  var A: [1..2] int;
  forall i in 1..2 do A[i] = (new Box(i)).n;
}
var B: [1..2] int;
on if B[1] == 0 then gpu else here do either(B);
