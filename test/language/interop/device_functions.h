#define ANYWHERE __host__ __device__

typedef struct {
  float low, high;
} interval;

ANYWHERE static inline int64_t cube(int64_t x) { return x * x * x; }
ANYWHERE static inline interval widened(interval i, float by) {
  i.low -= by, i.high += by;
  return i;
}
__device__ static inline void halve(double *x) { *x /= 2; }
ANYWHERE static inline double row_sum(const double *row, int n) {
  double sum = 0;
  for (int i = 0; i < n; i++)
    sum += row[i];
  return sum;
}
#define TWICE(x) (2 * (x))
