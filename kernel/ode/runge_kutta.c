/* The explicit methods that are written out here: Euler, classical Runge-Kutta, and the 5(4) pair
 * of Dormand and Prince with Shampine's dense output. */
#include "kernel/ode/ode.h"

static const epi_butcher_table euler = {1, {{1, {1}}}};
static const epi_butcher_table rk4 = {
    4, {{0.5, {0.5}}, {0.5, {0, 0.5}}, {1, {0, 0, 1}}, {1, {1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6}}}};
static const epi_butcher_table dopri5 = {
    6,
    {{0.2, {0.2}},
     {0.3, {3.0 / 40, 9.0 / 40}},
     {0.8, {44.0 / 45, -56.0 / 15, 32.0 / 9}},
     {8.0 / 9, {19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729}},
     {1, {9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656}},
     {1, {35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84}}},
    {71.0 / 57600, 0, -71.0 / 16695, 71.0 / 1920, -17253.0 / 339200, 22.0 / 525, -1.0 / 40}};

typedef struct {
    ptrdiff_t stride;
    double h, *k[EPI_SLOPES];
} slopes;

EPI_INLINE slopes slopes_of(const epi_ode_step *step, ptrdiff_t stride) {
    slopes s = {stride, step->h, {step->f0, [EPI_SLOPES - 1] = step->f1}};
#pragma GCC unroll 8
    for (int j = 1; j < EPI_SLOPES - 1; j++) s.k[j] = step->stages + (j - 1) * stride;
    return s;
}

/* to = base + h (w[0] k[0] + w[1] k[1] + ...). Inlined, it is one loop with no zero terms. */
EPI_INLINE void combine(const slopes *s, double *to, const double *base, const double *w) {
    for (ptrdiff_t i = 0; i < s->stride; i += EPI_LANES) {
        epi_lanes sum = w[0] * s->h * EPI_LANES_AT(s->k[0] + i);
#pragma GCC unroll 8
        for (int j = 1; j < EPI_SLOPES; j++)
            if (w[j] != 0) sum += w[j] * s->h * EPI_LANES_AT(s->k[j] + i);
        if (base) sum += EPI_LANES_AT(base + i);
        EPI_LANES_AT(to + i) = sum;
    }
}

/* unrolled.c does the same, with the same bits. */
EPI_INLINE bool attempt(epi_ode_step *step, const epi_butcher_table *table) {
    epi_ode *ode = step->ode;
    const slopes s = slopes_of(step, ode->stride);
#pragma GCC unroll 8
    for (int j = 0; j < table->count; j++) {
        const double c = table->stages[j].node;
        combine(&s, ode->x, step->x0, table->stages[j].weights);
        ode->rates(ode, c == 1 ? step->t1 : step->t0 + c * s.h,
                   j + 1 < table->count ? s.k[j + 1] : step->f1);
    }
    epi_ode_copy(ode, step->x1, ode->x);
    if (table->error[0] != 0) combine(&s, step->error, NULL, table->error);
    return true;
}

static bool euler_attempt(epi_ode_step *step) { return attempt(step, &euler); }
static bool rk4_attempt(epi_ode_step *step) { return attempt(step, &rk4); }
EPI_WIDE static bool dopri5_attempt(epi_ode_step *step) { return attempt(step, &dopri5); }

#define WEIGHTS(...) ((const double[EPI_SLOPES]){__VA_ARGS__})

/* Sets the coefficient of s^k, which is the last so far. */
EPI_INLINE void power(epi_ode_step *step, const slopes *s, int k, const double *w) {
    if (k == 1) epi_ode_copy(step->ode, step->dense, step->x0);
    combine(s, step->dense + k * s->stride, NULL, w);
    step->degree = k;
}

static void euler_interpolate(epi_ode_step *step) {
    const slopes s = slopes_of(step, step->ode->stride);
    power(step, &s, 1, WEIGHTS(1));
}

static void rk4_interpolate(epi_ode_step *step) {
    const slopes s = slopes_of(step, step->ode->stride);
    power(step, &s, 1, WEIGHTS(1));
    power(step, &s, 2, WEIGHTS(-1.5, 1, 1, -0.5));
    power(step, &s, 3, WEIGHTS(2.0 / 3, -2.0 / 3, -2.0 / 3, 2.0 / 3));
}

/* The cubic through both ends and their slopes, plus a multiple of s² (1 - s)². */
EPI_INLINE void dopri5_curve(epi_ode_step *step, ptrdiff_t stride) {
    const slopes s = slopes_of(step, stride);
    const double *start = step->x0, *x1 = step->x1;
    double *c = step->dense;
    power(step, &s, 4,
          WEIGHTS(-12715105075.0 / 11282082432, 0, 87487479700.0 / 32700410799,
                  -10690763975.0 / 1880347072, 701980252875.0 / 199316789632,
                  -1453857185.0 / 822651844, 69997945.0 / 29380423));
    for (ptrdiff_t i = 0; i < stride; i += EPI_LANES) {
        const epi_lanes x0 = EPI_LANES_AT(start + i), rise = EPI_LANES_AT(x1 + i) - x0;
        const epi_lanes slope = s.h * EPI_LANES_AT(s.k[0] + i), early = slope - rise;
        const epi_lanes late = s.h * EPI_LANES_AT(s.k[EPI_SLOPES - 1] + i) - rise;
        const epi_lanes bump = EPI_LANES_AT(c + 4 * stride + i);
        EPI_LANES_AT(c + i) = x0;
        EPI_LANES_AT(c + stride + i) = slope;
        EPI_LANES_AT(c + 2 * stride + i) = bump - 2 * early - late;
        EPI_LANES_AT(c + 3 * stride + i) = early + late - 2 * bump;
    }
}

EPI_WIDE static void dopri5_interpolate(epi_ode_step *step) {
    if (step->ode->stride == EPI_LANES)
        dopri5_curve(step, EPI_LANES);
    else
        dopri5_curve(step, step->ode->stride);
}

const epi_ode_method epi_euler = {0, 0, euler_attempt, euler_interpolate, &euler};
const epi_ode_method epi_rk4 = {0, 0, rk4_attempt, rk4_interpolate, &rk4};
const epi_ode_method epi_dopri5 = {5, 3.3, dopri5_attempt, dopri5_interpolate, &dopri5};
