/* Cash-Karp with Ptolemy II's step control: five times longer after a success, half as long after
 * a failure, and a fresh start after each event. It is inlined into each program. */
#ifndef BENCH_CASH_KARP_H
#define BENCH_CASH_KARP_H

#include "common.h"

typedef struct {
    int n;
    double stop, sample_period, tolerance, longest_step, event_tolerance;
    void (*rates)(int n, const double *restrict x, double *restrict k);
    /* The fraction of the step from x to y that would land on the first crossing, or 1. */
    double (*overshoot)(int n, const double *x, const double *y, double tolerance);
    /* Applies the events at x, and returns whether there were any. */
    bool (*react)(int n, double *x);
    void (*sample)(int n, double t, const double *x);
} problem;

/* The fraction for a guard that must not go from positive to below -tolerance. */
static inline double landing(double before, double after, double tolerance, double fraction) {
    if (before <= 0 || after > -tolerance) return fraction;
    return lesser(fraction, (before + tolerance / 2) / (before - after));
}

#define FOR_STATES for (int i = 0; i < p.n; i++)

/* Leaves the end of the step in y, and returns the largest error. */
__attribute__((always_inline)) static inline double
attempt(problem p, double h, const double *restrict x, double *restrict y, double *restrict k) {
    const size_t n = (size_t)p.n;
    double *k0 = k, *k1 = k + n, *k2 = k + 2 * n, *k3 = k + 3 * n, *k4 = k + 4 * n, *k5 = k + 5 * n;
    FOR_STATES y[i] = x[i] + h * k0[i] * 0.2;
    p.rates(p.n, y, k1);
    FOR_STATES y[i] = x[i] + h * (k0[i] * (3.0 / 40) + k1[i] * (9.0 / 40));
    p.rates(p.n, y, k2);
    FOR_STATES y[i] = x[i] + h * (k0[i] * 0.3 - k1[i] * 0.9 + k2[i] * 1.2);
    p.rates(p.n, y, k3);
    FOR_STATES y[i] =
        x[i] + h * (k0[i] * (-11.0 / 54) + k1[i] * 2.5 - k2[i] * (70.0 / 27) + k3[i] * (35.0 / 27));
    p.rates(p.n, y, k4);
    FOR_STATES y[i] =
        x[i] + h * (k0[i] * (1631.0 / 55296) + k1[i] * (175.0 / 512) + k2[i] * (575.0 / 13824) +
                    k3[i] * (44275.0 / 110592) + k4[i] * (253.0 / 4096));
    p.rates(p.n, y, k5);
    double worst = 0;
    FOR_STATES {
        y[i] = x[i] + h * (k0[i] * (37.0 / 378) + k2[i] * (250.0 / 621) + k3[i] * (125.0 / 594) +
                           k5[i] * (512.0 / 1771));
        const double error =
            fabs(k0[i] * (37.0 / 378 - 2825.0 / 27648) + k2[i] * (250.0 / 621 - 18575.0 / 48384) +
                 k3[i] * (125.0 / 594 - 13525.0 / 55296) - k4[i] * (277.0 / 14336) +
                 k5[i] * (512.0 / 1771 - 0.25));
        worst = error > worst ? error : worst;
    }
    return h * worst;
}

/* `work` has room for 7n doubles. */
__attribute__((always_inline)) static inline void integrate(problem p, double *restrict x,
                                                            double *restrict work) {
    const double first_step = 0.01;
    double *y = work, *k = work + p.n, t = 0, h = first_step, next_sample = p.sample_period;
    while (t < p.stop) {
        const double left = lesser(next_sample, p.stop) - t;
        h = lesser(lesser(h, p.longest_step), left);
        p.rates(p.n, x, k);
        for (;;) {
            double fraction = attempt(p, h, x, y, k) < p.tolerance ? 1 : 0.5;
            if (p.overshoot) fraction = lesser(fraction, p.overshoot(p.n, x, y, p.event_tolerance));
            if (fraction == 1) break;
            h *= fraction;
        }
        FOR_STATES x[i] = y[i];
        t = h == left ? lesser(next_sample, p.stop) : t + h;
        h *= 5;
        if (t == next_sample) {
            p.sample(p.n, t, x);
            next_sample += p.sample_period;
            h = first_step;
        }
        if (p.react && p.react(p.n, x)) h = first_step;
    }
}

#endif
