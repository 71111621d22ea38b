// Printing from a kernel, and its clock.
use GPU, CTypes;

on here.gpus[0] {
  var Ticks: [0..1] uint;
  writeln("first");
  @assertOnGpu
  foreach i in 0..99 {
    if i == 42 {
      gpuWrite("from ".c_str(), "a ".c_str());
      gpuWriteln("kernel".c_str());
      gpuWriteln(i, " ", 1.5, " ", true);
      gpuWritef("no values, 100%%\n".c_str());
      gpuWritef("%d|%5ld|%-4u|%x|%.2f|%e|%s|%c\n".c_str(), -7: int(32), i, 3: uint(32), 255: uint(32), 2.345678,
                1500.0, "text".c_str(), 65: int(32));
      gpuPrintTimeDelta("elapsed: ".c_str(), 100, 350);
      Ticks[0] = gpuClock();
      Ticks[1] = gpuClock();
    }
  }
  writeln("last");
  writeln(Ticks[1] >= Ticks[0], " ", gpuClocksPerSec(0) > 0);
}
