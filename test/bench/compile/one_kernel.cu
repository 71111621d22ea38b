#include <cstdio>

__global__ void fill(double *a, long n) {
  long i = blockIdx.x * (long)blockDim.x + threadIdx.x;
  if (i < n)
    a[i] = 2.0 * i;
}

int main() {
  long n = 1000;
  double *a, last;
  cudaMalloc(&a, n * sizeof(double));
  fill<<<(n + 255) / 256, 256>>>(a, n);
  cudaMemcpy(&last, a + n - 1, sizeof(double), cudaMemcpyDeviceToHost);
  printf("%.1f\n", last);
}
