#include <stdint.h>

#define DIMENSIONS 3
#define TWICE(x) (2 * (x))

enum { NORTH = 4 };

typedef int16_t small_t;
typedef struct {
  float x, y;
} point;
typedef double triple[3];
struct segment {
  point from, to;
  int64_t id;
};

extern int32_t calls;

static inline point midpoint(point a, point b) { return (point){(a.x + b.x) / 2, (a.y + b.y) / 2}; }

struct segment reversed(struct segment s);
void divide(int64_t a, int64_t b, int64_t *quotient, int64_t *remainder);
void translate(point *p, float by);
double total(const double *values, int count);
small_t negate(small_t x);
double last(triple t);
float measure(void);
int64_t call_back(int64_t x);
