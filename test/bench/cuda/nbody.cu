#include "bench.cuh"

__device__ inline void attract(float4 me, float4 other, float3 &f) {
  float dx = other.x - me.x, dy = other.y - me.y, dz = other.z - me.z;
  float r2 = dx * dx + dy * dy + dz * dz + 0.01f, pull = other.w / (r2 * sqrtf(r2));
  f.x += pull * dx, f.y += pull * dy, f.z += pull * dz;
}

// The same IEEE arithmetic, with the bodies staged in shared memory.
__global__ void tiled(const float4 *bodies, float3 *force, int n) {
  __shared__ float4 tile[128];
  int i = blockIdx.x * 128 + threadIdx.x;
  float4 me = bodies[min(i, n - 1)];
  float3 f = {};
  for (int base = 0; base < n; base += 128) {
    tile[threadIdx.x] = base + threadIdx.x < n ? bodies[base + threadIdx.x] : float4{};
    __syncthreads();
#pragma unroll 16
    for (int k = 0; k < 128; k++)
      attract(me, tile[k], f);
    __syncthreads();
  }
  if (i < n)
    force[i] = f;
}

int main(int argc, char **argv) {
  int n = option(argc, argv, "--n=", 1 << 17);
  auto bodies = zeros<float4>(n);
  auto force = zeros<float3>(n);
  each(4 * n, [=] __device__(long i) { ((float *)bodies)[i] = noise(i); });
  auto clear = [&] { OK(cudaMemsetAsync(force, 0, n * 12, stream)); };
  auto check = [=] { return sum(3 * n, [=] __device__(int i) { return (double)fabsf(((float *)force)[i]); }); };

  measure(
      "plain", clear,
      [=](int) {
        each(n, [=] __device__(long i) {
          float4 me = bodies[i];
          float3 f = {};
          for (int k = 0; k < n; k++)
            attract(me, bodies[k], f);
          force[i] = f;
        });
      },
      check);
  measure("tuned", clear, [=](int) { tiled<<<(n + 127) / 128, 128, 0, stream>>>(bodies, force, n); }, check);
}
