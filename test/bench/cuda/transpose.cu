#include "bench.cuh"

__global__ void tiled(const float *__restrict__ A, float *__restrict__ B, long n) {
  __shared__ float tile[64][65];
  long x = blockIdx.x * 64, y = blockIdx.y * 64;
#pragma unroll
  for (int k = 0; k < 64; k += 8)
    if (int r = k + threadIdx.y; y + r < n && x + threadIdx.x < n)
      tile[r][threadIdx.x] = A[(y + r) * n + x + threadIdx.x];
  __syncthreads();
#pragma unroll
  for (int k = 0; k < 64; k += 8)
    if (int r = k + threadIdx.y; x + r < n && y + threadIdx.x < n)
      B[(x + r) * n + y + threadIdx.x] = tile[threadIdx.x][r];
}

int main(int argc, char **argv) {
  long n = option(argc, argv, "--n=", 16384);
  float *A = zeros<float>(n * n), *B = zeros<float>(n * n);
  each(n * n, [=] __device__(long c) { A[c] = noise(c); });
  auto clear = [&] { OK(cudaMemsetAsync(B, 0, n * n * 4, stream)); };
  auto check = [=] { return sum(n * n, [=] __device__(int c) { return (double)B[c] * (c / n % 7); }); };

  measure(
      "plain", clear, [=](int) { square(n, [=] __device__(int i, int j) { B[i * n + j] = A[j * n + i]; }); }, check);
  measure(
      "tuned", clear, [=](int) { tiled<<<dim3((n + 63) / 64, (n + 63) / 64), dim3(64, 8), 0, stream>>>(A, B, n); },
      check);
}
