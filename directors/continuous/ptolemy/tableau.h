/* The arithmetic of Ptolemy II's Runge-Kutta solvers. Sums go left to right, as they do there. */
#ifndef EPI_DIRECTORS_CONTINUOUS_TABLEAU_H
#define EPI_DIRECTORS_CONTINUOUS_TABLEAU_H

#include "kernel/base/simd.h"

#include <math.h>
#include <stdbool.h>

enum { EPI_MOST_RK_STAGES = 7 };

typedef struct {
    int stages;
    int early_stages;
    int error_terms; /* the leading stages that the error estimate uses */
    double c[EPI_MOST_RK_STAGES];
    double a[EPI_MOST_RK_STAGES][EPI_MOST_RK_STAGES];
    double e[EPI_MOST_RK_STAGES];
} epi_tableau;

static const epi_tableau epi_bogacki_shampine = {
    .stages = 4,
    .early_stages = 3,
    .error_terms = 4,
    .c = {0, 0.5, 0.75, 1},
    .a = {{0}, {0.5}, {0, 0.75}, {2.0 / 9, 1.0 / 3, 4.0 / 9}},
    .e = {-5.0 / 72, 1.0 / 12, 1.0 / 9, -1.0 / 8},
};

static const epi_tableau epi_cash_karp = {
    .stages = 7,
    .early_stages = 4,
    .error_terms = 6,
    .c = {0, 0.2, 0.3, 0.6, 1, 0.875, 1},
    .a = {{0},
          {0.2},
          {3.0 / 40, 9.0 / 40},
          {0.3, -0.9, 1.2},
          {-11.0 / 54, 5.0 / 2, -70.0 / 27, 35.0 / 27},
          {1631.0 / 55296, 175.0 / 512, 575.0 / 13824, 44275.0 / 110592, 253.0 / 4096},
          {37.0 / 378, 0, 250.0 / 621, 125.0 / 594, 0, 512.0 / 1771}},
    .e = {37.0 / 378 - 2825.0 / 27648, 0, 250.0 / 621 - 18575.0 / 48384,
          125.0 / 594 - 13525.0 / 55296, -277.0 / 14336, 512.0 / 1771 - 0.25},
};

typedef struct {
    int count;
    const double *committed, *tolerances;
    double *trial, *error;
    double *k[EPI_MOST_RK_STAGES];
} epi_rk_arrays;

/* Few states go one at a time: a wide load would stall on the narrow stores just before it. */
EPI_INLINE int epi_rk_wide_count(int count) {
    return count < 4 * EPI_LANES ? 0 : count - count % EPI_LANES;
}

/* These are inlined with a constant tableau and stage, so the sums unroll and zeros drop out. */

#define EPI_RK_SUM(sum, weights, terms, k_of_j)                                                    \
    _Pragma("GCC unroll 8") for (int j = 0, started = 0; j < (terms); j++) {                       \
        if ((weights)[j] == 0) continue;                                                           \
        if (started++)                                                                             \
            (sum) += (k_of_j) * (weights)[j];                                                      \
        else                                                                                       \
            (sum) = (k_of_j) * (weights)[j];                                                       \
    }

/* The trial states of a stage. */
EPI_INLINE void epi_rk_combine(const epi_rk_arrays *arrays, const epi_tableau *t, int stage,
                               double h) {
    const epi_rk_arrays x = *arrays;
    const double *a = t->a[stage];
    int i = 0;
    for (; i < epi_rk_wide_count(x.count); i += EPI_LANES) {
        epi_lanes sum = {0};
        EPI_RK_SUM(sum, a, stage, EPI_LANES_AT(x.k[j] + i))
        sum = stage == 1 ? h * EPI_LANES_AT(x.k[0] + i) * a[0] : h * sum;
        EPI_LANES_AT(x.trial + i) = EPI_LANES_AT(x.committed + i) + sum;
    }
    for (; i < x.count; i++) {
        double sum = 0;
        EPI_RK_SUM(sum, a, stage, x.k[j][i])
        x.trial[i] = x.committed[i] + (stage == 1 ? h * x.k[0][i] * a[0] : h * sum);
    }
}

/* Estimates the errors, and returns whether all are below their tolerances. */
EPI_INLINE bool epi_rk_estimate(const epi_rk_arrays *arrays, const epi_tableau *t, double h) {
    const epi_rk_arrays x = *arrays;
    epi_lane_bits below = {-1, -1, -1, -1};
    int i = 0;
    for (; i < epi_rk_wide_count(x.count); i += EPI_LANES) {
        epi_lanes sum = {0};
        EPI_RK_SUM(sum, t->e, t->error_terms, EPI_LANES_AT(x.k[j] + i))
        const epi_lanes error = h * (epi_lanes)((epi_lane_bits)sum & INT64_MAX);
        EPI_LANES_AT(x.error + i) = error;
        below &= error < EPI_LANES_AT(x.tolerances + i);
    }
    bool small = below[0] & below[1] & below[2] & below[3];
    for (; i < x.count; i++) {
        double sum = 0;
        EPI_RK_SUM(sum, t->e, t->error_terms, x.k[j][i])
        x.error[i] = h * fabs(sum);
        small &= x.error[i] < x.tolerances[i];
    }
    return small;
}

#endif
