// Time loops of stencils make a few passes over memory, and leave both arrays as serial loops on the host do.
use Tally, ChplConfig;

config const n = 130, steps = 15, large = 0;

proc agrees(const ref A, const ref B) {
  for (a, b) in zip(A, B) do if a != b then return false;
  return true;
}

// Runs `steps` turns of a kind on the GPU, and again on the host, where nothing is tiled.
proc compare(param kind: string, D, type t) {
  var U, V, K: [D] t;
  for (u, v, k, i) in zip(U, V, K, 1..) do (u, v, k) = ((i * i % 17): t, (i % 5): t, (i % 3): t);
  on here.gpus[0] {
    var A = U, B = V;
    const C = K;
    begins();
    run(kind, A, B, C);
    const launches = used().launches;
    on Locales[0] do run(kind, U, V, K);
    writeln(kind, ": ", launches, " launches, ", agrees(A, U) && agrees(B, V));
  }
}

inline proc wrap(x) do return (x: int % 1000): x.type;

proc run(param kind: string, ref U, ref V, const ref K) {
  const Inner = U.domain.expand(-2);
  if kind == "swap" {
    for 1..steps {
      forall (i, j) in Inner with (ref V) do V[i, j] = U[i-1, j] - 2 * U[i+1, j] + 3 * U[i, j-1] + U[i, j+1];
      U <=> V;
    }
  } else if kind == "corners, coefficients and a copy" {
    for 1..steps {
      forall (i, j) in Inner with (ref V) do
        V[i, j] = wrap(wrap(U[i-1, j+1] * K[i, j]) + U[i+1, j-1] + K[i+1, j] + j: V.eltType);
      U = V;
    }
  } else if kind == "a light sweep with corners and coefficients" {
    for 1..steps {
      forall (i, j) in Inner with (ref V) do V[i, j] = U[i-1, j+1] - U[i+1, j-1] * K[i, j] + U[i, j];
      U[Inner] = V[Inner];
    }
  } else if kind == "radius 2 and a copy of slices" {
    for 1..steps {
      forall (i, j) in Inner with (ref V) do V[i, j] = wrap(U[i-2, j] + U[i, j+2] + if i > j then U[i+1, j-2] else 1);
      U[Inner] = V[Inner];
    }
  } else if kind == "two sweeps of rank 1" {
    for 1..steps {
      foreach i in Inner with (ref V) do V[i] = wrap(U[i-1] + U[i] * 2);
      foreach i in Inner with (ref U) do U[i] = wrap(V[i+1] + V[i-1] + 1);
    }
  } else if kind == "rank 3" {
    for 1..steps {
      forall (i, j, k) in Inner with (ref V) do
        V[i, j, k] = wrap(U[i-1, j, k] + 2 * U[i+1, j+1, k] + 3 * U[i, j-1, k-1] + U[i, j, k+1]);
      V <=> U;
    }
  } else if kind == "rank 3 with coefficients" {
    for 1..steps {
      forall (i, j, k) in Inner with (ref V) do V[i, j, k] = wrap(U[i-1, j, k] + U[i, j, k+1] * K[i, j, k]);
      V <=> U;
    }
  } else if kind == "seven points" {
    for 1..steps {
      forall (i, j, k) in Inner with (ref V) do
        V[i, j, k] = U[i-1, j, k] - U[i+1, j, k] + 2 * U[i, j-1, k] + U[i, j+1, k] - U[i, j, k-1] + U[i, j, k+1];
      U[Inner] = V[Inner];
    }
  } else if kind == "a copy of other cells" {
    for 1..steps {
      forall i in Inner with (ref V) do V[i] = wrap(U[i-1] + U[i+1]);
      U[Inner.translate(1)] = V[Inner];
    }
  } else if kind == "the step's number" {
    for step in 1..steps {
      forall i in Inner with (ref V) do V[i] = wrap(U[i-1] + step);
      U <=> V;
    }
  } else if kind == "two levels" {
    for 1..steps {
      forall i in Inner with (ref V) do V[i] = wrap(U[i-1] + V[i]);
      U <=> V;
    }
  } else {
    withCoefficients(U, V, U, Inner);
  }
}

proc withCoefficients(ref U, ref V, const ref K, Inner) {
  for 1..steps {
    forall i in Inner with (ref V) do V[i] = wrap(U[i-1] + K[i+1]);
    U <=> V;
  }
}

// What counts as large depends on the device. The `cpu` device tiles only so much in one run.
const scale = if CHPL_GPU == "cpu" then 1 else 9, Box = {1..14 * scale, 0..47 * scale, 1..58 * scale};
const Plane = {1..scale * 150, 1..scale * 460};
if large == 1 {
  compare("swap", Plane, real);
  compare("a light sweep with corners and coefficients", Plane, int(32));
} else if large == 2 {
  compare("rank 3", Box, real);
  compare("seven points", Box, int(32));
} else {
  compare("swap", {0..n/2+12, -3..n/2}, real);
  compare("corners, coefficients and a copy", {1..25, 1..n}, int(32));
  compare("a light sweep with corners and coefficients", {1..n/2+13, 1..n/2}, int(32));
  compare("radius 2 and a copy of slices", {1..34, 1..n}, int);
  compare("two sweeps of rank 1", {1..4*n}, real(32));
  compare("rank 3 with coefficients", {1..7, 1..8, 1..9}, real);
  compare("a copy of other cells", {1..n}, int);
  compare("the step's number", {1..n}, int);
  compare("two levels", {1..n}, int);
  compare("aliased coefficients", {1..n}, int);
}
