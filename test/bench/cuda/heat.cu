#include "bench.cuh"

// Advances T steps in one pass over memory: a warp slides down a strip of columns and keeps
// the last rows of each time level in registers.
template <int T> __global__ void sweep(const double *__restrict__ U, double *__restrict__ V, int n, int rows) {
  constexpr int C = 2, USEFUL = 32 * C - 2 * T;
  int lane = threadIdx.x, left = 1 + (blockIdx.x * 4 + threadIdx.y) * USEFUL - T, j0 = left + lane * C;
  int top = 1 + blockIdx.y * rows, bottom = min(top + rows - 1, n);
  long w = n + 2;
  if (left + T > n)
    return;
  double above[T][C] = {}, middle[T][C] = {};
#pragma unroll 3
  for (int i = top - T; i <= bottom + T; i++) {
    double below[C];
    for (int c = 0; c < C; c++)
      below[c] = i >= 1 && i <= n && j0 + c >= 1 && j0 + c <= n ? U[i * w + j0 + c] : 0;
#pragma unroll
    for (int t = 0; t < T; t++) {
      double west = __shfl_up_sync(~0u, middle[t][C - 1], 1), east = __shfl_down_sync(~0u, middle[t][0], 1), next[C];
      int row = i - t - 1;
      for (int c = 0; c < C; c++) {
        double s = middle[t][c] + above[t][c] + below[c] + (c ? middle[t][c - 1] : west) +
                   (c < C - 1 ? middle[t][c + 1] : east);
        next[c] = row >= 1 && row <= n && j0 + c >= 1 && j0 + c <= n ? 0.2 * s : 0;
      }
      for (int c = 0; c < C; c++)
        above[t][c] = middle[t][c], middle[t][c] = below[c], below[c] = next[c];
    }
    for (int c = 0, j = j0; c < C; c++, j++)
      if (i - T >= top && j >= left + T && j < left + T + USEFUL && j <= n)
        V[(i - T) * w + j] = below[c];
  }
}

template <int T> void advance(double *&U, double *&V, int n) {
  int rows = n >= 2048 ? 128 : 4, strips = (n + 63 - 2 * T) / (64 - 2 * T);
  sweep<T><<<dim3((strips + 3) / 4, (n + rows - 1) / rows), dim3(32, 4), 0, stream>>>(U, V, n, rows);
  std::swap(U, V);
}

int main(int argc, char **argv) {
  int n = option(argc, argv, "--n=", 8192), steps = option(argc, argv, "--steps=", 50), w = n + 2;
  double *first = zeros<double>(w * w), *second = zeros<double>(w * w), *result;
  auto reset = [=] {
    square(n, [=] __device__(int i, int j) { first[(i + 1) * w + j + 1] = noise((i + 1L) * n + j + 1); });
  };
  auto check = [&] {
    double *U = result;
    return sum(w * w, [=] __device__(int c) { return U[c]; });
  };

  measure(
      "plain", reset,
      [&](int) {
        double *U = first, *V = second;
        for (int step = 0; step < steps; step++, std::swap(U, V))
          square(n, [=] __device__(int i, int j) {
            int c = (i + 1) * w + j + 1;
            V[c] = 0.2 * (U[c] + U[c - w] + U[c + w] + U[c - 1] + U[c + 1]);
          });
        result = U;
      },
      check);

  auto run = record([&] {
    double *U = first, *V = second;
    for (int i = 0; i < steps / 5; i++)
      advance<5>(U, V, n);
    for (int i = 0; i < steps % 5; i++)
      advance<1>(U, V, n);
    result = U;
  });
  measure("tuned", reset, [&](int) { OK(cudaGraphLaunch(run, stream)); }, check);
}
