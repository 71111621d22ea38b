#include "bench.cuh"

__device__ inline double laplace(const double *P, int c, int w) {
  return 4 * P[c] - P[c - w] - P[c + w] - P[c - 1] - P[c + 1];
}

// Adds f(c) over the cells to *out, in one kernel.
template <class F> __global__ void accumulate(int cells, double *out, F f) {
  double s = 0;
#pragma unroll 4
  for (int c = blockIdx.x * 256 + threadIdx.x; c < cells; c += gridDim.x * 256)
    s += f(c);
  s = cub::BlockReduce<double, 256>().Sum(s);
  if (threadIdx.x == 0)
    atomicAdd(out, s);
}

int main(int argc, char **argv) {
  int n = option(argc, argv, "--n=", 4096), steps = option(argc, argv, "--steps=", 50), w = n + 2, cells = w * w;
  double *X = zeros<double>(cells), *R = zeros<double>(cells), *P = zeros<double>(cells), *Q = zeros<double>(cells);
  double *rr = zeros<double>(2 * steps + 1), *pq = rr + steps + 1;
  auto reset = [=] {
    square(n, [=] __device__(int i, int j) {
      int c = (i + 1) * w + j + 1;
      X[c] = 0, P[c] = R[c] = noise((i + 1L) * n + j + 1);
    });
  };
  auto check = [=] { return sum(cells, [=] __device__(int c) { return X[c]; }); };

  measure(
      "plain", reset,
      [=](int) {
        double old = sum(cells, [=] __device__(int c) { return R[c] * R[c]; });
        for (int step = 0; step < steps; step++) {
          square(n, [=] __device__(int i, int j) {
            int c = (i + 1) * w + j + 1;
            Q[c] = laplace(P, c, w);
          });
          double alpha = old / sum(cells, [=] __device__(int c) { return P[c] * Q[c]; });
          each(cells, [=] __device__(long c) { X[c] += alpha * P[c]; });
          each(cells, [=] __device__(long c) { R[c] -= alpha * Q[c]; });
          double next = sum(cells, [=] __device__(int c) { return R[c] * R[c]; }), beta = next / old;
          each(cells, [=] __device__(long c) { P[c] = R[c] + beta * P[c]; });
          old = next;
        }
      },
      check);

  // Three fused kernels a step, the scalars on the device, and the whole solve in one graph.
  int blocks = std::min((cells + 255) / 256, 132 * 8);
  auto solve = record([=] {
    OK(cudaMemsetAsync(rr, 0, (2 * steps + 1) * 8, stream));
    accumulate<<<blocks, 256, 0, stream>>>(cells, rr, [=] __device__(int c) { return R[c] * R[c]; });
    for (int s = 0; s < steps; s++) {
      accumulate<<<blocks, 256, 0, stream>>>(n * n, pq + s, [=] __device__(int k) {
        int c = (k / n + 1) * w + k % n + 1;
        double p = P[c], q = laplace(P, c, w);
        Q[c] = q;
        return p * q;
      });
      accumulate<<<blocks, 256, 0, stream>>>(cells, rr + s + 1, [=] __device__(int c) {
        double r = R[c] -= __ldg(rr + s) / __ldg(pq + s) * __ldg(Q + c);
        return r * r;
      });
      each(cells, [=] __device__(long c) {
        double p = P[c], r = R[c];
        X[c] += rr[s] / pq[s] * p;
        P[c] = r + rr[s + 1] / rr[s] * p;
      });
    }
  });
  measure("tuned", reset, [=](int) { OK(cudaGraphLaunch(solve, stream)); }, check);
}
