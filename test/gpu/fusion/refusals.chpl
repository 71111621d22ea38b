// Loops that must stay as they are written.
use Tally;
config const n = 300;
class Source { var W: [0..n+1] real = 1; }

proc diffuse(source: borrowed Source?) {
  var U, V: [0..n+1] real = 1;
  for 1..20 {
    forall i in 1..n with (ref V) do V[i] = 0.5 * (U[i-1] + U[i+1]) + (if source != nil then source!.W[i] else 0.0);
    U <=> V;
  }
  return U[n / 2];
}

on here.gpus[0] {
  const source = new Source();
  writeln("an array that is absent: ", diffuse(nil), " ", diffuse(source));

  var M: [1..n, 1..n] int;
  begins();
  forall idx in {1..1, 1..n} with (ref M) do M[idx] += 1;
  forall idx in {1..n, 1..1} with (ref M) do M[idx] += 2;
  ends("a row and a column", M[1, 1]);
}
