// Whole-array statements on an image of bytes: a map, and a count.
use Bench;

config const n = 1 << 15;

on target() {
  const Image = [(i, j) in {1..n, 1..n}] (noise(i * n + j) * 256): uint(8);
  var Darker: [Image.domain] uint(8);
  var t: timer, bright = 0;
  for trial in 0..trials {
    t.start();
    bright += + reduce (Image > 100);
    t.see(bright);
    Darker = Image / 2 + trial: uint(8);
    t.stop(trial);
    t.see(Darker[n, n]);
  }
  t.report(bright + (+ reduce [pixel in Darker] pixel: int));
}
