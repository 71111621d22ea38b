#include "bench.cuh"

int main(int argc, char **argv) {
  long n = option(argc, argv, "--n=", 1 << 26);
  double *device = zeros<double>(n), *pageable = new double[n], *pinned;
  OK(cudaMallocHost(&pinned, n * 8));
  for (long i = 0; i < n; i++)
    pinned[i] = pageable[i] = noise(i);

  for (double *host : {pageable, pinned})
    measure(
        host == pinned ? "tuned" : "plain",
        [=](int) {
          OK(cudaMemcpyAsync(device, host, n * 8, cudaMemcpyHostToDevice, stream));
          each(n, [=] __device__(long i) { device[i] += 1; });
          OK(cudaMemcpyAsync(host, device, n * 8, cudaMemcpyDeviceToHost, stream));
        },
        [=] { return sum(n, [=] __device__(int i) { return device[i]; }); });
}
