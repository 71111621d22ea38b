#include "bench.cuh"

__global__ void dotWide(const double2 *A, const double2 *B, long pairs, double *out) {
  double s = 0;
#pragma unroll 4
  for (long i = blockIdx.x * 512L + threadIdx.x; i < pairs; i += gridDim.x * 512L) {
    double2 a = A[i], b = B[i];
    s += a.x * b.x + a.y * b.y;
  }
  s = cub::BlockReduce<double, 512>().Sum(s);
  if (threadIdx.x == 0)
    atomicAdd(out, s);
}

int main(int argc, char **argv) {
  long n = option(argc, argv, "--n=", 1 << 27);
  double *A = zeros<double>(n + 1), *B = zeros<double>(n + 1), *out = zeros<double>(1), total = 0;
  each(n, [=] __device__(long i) { A[i] = noise(i), B[i] = noise(i + n); });
  measure("plain", [&](int) { total += sum(n, [=] __device__(int i) { return A[i] * B[i]; }); }, [&] { return total; });
  measure(
      "tuned",
      [&](int) {
        dotWide<<<132 * 4, 512, 0, stream>>>((double2 *)A, (double2 *)B, (n + 1) / 2, out);
        total = fetch(out);
      },
      [&] { return total; });
}
