/* Dormand and Prince's 5(4) pair with the textbook step control and dense output, at a tolerance
 * that is both relative and absolute. It is inlined into each program. */
#ifndef BENCH_DORMAND_PRINCE_H
#define BENCH_DORMAND_PRINCE_H

#include "common.h"

#include <string.h>

#define INLINE __attribute__((always_inline)) static inline
#define FOR_STATES for (int i = 0; i < s->n; i++)

typedef void rate_function(int n, double t, const double *restrict x, double *restrict k);

typedef struct {
    int n;
    double tolerance, size; /* of the next step */
    double t, t1;           /* the latest step goes from x at t to y at t1 */
    double *x, *y, *k[7];
} stepper;

/* `work` has room for 9n doubles, of which the first n are the states. */
INLINE stepper new_stepper(int n, double tolerance, double *work) {
    stepper s = {n, tolerance, 1e-3, .x = work, .y = work + n};
    for (size_t j = 0; j < 7; j++) s.k[j] = work + (j + 2) * (size_t)n;
    return s;
}

/* At the start, and after each event. */
INLINE void restart(stepper *s, rate_function *rates) { rates(s->n, s->t, s->x, s->k[0]); }

/* Returns the largest error, in tolerances. */
INLINE double attempt(stepper *s, rate_function *rates, double h) {
    const double *restrict x = s->x, t = s->t;
    double *restrict y = s->y, *a = s->k[0], *b = s->k[1], *c = s->k[2], *d = s->k[3], *e = s->k[4],
                     *f = s->k[5], *g = s->k[6];
    FOR_STATES y[i] = x[i] + h * 0.2 * a[i];
    rates(s->n, t + 0.2 * h, y, b);
    FOR_STATES y[i] = x[i] + h * (3.0 / 40 * a[i] + 9.0 / 40 * b[i]);
    rates(s->n, t + 0.3 * h, y, c);
    FOR_STATES y[i] = x[i] + h * (44.0 / 45 * a[i] - 56.0 / 15 * b[i] + 32.0 / 9 * c[i]);
    rates(s->n, t + 0.8 * h, y, d);
    FOR_STATES y[i] = x[i] + h * (19372.0 / 6561 * a[i] - 25360.0 / 2187 * b[i] +
                                  64448.0 / 6561 * c[i] - 212.0 / 729 * d[i]);
    rates(s->n, t + 8.0 / 9 * h, y, e);
    FOR_STATES y[i] = x[i] + h * (9017.0 / 3168 * a[i] - 355.0 / 33 * b[i] + 46732.0 / 5247 * c[i] +
                                  49.0 / 176 * d[i] - 5103.0 / 18656 * e[i]);
    rates(s->n, t + h, y, f);
    FOR_STATES y[i] = x[i] + h * (35.0 / 384 * a[i] + 500.0 / 1113 * c[i] + 125.0 / 192 * d[i] -
                                  2187.0 / 6784 * e[i] + 11.0 / 84 * f[i]);
    rates(s->n, t + h, y, g);
    double worst = 0;
    FOR_STATES {
        const double error = fabs(71.0 / 57600 * a[i] - 71.0 / 16695 * c[i] + 71.0 / 1920 * d[i] -
                                  17253.0 / 339200 * e[i] + 22.0 / 525 * f[i] - g[i] / 40) /
                             (1 + fabs(y[i]));
        worst = error > worst ? error : worst;
    }
    return h * worst / s->tolerance;
}

/* Finds a step that ends at `limit` or before. */
INLINE void step(stepper *s, rate_function *rates, double limit) {
    for (;;) {
        const bool is_cut = s->size >= limit - s->t;
        const double h = is_cut ? limit - s->t : s->size, error = attempt(s, rates, h);
        s->t1 = is_cut ? limit : s->t + h;
        if (is_cut && error < 0.5) return;
        s->size = h * lesser(5, fmax(0.2, 0.9 * pow(error + 1e-10, -0.2)));
        if (error <= 1) return;
    }
}

/* Moves to the end of that step. */
INLINE void accept(stepper *s) {
    s->t = s->t1;
    FOR_STATES s->x[i] = s->y[i];
    FOR_STATES s->k[0][i] = s->k[6][i];
}

INLINE void run_until(stepper *s, rate_function *rates, double end) {
    for (; s->t < end; accept(s)) step(s, rates, end);
}

/* One state within a step, as a polynomial in the fraction of it that has passed. */
typedef struct {
    double c[5];
} quartic;

INLINE double bump_of(const stepper *s, int i) {
    return -12715105075.0 / 11282082432 * s->k[0][i] + 87487479700.0 / 32700410799 * s->k[2][i] -
           10690763975.0 / 1880347072 * s->k[3][i] + 701980252875.0 / 199316789632 * s->k[4][i] -
           1453857185.0 / 822651844 * s->k[5][i] + 69997945.0 / 29380423 * s->k[6][i];
}

INLINE quartic curve_of(const stepper *s, int i) {
    const double h = s->t1 - s->t, rise = s->y[i] - s->x[i], bump = h * bump_of(s, i);
    const double early = h * s->k[0][i] - rise, late = h * s->k[6][i] - rise;
    return (quartic){
        {s->x[i], h * s->k[0][i], bump - 2 * early - late, early + late - 2 * bump, bump}};
}

INLINE double value_at(const quartic *q, double u) {
    return q->c[0] + u * (q->c[1] + u * (q->c[2] + u * (q->c[3] + u * q->c[4])));
}

/* The fraction of the step at which a state that crosses a level does so, by Newton's method. */
INLINE double crossing(const stepper *s, int i, double level) {
    const quartic q = curve_of(s, i);
    double u = (level - s->x[i]) / (s->y[i] - s->x[i]);
    for (int round = 0; round < 4; round++)
        u -= (value_at(&q, u) - level) /
             (q.c[1] + u * (2 * q.c[2] + u * (3 * q.c[3] + u * 4 * q.c[4])));
    return u;
}

/* Moves to a fraction of the step. */
INLINE void stop_at(stepper *s, double u) {
    const double h = s->t1 - s->t, v = 1 - u, bump = h * u * u * v * v;
    const double rise = u * u * (3 - 2 * u), early = h * u * v * v, late = -h * u * u * v;
    double *const *k = s->k;
    FOR_STATES s->x[i] +=
        rise * (s->y[i] - s->x[i]) + early * k[0][i] + late * k[6][i] + bump * bump_of(s, i);
    s->t += u * h;
}

#endif
