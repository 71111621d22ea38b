// Draws the Mandelbrot set with complex numbers on the GPU, and writes it to a grey-scale picture.

use IO;

config const width = 600, height = 400, limit = 50, file = "mandelbrot.pgm";

// How many steps it takes to be sure that the orbit of `c` escapes, up to `limit`.
proc escapeTime(c: complex): int {
  var z = c;
  for step in 0..<limit {
    if abs(z) > 2 then return step;
    z = z * z + c;
  }
  return limit;
}

const Picture = {0..<height, 0..<width};
var Grey: [Picture] uint(8);

on here.gpus[0] {
  const pixel = 3.0 / width;
  const Time = [(row, column) in Picture] escapeTime((column * pixel - 2.1, (row - height / 2) * pixel): complex);
  // One copy brings the picture back.
  const Shade = (255 - 255 * Time / limit): uint(8);
  Grey = Shade;
  writef("%.1dr%% of the picture is black\n", 100.0 * (+ reduce (Time == limit)) / Picture.size);
}

var writer = openWriter(file);
writer.writef("P5 %i %i 255\n", width, height);
writer.writeBinary(Grey);
writer.close();
writeln("wrote ", file);
