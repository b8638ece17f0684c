/* The Mackey-Glass equation, with the past in a ring of the steps' own polynomials. */
#include "dormand_prince.h"

enum { DELAY = 10, KEPT = 4096 };

static struct {
    double start, rate;
    quartic curve;
} past[KEPT];
static unsigned count, cursor;

static inline double past_at(double t) {
    if (t <= 0) return 0.5;
    while (past[cursor % KEPT].start > t) cursor--;
    while (cursor + 1 < count && past[(cursor + 1) % KEPT].start <= t) cursor++;
    const unsigned at = cursor % KEPT;
    return value_at(&past[at].curve, (t - past[at].start) * past[at].rate);
}

static inline void rates(int n, double t, const double *restrict x, double *restrict k) {
    const double p = past_at(t - DELAY), p2 = p * p, p4 = p2 * p2;
    k[0] = 0.2 * p / (1 + p4 * p4 * p2) - 0.1 * x[0];
}

int main(int argc, char **argv) {
    const double stop = size_argument(argc, argv);
    double work[9] = {0.5};
    stepper s = new_stepper(1, 1e-8 * tightening(argc, argv), work);
    for (restart(&s, rates); s.t < stop; accept(&s)) {
        step(&s, rates, lesser(stop, s.t + DELAY));
        past[count % KEPT].start = s.t;
        past[count % KEPT].rate = 1 / (s.t1 - s.t);
        past[count++ % KEPT].curve = curve_of(&s, 0);
    }
    printf("%.17g %.17g\n", s.t, s.x[0]);
    return 0;
}
