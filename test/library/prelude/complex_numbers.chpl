// Arithmetic on complex and imaginary numbers, at both widths.

proc exercise(param width) {
  type part = real(width / 2);
  var z = (3, 4): complex(width), w = (1, -2): complex(width), x = 2: part, y = 2: imag(width / 2);
  writeln((z + w, z - w, z * w, z / w, -z, +z));
  writeln((z + x, x + z, z - x, x - z, z * x, x * z, z / x, x / (z - 3)));
  writeln((z + y, y - z, z * y, z / y));
  writeln((y + y, y - y, y * y, y / y, -y, x + y, y - x, x - y, x * y, y / x, x / y));
  writeln((z == w, z != w, z == z, y == y, y != y, y < y + y, y <= y, y > y, y >= y));
  z += w;
  z -= x;
  z *= y;
  z /= 2;
  y *= x;
  z.im = 0.5;
  writeln((z, y, z.re, w ** 2, w ** 3, (z * x).type == z.type, (y * y).type == part));
}

for param width in 64..128 by 64 do exercise(width);

var z = 1.5 + 2.5i, n = -2;
writeln((z: real, z: int, z: imag, z: complex(64), 2: complex, true: complex, 3.0i: complex));
writeln(((1.0 + 1.0i) ** n, abs((-4.0 + 0.0i) ** 0.5 - 2.0i) < 1e-12, (1e300 + 1e300i) / (1e300 + 1e300i)));
writeln([1.0i, 2.0i] * z, " ", max(complex(64)).re == max(real(32)));
