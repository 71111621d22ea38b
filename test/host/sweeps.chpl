// Time loops whose sweeps the host runs together agree with serial loops. Integers make every order of evaluation
// exact.
config const steps = 21;

proc start(i: int) do return i * 2654435761 % 1009;

inline proc cross(const ref U, i: int, j: int) do
  return (U[i, j] + 2 * U[i-1, j] + 3 * U[i+2, j] + 5 * U[i, j-2] + 7 * U[i+1, j+1]) & 0xffff;

// The arrays differ outside the sweep, and each keeps its own cells there.
proc swapped(rows: int, columns: int, steps: int) {
  const Grid = {-1..rows+2, -1..columns+2}, Inner = {1..rows, 1..columns};
  const Source = [(i, j) in Grid] start(i + j + 2) & 3;
  var U = [(i, j) in Grid] start(i * columns + j + 9999), V = [(i, j) in Grid] start(i + 7 * j + 99);
  var X = U, Y = V;
  for 1..steps {
    forall (i, j) in Inner with (ref V) do V[i, j] = cross(U, i, j) + Source[i, j];
    U <=> V;
  }
  for 1..steps {
    for (i, j) in Inner do Y[i, j] = cross(X, i, j) + Source[i, j];
    X <=> Y;
  }
  return U.equals(X) && V.equals(Y);
}

proc thereAndBack(n: int) {
  var U = [i in 0..n+1] start(i), V = [i in 0..n+1] start(3 * i);
  var X = U, Y = V;
  for 1..steps {
    forall i in 1..n with (ref V) do V[i] = (U[i-1] + 3 * U[i+1]) & 0xffff;
    forall i in 1..n with (ref U) do U[i] = (5 * V[i-1] + V[i] + V[i+1]) & 0xffff;
  }
  for 1..steps {
    for i in 1..n do Y[i] = (X[i-1] + 3 * X[i+1]) & 0xffff;
    for i in 1..n do X[i] = (5 * Y[i-1] + Y[i] + Y[i+1]) & 0xffff;
  }
  return U.equals(X) && V.equals(Y);
}

proc solid(layers: int, side: int) {
  const Grid = {0..layers+1, 0..side+1, 0..side+1}, Inner = Grid.expand(-1);
  var U = [(i, j, k) in Grid] start(i * 10007 + j * 101 + k), V: [Grid] int;
  var X = U, Y = V;
  for 1..steps {
    forall (i, j, k) in Inner with (ref V) do V[i, j, k] = (U[i-1, j-1, k-1] + 3 * U[i+1, j+1, k+1]) & 0xffff;
    U <=> V;
  }
  for 1..steps {
    for (i, j, k) in Inner do Y[i, j, k] = (X[i-1, j-1, k-1] + 3 * X[i+1, j+1, k+1]) & 0xffff;
    X <=> Y;
  }
  return U.equals(X) && V.equals(Y);
}

// The steps look at the arrays, or change them, between sweeps.
proc watched(n: int, param how: string) {
  var U = [i in 0..n+1] start(i), V: [0..n+1] int;
  var X = U, Y = V;
  for 1..steps {
    const middle = if how == "read" then U[n / 2] else 0;
    if how == "write" then U[n / 3] = 1;
    if how == "foreach" then foreach i in 1..n with (ref V) do V[i] = (U[i-1] + U[i+1] + middle) & 0xffff;
    else forall i in 1..n with (ref V) do V[i] = (U[i-1] + U[i+1] + middle) & 0xffff;
    U <=> V;
  }
  for 1..steps {
    const middle = if how == "read" then X[n / 2] else 0;
    if how == "write" then X[n / 3] = 1;
    for i in 1..n do Y[i] = (X[i-1] + X[i+1] + middle) & 0xffff;
    X <=> Y;
  }
  return U.equals(X) && V.equals(Y);
}

for count in [0, 1, 2, 3, steps] do writeln(count, " steps: ", swapped(601, 403, count));
writeln("long rows: ", swapped(50, 5000, steps));
writeln("two sweeps: ", thereAndBack(250_001));
writeln("rank 3: ", solid(90, 50));
writeln("watched: ", watched(250_001, "read"), " ", watched(250_001, "write"), " ", watched(250_001, "foreach"));

var agreed: atomic int;
coforall task in 1..2 with (ref agreed) do agreed.add(thereAndBack(250_000 + task));
writeln("in tasks: ", agreed.read());
