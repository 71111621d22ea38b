// Each misuse of a GPU ends the program with its cause and its line.
use GPU;

config const mistake = "", huge = 2**50, threads = 2000;
var Host = [2, 1];

select mistake {
  when "index" do on here.gpus[300] do writeln("unreachable");
  when "memory" do on here.gpus[0] { var A: [1..huge] int(8); }
  when "scan" do gpuScan(Host);
  when "attributes" do writeln(deviceAttributes(here).warpSize);
  when "shared" do foreach i in 0..1 do Host[i] = createSharedArray(int, 2)[i];
  when "block" do on here.gpus[0] {
    var A: [1..9] int;
    @gpu.blockSize(threads) foreach a in A do a = 1;
  }
}
