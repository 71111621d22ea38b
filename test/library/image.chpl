// Pixels, and the bytes of a BMP file.

use Image, IO;

var pixels: [1..2, 1..1] int;
pixels[1, 1] = 0xff0000;
pixels[2, 1] = 0x010203;
const f = openMemFile();
writeImage(f.writer(), imageType.bmp, pixels);
for value in f.reader().readAll() do writef("%02xu", value);
writeln();
writeln(readImage(f.reader(), imageType.bmp)[.., 0]);
writeln(pixelToColor(pixels)[2, 1], colorToPixel(pixelToColor(pixels)).equals(pixels));
writeln(scale(pixels, 2)[2..3, ..]);

const heat = [(i, j) in {0..0, 0..2}] 10.0 * j;
writeln(interpolateColor(heat, 0x000000, 0x0000fe), " ", downSample(heat, 0, 4));
try { writeImage("x.png", imageType.png, pixels); } catch e { writeln(e.message()); }
