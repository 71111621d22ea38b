// Workloads that differ from the benchmark's in rank, element type and spelling.
use Time, Math;

// `--timed` runs them at full size on the GPU. Otherwise they are small, and compared with the host.
config const timed = false, trials = 3;
const scale = if timed then 1 else 64;

proc measure(name: string, work) {
  var best = max(real), check = 0.0;
  on here.gpus[0] do
    for trial in 0..(if timed then trials else 0) {
      const began = timeSinceEpoch().totalSeconds();
      check = work.run();
      if trial > 0 then best = min(best, timeSinceEpoch().totalSeconds() - began);
    }
  if timed then writef("%-12s %9.3dr ms  %.5er\n", name, best * 1e3, check);
  else writeln(name, " ", isClose(check, work.run(), relTol=1e-4));
}

// A seven-point stencil.
record diffusion {
  const n: int;
  proc run() {
    const Box = {0..n+1, 0..n+1, 0..n+1}, Inner = Box.expand(-1);
    var T = [(i, j, k) in Box] ((i + 3 * j + 7 * k) % 11): real, Next = T;
    for 1..42 {
      forall (i, j, k) in Inner with (ref Next) do
        Next[i, j, k] =
          (T[i-1, j, k] + T[i+1, j, k] + T[i, j-1, k] + T[i, j+1, k] + T[i, j, k-1] + T[i, j, k+1]) * 0.125;
      T <=> Next;
    }
    return T[n / 2, 1, 2];
  }
}

// An automaton on integers, with two sweeps in each turn.
record automaton {
  const n: int;
  proc run() {
    var A = [i in 0..n+1] (i * i % 7): int(32), B = A;
    for 1..25 {
      foreach i in 1..n with (ref B) do B[i] = (A[i-1] ^ (A[i] | A[i+1])) + 1;
      foreach i in 1..n with (ref A) do A[i] = B[i-1] ^ (B[i] | B[i+1]);
    }
    return A[n / 2]: real;
  }
}

proc softmax(const ref X) {
  const Shifted = X - (max reduce X);
  const E = exp(Shifted);
  return E / (+ reduce E);
}

// The entropy of a softmax over a matrix, through a procedure.
record entropy {
  const n: int;
  proc run() {
    const X = [(i, j) in {1..n, 1..n}] ((i * j) % 13): real(32);
    const P = softmax(X);
    const Surprise = -log(P);
    return (+ reduce (P * Surprise)): real;
  }
}

proc dot(const ref A, const ref B) do return + reduce (A * B);

// Power iteration on a small tridiagonal matrix.
record power {
  const n: int;
  proc run() {
    var X, Y: [0..n+1] real = 1;
    var norm = 0.0;
    for 1..500 {
      forall i in 1..n with (ref Y) do Y[i] = 2 * X[i] + X[i-1] + X[i+1];
      norm = sqrt(dot(Y, Y));
      X = Y / norm;
    }
    return norm;
  }
}

// A nine-point blur in single precision, copied back.
record blur {
  const n: int;
  proc run() {
    const All = {0..n+1, 0..n+1}, Inner = {1..n, 1..n};
    var A = [(i, j) in All] ((i * j) % 9): real(32), B = A;
    for 1..50 {
      forall (i, j) in Inner with (ref B) do
        B[i, j] = (A[i-1, j-1] + A[i-1, j] + A[i-1, j+1] + A[i, j-1] + A[i, j+1]
                   + A[i+1, j-1] + A[i+1, j] + A[i+1, j+1]) * 0.125: real(32);
      A[Inner] = B[Inner];
    }
    return A[3, 3]: real;
  }
}

measure("blur", new blur(if timed then 8192 else 20));
measure("diffusion", new diffusion(400 / scale));
measure("automaton", new automaton((1 << 27) / scale**3));
measure("entropy", new entropy(16384 / scale));
measure("power", new power(65536 / scale**2));
