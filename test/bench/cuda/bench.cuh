// What the CUDA peers share. Each prints "plain SECONDS CHECK" and "tuned SECONDS CHECK".
#pragma once
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <cub/cub.cuh>
#include <cuda/std/functional>
#include <thrust/iterator/counting_iterator.h>

#define OK(call)                                                                                                       \
  if (auto status = (call))                                                                                            \
  fprintf(stderr, "%s:%d: error %d\n", __FILE__, __LINE__, (int)status), exit(1)

constexpr int TRIALS = 5;
static cudaStream_t stream = [] {
  cudaStream_t s;
  OK(cudaStreamCreate(&s));
  return s;
}();

inline long option(int argc, char **argv, const char *prefix, long fallback) {
  for (int i = 1; i < argc; i++)
    if (!strncmp(argv[i], prefix, strlen(prefix)))
      return atol(argv[i] + strlen(prefix));
  return fallback;
}

__host__ __device__ inline double noise(long i) {
  long h = i * 2654435761L % 1000003;
  return (h * h + i) % 1000003 / 1000003.0;
}

template <class T> T *zeros(long n) {
  T *p;
  OK(cudaMalloc(&p, n * sizeof(T)));
  OK(cudaMemsetAsync(p, 0, n * sizeof(T), stream));
  return p;
}

template <class T> T fetch(const T *p) {
  T value;
  OK(cudaMemcpyAsync(&value, p, sizeof(T), cudaMemcpyDeviceToHost, stream));
  OK(cudaStreamSynchronize(stream));
  return value;
}

template <class F> __global__ void each1(long n, F f) {
  long i = blockIdx.x * (long)blockDim.x + threadIdx.x;
  if (i < n)
    f(i);
}
template <class F> void each(long n, F f) { each1<<<(n + 255) / 256, 256, 0, stream>>>(n, f); }

template <class F> __global__ void each2(int n, F f) {
  int j = blockIdx.x * 32 + threadIdx.x, i = blockIdx.y * 8 + threadIdx.y;
  if (i < n && j < n)
    f(i, j);
}
template <class F> void square(int n, F f) {
  each2<<<dim3((n + 31) / 32, (n + 7) / 8), dim3(32, 8), 0, stream>>>(n, f);
}

// Folds f(0..<n) into *out with CUB; nothing waits.
template <class T, class Op, class F> void foldInto(T *out, long n, T unit, Op op, F f) {
  static void *scratch = zeros<char>(1 << 22);
  size_t bytes = 1 << 22;
  OK(cub::DeviceReduce::TransformReduce(scratch, bytes, thrust::counting_iterator<int>(0), out, (int)n, op,
                                        cuda::proclaim_return_type<T>(f), unit, stream));
}
template <class T, class Op, class F> T fold(long n, T unit, Op op, F f) {
  static T *out = zeros<T>(1);
  foldInto(out, n, unit, op, f);
  return fetch(out);
}
template <class F> double sum(long n, F f) { return fold(n, 0.0, cuda::std::plus<>(), f); }

template <class F> cudaGraphExec_t record(F launches) {
  cudaGraph_t graph;
  cudaGraphExec_t exec;
  OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeRelaxed));
  launches();
  OK(cudaStreamEndCapture(stream, &graph));
  OK(cudaGraphInstantiate(&exec, graph));
  return exec;
}

// The best wall time of the trials after trial 0, which warms up; `reset` is not timed.
template <class Reset, class Run, class Check> void measure(const char *name, Reset reset, Run run, Check check) {
  double best = 1e300;
  for (int trial = 0; trial <= TRIALS; trial++) {
    reset();
    OK(cudaStreamSynchronize(stream));
    auto began = std::chrono::steady_clock::now();
    run(trial);
    OK(cudaStreamSynchronize(stream));
    std::chrono::duration<double> seconds = std::chrono::steady_clock::now() - began;
    OK(cudaGetLastError());
    if (trial)
      best = std::min(best, seconds.count());
  }
  printf("%s %.6e %.9e\n", name, best, (double)check());
}
template <class Run, class Check> void measure(const char *name, Run run, Check check) {
  measure(name, [] {}, run, check);
}
