#include "bench.cuh"

int main(int argc, char **argv) {
  long n = option(argc, argv, "--n=", 1 << 27);
  double *A = zeros<double>(n), *B = zeros<double>(n), *C = zeros<double>(n);
  each(n, [=] __device__(long i) { B[i] = noise(i), C[i] = noise(i + n); });
  auto clear = [&] { OK(cudaMemsetAsync(A, 0, n * 8, stream)); };
  auto check = [=] { return sum(n, [=] __device__(int i) { return A[i]; }); };

  measure(
      "plain", clear,
      [=](int trial) {
        double alpha = 1.0 + trial;
        each(n, [=] __device__(long i) { A[i] = B[i] + alpha * C[i]; });
      },
      check);
  measure(
      "tuned", clear,
      [=](int trial) {
        double alpha = 1.0 + trial;
        auto f =
            cuda::proclaim_copyable_arguments([=] __device__(double b, double c) -> double { return b + alpha * c; });
        OK(cub::DeviceTransform::Transform(cuda::std::make_tuple(B, C), A, n, f, stream));
      },
      check);
}
