// The workloads of ../chapel as plain C with OpenMP: one loop for each statement, and no allocation while timed.
// usage: workloads NAME --n=N [--steps=N] [--bins=N] [--trials=N]; prints "c SECONDS CHECK".
#include <math.h>
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PRAGMA(text) _Pragma(#text)
#define EACH(i, from, below) PRAGMA(omp parallel for) for (long i = (from); i < (below); i++)
#define FOLD(clause, i, below) PRAGMA(omp parallel for simd reduction clause) for (long i = 0; i < (below); i++)
#define NEW(type, count) ((type *)calloc(count, sizeof(type)))
#define TRIALS for (trial = 0; trial <= trials; trial++)

static long n, steps = 50, bins = 256, trials = 5, trial;
static double began, best = INFINITY;

static void start(void) { began = omp_get_wtime(); }

// Trial 0 warms up.
static void stop(void) { best = trial ? fmin(best, omp_get_wtime() - began) : best; }

static double noise(long i) {
  long h = i * 2654435761L % 1000003;
  return (h * h + i) % 1000003 / 1000003.0;
}

static double *noises(long count, long first) {
  double *a = NEW(double, count);
  EACH(i, 0, count) a[i] = noise(first + i);
  return a;
}

static float *float_noises(long count, long first) {
  float *a = NEW(float, count);
  EACH(i, 0, count) a[i] = noise(first + i);
  return a;
}

static double sum(const double *a, long count) {
  double total = 0;
  FOLD((+ : total), i, count) total += a[i];
  return total;
}

static double inner(const double *a, const double *b, long count) {
  double total = 0;
  FOLD((+ : total), i, count) total += a[i] * b[i];
  return total;
}

static double weighted_by_row(const float *a) {
  double total = 0;
  FOLD((+ : total), at, n * n) total += (double)a[at] * (at / n % 7);
  return total;
}

static double triad(void) {
  double *a = NEW(double, n), *b = noises(n, 0), *c = noises(n, n);
  TRIALS {
    double alpha = 1.0 + trial;
    start();
    EACH(i, 0, n) a[i] = b[i] + alpha * c[i];
    stop();
  }
  return sum(a, n);
}

static double dot(void) {
  double *a = noises(n, 0), *b = noises(n, n), total = 0;
  TRIALS {
    start();
    total += inner(a, b, n);
    stop();
  }
  return total;
}

static double prefix(void) {
  long *a = NEW(long, n), *s = NEW(long, n), shares = omp_get_max_threads(), *totals = NEW(long, shares);
  EACH(i, 0, n) a[i] = noise(i) * 100;
  TRIALS {
    start();
    EACH(share, 0, shares) {
      long total = 0;
      for (long i = n * share / shares, end = n * (share + 1) / shares; i < end; i++)
        total += a[i];
      totals[share] = total;
    }
    EACH(share, 0, shares) {
      long total = 0;
      for (long earlier = 0; earlier < share; earlier++)
        total += totals[earlier];
      for (long i = n * share / shares, end = n * (share + 1) / shares; i < end; i++)
        s[i] = total += a[i];
    }
    stop();
  }
  return s[n / 2] + s[n - 1];
}

static double stats(void) {
  double *x = noises(n, 0), *d = NEW(double, n), *z = NEW(double, n), check = 0;
  TRIALS {
    start();
    double mean = sum(x, n) / n, skew = 0, kurtosis = 0, lo = INFINITY, hi = -INFINITY;
    EACH(i, 0, n) d[i] = x[i] - mean;
    double sigma = sqrt(inner(d, d, n) / n);
    EACH(i, 0, n) z[i] = d[i] / sigma;
    FOLD((+ : skew), i, n) skew += z[i] * z[i] * z[i];
    FOLD((+ : kurtosis), i, n) kurtosis += z[i] * z[i] * z[i] * z[i];
    FOLD((min : lo), i, n) lo = fmin(lo, z[i]);
    FOLD((max : hi), i, n) hi = fmax(hi, z[i]);
    check += skew / n + kurtosis / n + hi - lo;
    stop();
  }
  return check;
}

static void fill_inside(double *a) {
  EACH(i, 1, n + 1) {
    for (long j = 1; j <= n; j++)
      a[i * (n + 2) + j] = noise(i * n + j);
  }
}

static double cg(void) {
  long side = n + 2, all = side * side;
  double *x = NEW(double, all), *r = NEW(double, all), *p = NEW(double, all), *q = NEW(double, all);
  TRIALS {
    fill_inside(r);
    EACH(i, 0, all) x[i] = 0, p[i] = r[i];
    start();
    double rr = inner(r, r, all);
    for (long step = 0; step < steps; step++) {
      EACH(i, 1, n + 1) {
        for (long at = i * side + 1; at <= i * side + n; at++)
          q[at] = 4 * p[at] - p[at - side] - p[at + side] - p[at - 1] - p[at + 1];
      }
      double alpha = rr / inner(p, q, all);
      EACH(i, 0, all) x[i] += alpha * p[i];
      EACH(i, 0, all) r[i] -= alpha * q[i];
      double next = inner(r, r, all), beta = next / rr;
      EACH(i, 0, all) p[i] = r[i] + beta * p[i];
      rr = next;
    }
    stop();
  }
  return sum(x, all);
}

static double heat(void) {
  long side = n + 2;
  double *u = NEW(double, side *side), *v = NEW(double, side *side);
  TRIALS {
    fill_inside(u);
    start();
    for (long step = 0; step < steps; step++) {
      EACH(i, 1, n + 1) {
        for (long at = i * side + 1; at <= i * side + n; at++)
          v[at] = 0.2 * (u[at] + u[at - side] + u[at + side] + u[at - 1] + u[at + 1]);
      }
      double *old = u;
      u = v, v = old;
    }
    stop();
  }
  return sum(u, side * side);
}

static double nbody(void) {
  float *bodies = float_noises(4 * n, 0), *force = NEW(float, 3 * n);
  TRIALS {
    start();
    EACH(i, 0, n) {
      float fx = 0, fy = 0, fz = 0, *me = bodies + 4 * i;
      for (float *other = bodies; other < bodies + 4 * n; other += 4) {
        float dx = other[0] - me[0], dy = other[1] - me[1], dz = other[2] - me[2];
        float r2 = dx * dx + dy * dy + dz * dz + 0.01f, pull = other[3] / (r2 * sqrtf(r2));
        fx += pull * dx, fy += pull * dy, fz += pull * dz;
      }
      force[3 * i] = fx, force[3 * i + 1] = fy, force[3 * i + 2] = fz;
    }
    stop();
  }
  double total = 0;
  FOLD((+ : total), i, 3 * n) total += fabsf(force[i]);
  return total;
}

static double histogram(void) {
  double *x = noises(n, 0), total = 0;
  int *count = NEW(int, bins);
  TRIALS {
    start();
    memset(count, 0, bins * sizeof(int));
#pragma omp parallel for reduction(+ : count[ : bins])
    for (long i = 0; i < n; i++)
      count[(long)(x[i] * bins)]++;
    stop();
  }
  FOLD((+ : total), b, bins) total += b * count[b];
  return total;
}

static double transpose(void) {
  float *a = float_noises(n * n, 0), *b = NEW(float, n *n);
  TRIALS {
    start();
    EACH(i, 0, n) {
      for (long j = 0; j < n; j++)
        b[i * n + j] = a[j * n + i];
    }
    stop();
  }
  return weighted_by_row(b);
}

static double matmul(void) {
  float *a = float_noises(n * n, 0), *b = float_noises(n * n, n * n), *c = NEW(float, n *n);
  TRIALS {
    start();
    EACH(i, 0, n) {
      for (long j = 0; j < n; j++) {
        float total = 0;
        for (long k = 0; k < n; k++)
          total += a[i * n + k] * b[k * n + j];
        c[i * n + j] = total;
      }
    }
    stop();
  }
  return weighted_by_row(c);
}

static double spmv(void) {
  long *starts = NEW(long, n + 1);
  for (long i = 0; i < n; i++)
    starts[i + 1] = starts[i] + 1 + (long)(noise(i) * noise(i) * 256);
  double *value = noises(starts[n], 0), *x = noises(n, n), *y = NEW(double, n);
  int *column = NEW(int, starts[n]);
  EACH(i, 0, n) {
    for (long k = starts[i]; k < starts[i + 1]; k++)
      column[k] = (i + 3 * (k - starts[i])) % n;
  }
  TRIALS {
    start();
    EACH(i, 0, n) {
      double total = 0;
      for (long k = starts[i]; k < starts[i + 1]; k++)
        total += value[k] * x[column[k]];
      y[i] = total;
    }
    stop();
  }
  return sum(y, n);
}

static double transfer(void) {
  double *host = noises(n, 0), *device = NEW(double, n);
  TRIALS {
    start();
    EACH(i, 0, n) device[i] = host[i];
    EACH(i, 0, n) device[i] += 1;
    EACH(i, 0, n) host[i] = device[i];
    stop();
  }
  return sum(device, n);
}

// The peers of everyday.chpl's parallel cases.

static double small_forall(void) {
  double *a = NEW(double, 100);
  TRIALS {
    start();
    for (long turn = 0; turn < n; turn++)
      EACH(i, 0, 100) a[i] += i;
    stop();
  }
  return sum(a, 100);
}

static double tasks(void) {
  long done = 0;
  TRIALS {
    start();
#pragma omp parallel
#pragma omp single
    for (long i = 0; i < n; i++) {
#pragma omp task
#pragma omp atomic
      done++;
    }
    stop();
  }
  return done;
}

int main(int argc, char **argv) {
  for (int i = 2; i < argc; i++) {
    sscanf(argv[i], "--n=%ld", &n), sscanf(argv[i], "--steps=%ld", &steps);
    sscanf(argv[i], "--bins=%ld", &bins), sscanf(argv[i], "--trials=%ld", &trials);
  }
#define CASE(name)                                                                                                     \
  if (argc > 1 && !strcmp(argv[1], #name)) {                                                                           \
    double check = name();                                                                                             \
    return printf("c %.6e %.9e\n", best, check) < 0;                                                                   \
  }
  CASE(triad) CASE(dot) CASE(prefix) CASE(stats) CASE(cg) CASE(heat) CASE(nbody) CASE(histogram);
  CASE(transpose) CASE(matmul) CASE(spmv) CASE(transfer) CASE(small_forall) CASE(tasks);
  return fputs("no such workload\n", stderr), 1;
}
