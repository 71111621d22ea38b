#include "bench.cuh"

int main(int argc, char **argv) {
  long n = option(argc, argv, "--n=", 1 << 27);
  long *A = zeros<long>(n), *S = zeros<long>(n);
  each(n, [=] __device__(long i) { A[i] = noise(i) * 100; });
  size_t bytes = 0;
  OK(cub::DeviceScan::InclusiveSum(nullptr, bytes, A, S, n, stream));
  void *scratch = zeros<char>(bytes);
  // CUB is both what anyone would call and the best there is.
  for (auto name : {"plain", "tuned"})
    measure(
        name, [&](int) { OK(cub::DeviceScan::InclusiveSum(scratch, bytes, A, S, n, stream)); },
        [&] { return fetch(S + n / 2) + fetch(S + n - 1); });
}
