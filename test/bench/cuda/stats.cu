#include "bench.cuh"

struct Moments {
  double third, fourth, lo, hi;
};
struct Merge {
  __device__ Moments operator()(Moments a, Moments b) const {
    return {a.third + b.third, a.fourth + b.fourth, fmin(a.lo, b.lo), fmax(a.hi, b.hi)};
  }
};

int main(int argc, char **argv) {
  long n = option(argc, argv, "--n=", 1 << 27);
  double *X = zeros<double>(n), *D = zeros<double>(n), *Z = zeros<double>(n), check = 0;
  each(n, [=] __device__(long i) { X[i] = noise(i); });

  measure(
      "plain",
      [&](int) {
        double mean = sum(n, [=] __device__(int i) { return X[i]; }) / n;
        each(n, [=] __device__(long i) { D[i] = X[i] - mean; });
        double sigma = sqrt(sum(n, [=] __device__(int i) { return D[i] * D[i]; }) / n);
        each(n, [=] __device__(long i) { Z[i] = D[i] / sigma; });
        double skew = sum(n, [=] __device__(int i) { return Z[i] * Z[i] * Z[i]; }) / n;
        double kurtosis = sum(n, [=] __device__(int i) { return Z[i] * Z[i] * Z[i] * Z[i]; }) / n;
        double lo = fold(n, 1e300, cuda::minimum<>(), [=] __device__(int i) { return Z[i]; });
        double hi = fold(n, -1e300, cuda::maximum<>(), [=] __device__(int i) { return Z[i]; });
        check += skew + kurtosis + hi - lo;
      },
      [&] { return check; });

  check = 0;
  measure(
      "tuned",
      [&](int) {
        double mean = sum(n, [=] __device__(int i) { return X[i]; }) / n;
        double sigma = sqrt(sum(n, [=] __device__(int i) { return (X[i] - mean) * (X[i] - mean); }) / n);
        Moments m = fold(n, Moments{0, 0, 1e300, -1e300}, Merge(), [=] __device__(int i) {
          double z = (X[i] - mean) / sigma;
          return Moments{z * z * z, z * z * z * z, z, z};
        });
        check += m.third / n + m.fourth / n + m.hi - m.lo;
      },
      [&] { return check; });
}
