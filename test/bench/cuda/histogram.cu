#include "bench.cuh"

__global__ void privatized(const double *X, long n, int *count, int bins) {
  extern __shared__ int mine[];
  for (int b = threadIdx.x; b < bins; b += 512)
    mine[b] = 0;
  __syncthreads();
#pragma unroll 4
  for (long i = blockIdx.x * 512L + threadIdx.x; i < n; i += gridDim.x * 512L)
    atomicAdd(mine + (int)(X[i] * bins), 1);
  __syncthreads();
  for (int b = threadIdx.x; b < bins; b += 512)
    atomicAdd(count + b, mine[b]);
}

int main(int argc, char **argv) {
  long n = option(argc, argv, "--n=", 1 << 27);
  int bins = option(argc, argv, "--bins=", 256), *count = zeros<int>(bins);
  double *X = zeros<double>(n);
  each(n, [=] __device__(long i) { X[i] = noise(i); });
  auto check = [=] { return sum(bins, [=] __device__(int b) { return (double)b * count[b]; }); };

  measure(
      "plain",
      [=](int) {
        OK(cudaMemsetAsync(count, 0, bins * 4, stream));
        each(n, [=] __device__(long i) { atomicAdd(count + (int)(X[i] * bins), 1); });
      },
      check);
  measure(
      "tuned",
      [=](int) {
        OK(cudaMemsetAsync(count, 0, bins * 4, stream));
        privatized<<<132 * 4, 512, bins * 4, stream>>>(X, n, count, bins);
      },
      check);
}
