// The least and greatest of two reals pass a NaN on, and tell the two zeros apart.
use Math;

proc show(type t) {
  const Left = [1.0, 2.0, nan, 1.0, 0.0, -0.0, -inf]: t, Right = [2.0, 1.0, 1.0, nan, -0.0, 0.0, inf]: t;
  on here.gpus[0] {
    const A = Left, B = Right, Least = min(A, B), Most = max(A, B);
    writeln(Least);
    writeln(Most);
    writeln(min reduce A, " ", max reduce B[4..], " ", min reduce A[4..5], " ", max reduce A[4..5]);
  }
}

show(real);
show(real(32));
