#include <stdint.h>

// Chapel declares only some fields, in another order. `hidden` lies where alignment alone would leave a gap.
typedef struct {
  char tag;
  char hidden;
  int count;
  double secret;
  float weight;
} partial;
typedef union {
  float real;
  uint32_t bits;
  uint8_t first;
} word;
typedef struct {
  int kind;
  union {
    int64_t whole;
    double fraction;
  };
  unsigned flag : 1;
} variant;
typedef struct {
  double x, y, z;
} unseen;
typedef struct incomplete *handle;
typedef struct incomplete incomplete;
typedef short ticket;
typedef struct {
  float x;
  double y;
} pair;

static inline partial make_partial(void) { return (partial){'a', 5, 7, 0.25, 1.5f}; }
static inline double sum_partial(partial p) { return p.hidden + p.count + p.secret + p.weight; }
static inline int counts(const partial *p, int n) { return n ? p->count + counts(p + 1, n - 1) : 0; }
static inline variant make_variant(void) { return (variant){.kind = 1, .fraction = 1.0, .flag = 1}; }
static inline int flag_of(variant v) { return v.flag; }
static inline unseen make_unseen(double x) { return (unseen){x, 2 * x, 3 * x}; }
static inline double sum_unseen(unseen u) { return u.x + u.y + u.z; }
static inline handle open_handle(intptr_t n) { return (handle)n; }
static inline incomplete *open_pointer(intptr_t n) { return (incomplete *)n; }
static inline intptr_t number_of(handle h) { return (intptr_t)h; }
static inline ticket next_ticket(ticket t) { return t + 1; }
static inline double apply(double (*f)(pair, int *), int *calls) { return f((pair){1.5f, 4}, calls); }
