#include <cublas_v2.h>

#include "bench.cuh"

int main(int argc, char **argv) {
  int n = option(argc, argv, "--n=", 4096);
  float *A = zeros<float>(n * n), *B = zeros<float>(n * n), *C = zeros<float>(n * n), one = 1, zero = 0;
  each(n * n, [=] __device__(long c) { A[c] = noise(c), B[c] = noise(c + (long)n * n); });
  auto clear = [&] { OK(cudaMemsetAsync(C, 0, 4L * n * n, stream)); };
  auto check = [=] { return sum(n * n, [=] __device__(int c) { return (double)C[c] * (c / n % 7); }); };

  measure(
      "plain", clear,
      [=](int) {
        square(n, [=] __device__(int i, int j) {
          float s = 0;
          for (int k = 0; k < n; k++)
            s += A[i * n + k] * B[k * n + j];
          C[i * n + j] = s;
        });
      },
      check);

  cublasHandle_t blas;
  OK(cublasCreate(&blas));
  OK(cublasSetStream(blas, stream));
  measure(
      "tuned", clear,
      [&](int) { OK(cublasSgemm(blas, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, B, n, A, n, &zero, C, n)); }, check);
}
