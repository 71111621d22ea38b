// Records, tuples and procedures work in kernels. A ring of equal bodies turns about its centre.

use Math;

config const n = 64, steps = 100, dt = 0.001;

record body {
  var position, velocity: 2*real;
}

proc lengthSquared(v: 2*real) do return v(0) ** 2 + v(1) ** 2;

// Softened, so that a body's pull on itself is zero rather than undefined.
proc pull(toward: 2*real) {
  const r2 = lengthSquared(toward) + 0.01;
  return toward / (n * r2 * sqrt(r2));
}

proc bodyAt(angle: real) do return new body((cos(angle), sin(angle)), (-sin(angle), cos(angle)));

on here.gpus[0] {
  var Bodies = [i in 0..<n] bodyAt(2 * pi * i / n);

  for 1..steps {
    forall me in Bodies {
      var acceleration: 2*real;
      for other in Bodies do acceleration += pull(other.position - me.position);
      me.velocity += dt * acceleration;
    }
    forall me in Bodies do me.position += dt * me.velocity;
  }

  writef("first body at (%.6dr, %.6dr)\n", (...Bodies[0].position));
  writef("kinetic energy %.6dr\n", (+ reduce lengthSquared(Bodies.velocity)) / (2 * n));
}
