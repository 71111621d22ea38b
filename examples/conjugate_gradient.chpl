// Solves Poisson's equation on a square by conjugate gradients.
// `solve` names no GPU: it runs wherever it is called, so try --useGpu=false too.

config const n = 63, tolerance = 1e-8, useGpu = true;

const Grid = {0..n + 1, 0..n + 1}, Inside = Grid.expand(-1);

// Y = A X, for the five-point Laplacian A.
proc applyLaplacian(const ref X: [Grid] real, ref Y: [Grid] real) {
  forall (i, j) in Inside do Y[i, j] = 4 * X[i, j] - X[i - 1, j] - X[i + 1, j] - X[i, j - 1] - X[i, j + 1];
}

proc solve(const ref Load: [Grid] real) {
  var Residual, Direction = Load;
  var Solution, Product: [Grid] real;
  var error = + reduce Residual ** 2;

  while sqrt(error) > tolerance {
    applyLaplacian(Direction, Product);
    const step = error / (+ reduce (Direction * Product));
    Solution += step * Direction;
    Residual -= step * Product;

    const previous = error;
    error = + reduce Residual ** 2;
    Direction = Residual + (error / previous) * Direction;
  }
  return Solution;
}

on if useGpu then here.gpus[0] else here {
  var Load: [Grid] real;
  Load[Inside] = 1.0 / (n + 1) ** 2;
  const (peak, place) = maxloc reduce zip(solve(Load), Grid);
  writef("the membrane rises to %.6dr, at %?\n", peak, place);
}
