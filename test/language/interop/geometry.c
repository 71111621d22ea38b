#include "geometry.h"

int64_t chapel_square(int64_t x);
point extent(struct segment s, point scale);

int32_t calls = 0;

struct segment reversed(struct segment s) {
  calls++;
  return (struct segment){s.to, s.from, -s.id};
}

void divide(int64_t a, int64_t b, int64_t *quotient, int64_t *remainder) {
  *quotient = a / b;
  *remainder = a % b;
}

void translate(point *p, float by) {
  p->x += by;
  p->y += by;
}

double total(const double *values, int count) {
  double sum = 0;
  for (int i = 0; i < count; i++)
    sum += values[i];
  return sum;
}

small_t negate(small_t x) { return (small_t)-x; }

double last(triple t) { return t[2]; }

float measure(void) {
  point p = extent((struct segment){{1, 2}, {4, 6}, 0}, (point){10, 1});
  return p.x + p.y;
}

int64_t call_back(int64_t x) { return chapel_square(x) + 1; }
