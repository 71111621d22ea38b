// Two-dimensional arrays of pixels, each `0xRRGGBB`, as BMP files and as videos.

use IO, Subprocess;

type pixelType = int;

enum rgbColor { blue = 0, green = 1, red = 2 }

// Only `bmp` is supported.
enum imageType { bmp, png, jpg }

private inline proc component(pixel: pixelType, color: rgbColor): pixelType do return pixel >> 8 * color: int & 0xff;
private inline proc placed(value: pixelType, color: rgbColor): pixelType do return (value & 0xff) << 8 * color: int;

private proc checkOrder(format: 3*rgbColor) {
  if format(0) == format(1) || format(1) == format(2) || format(0) == format(2) then
    halt("format must be a permutation of (red, green, blue)");
}

proc colorToPixel(colors: [?d] 3*pixelType, format: 3*rgbColor = (rgbColor.red, rgbColor.green, rgbColor.blue)) {
  checkOrder(format);
  var pixels: [d] pixelType;
  forall (pixel, color) in zip(pixels, colors) do
    for param i in 0..2 do pixel |= placed(color(i), format(i));
  return pixels;
}

proc pixelToColor(pixels: [?d] pixelType, format: 3*rgbColor = (rgbColor.red, rgbColor.green, rgbColor.blue)) {
  checkOrder(format);
  var colors: [d] 3*pixelType;
  forall (color, pixel) in zip(colors, pixels) do
    for param i in 0..2 do color(i) = component(pixel, format(i));
  return colors;
}

private proc extremes(const ref values: []) do return (min reduce values, max reduce values);

// Where `value` lies between the ends, from 0 to 1.
private inline proc fraction(value, (low, high)): real do
  return if low == high then 0.0 else (value: real - low: real) / (high: real - low: real);

proc downSample(arr: [?d], newMin: int = 0, newMax: int = 0xFFFFFF) {
  const ends = extremes(arr);
  const sampled: [d] int = forall value in arr do (newMin + (newMax - newMin) * fraction(value, ends)): int;
  return sampled;
}

proc interpolateColor(arr: [?d], colorA: pixelType, colorB: pixelType, colorRange = extremes(arr)) {
  var pixels: [d] pixelType;
  forall (pixel, value) in zip(pixels, arr) {
    const t = fraction(value, colorRange);
    for color in (rgbColor.red, rgbColor.green, rgbColor.blue) do
      pixel |= placed((component(colorA, color) * (1 - t) + component(colorB, color) * t): int, color);
  }
  return pixels;
}

proc scale(arr: [?d], factor: int) where d.rank == 2 {
  const (rows, columns) = d.dims();
  var scaled: [rows.low..#rows.size * factor, columns.low..#columns.size * factor] arr.eltType;
  forall (i, j) in scaled.domain do
    scaled[i, j] = arr[rows.orderToIndex((i - rows.low) / factor), columns.orderToIndex((j - columns.low) / factor)];
  return scaled;
}

// Files

private param fileHeaderSize = 14, infoHeaderSize = 40, pixelsPerMetre = 2835;

// Rows are padded to whole words.
private proc rowSize(columns: int): int do return (3 * columns + 3) / 4 * 4;

private proc requireBmp(format: imageType): void throws {
  if format != imageType.bmp then
    throw new IllegalArgumentError("format", format: string + " is not supported; use bmp");
}

proc writeImage(image: string, format: imageType, pixels: [] pixelType): void throws {
  requireBmp(format);
  const writer = openWriter(image);
  writeImage(writer, format, pixels);
  writer.close();
}

proc writeImage(image: fileWriter(?), format: imageType, pixels: [?d] pixelType): void throws {
  if d.rank != 2 then compilerError("an image needs a two-dimensional array of pixels");
  requireBmp(format);
  const (rows, columns) = d.shape, start = fileHeaderSize + infoHeaderSize, size = rows * rowSize(columns);
  param onePlaneOf24Bits = 1 | 24 << 16;
  image.writeLiteral("BM");
  // A negative height puts the first row at the top.
  for word in (start + size, 0, start, infoHeaderSize, columns, -rows, onePlaneOf24Bits, 0, size,
               pixelsPerMetre, pixelsPerMetre, 0, 0) do
    image.writeBinary(word: int(32), endianness.little);
  var row: [0..<rowSize(columns)] uint(8);
  for i in d.dim(0) {
    for (j, at) in zip(d.dim(1), 0.. by 3) do
      for color in rgbColor do row[at + color: int] = component(pixels[i, j], color): uint(8);
    image.writeBinary(row);
  }
}

proc readImage(image: string, format: imageType) throws do return readImage(openReader(image), format);

proc readImage(image: fileReader(?), format: imageType) throws {
  requireBmp(format);
  image.readLiteral("BM", ignoreWhitespace=false);
  const header = image.withDeserializer(new binaryDeserializer(endianness.little));
  const (_, _, start, infoSize, columns, height, planesAndBits, compression) = header.read(8*int(32));
  if infoSize < infoHeaderSize || columns < 0 || planesAndBits >> 16 != 24 || compression != 0 then
    throw new BadFormatError("only an uncompressed BMP with 24 bits for each pixel is supported");
  image.advance(start - 34);
  const rows = abs(height: int), size = rowSize(columns), data = image.readBytes(rows * size);
  if data.size < rows * size then throw new UnexpectedEofError("within the pixels of a BMP");
  var pixels: [0..<rows, 0..<columns: int] pixelType;
  for (i, j) in pixels.domain do
    for color in rgbColor do
      pixels[i, j] |= placed(data[(if height < 0 then i else rows - 1 - i) * size + 3 * j + color: int], color);
  return pixels;
}

// An MP4 video, which `ffmpeg` encodes.
record mediaPipe {
  var _encoder: subprocess(true);

  proc init(image: string, imgType: imageType, framerate: int = 30, rateFactor: int = 1) throws {
    init this;
    requireBmp(imgType);
    _encoder = spawn(["ffmpeg", "-y", "-f", "image2pipe", "-r", framerate: string, "-c:v", "bmp", "-i", "-",
                      "-c:v", "libx264", "-crf", rateFactor: string, "-pix_fmt", "yuv420p", "file:" + image],
                     stdin=pipeStyle.pipe);
  }

  proc ref deinit() do try! finish();
  proc writeFrame(pixelData: [] pixelType): void throws do writeImage(_encoder.stdin, imageType.bmp, pixelData);
  proc ref finish(): void throws do _encoder.wait();
}
