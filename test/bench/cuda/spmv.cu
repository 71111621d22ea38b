#include "bench.cuh"

int main(int argc, char **argv) {
  long n = option(argc, argv, "--n=", 1 << 20);
  long *length = zeros<long>(n), *end = zeros<long>(n);
  each(n, [=] __device__(long i) { length[i] = 1 + (long)(noise(i) * noise(i) * 256); });
  size_t bytes = 1 << 22;
  OK(cub::DeviceScan::InclusiveSum(zeros<char>(bytes), bytes, length, end, n, stream));
  long entries = fetch(end + n - 1);
  double *value = zeros<double>(entries), *X = zeros<double>(n), *Y = zeros<double>(n);
  int *column = zeros<int>(entries);
  each(entries, [=] __device__(long k) { value[k] = noise(k); });
  each(n, [=] __device__(long i) {
    X[i] = noise(i + n);
    for (long j = 0; j < length[i]; j++)
      column[end[i] - length[i] + j] = (i + 3 * j) % n;
  });
  auto clear = [&] { OK(cudaMemsetAsync(Y, 0, n * 8, stream)); };
  auto check = [=] { return sum(n, [=] __device__(int i) { return Y[i]; }); };

  measure(
      "plain", clear,
      [=](int) {
        each(n, [=] __device__(long i) {
          double s = 0;
          for (long k = end[i] - length[i]; k < end[i]; k++)
            s += value[k] * X[column[k]];
          Y[i] = s;
        });
      },
      check);
  // Sixteen lanes share a row.
  measure(
      "tuned", clear,
      [=](int) {
        each(n * 16, [=] __device__(long thread) {
          long i = thread / 16;
          double s = 0;
#pragma unroll 4
          for (long k = end[i] - length[i] + thread % 16; k < end[i]; k += 16)
            s += value[k] * X[column[k]];
          for (int d = 8; d; d /= 2)
            s += __shfl_down_sync(0xffffu << (thread & 16), s, d, 16);
          if (thread % 16 == 0)
            Y[i] = s;
        });
      },
      check);
}
