/* The explicit methods that are written out here: Euler, classical Runge-Kutta, and the 5(4) pair
 * of Dormand and Prince with Shampine's dense output. */
#include "kernel/ode/ode.h"

enum { MAX_SLOPES = 7 };
typedef struct {
    const double *k[MAX_SLOPES];
} slopes;

/* f0, then the stages in the workspace, then f1. */
EPI_INLINE slopes slopes_of(const epi_ode_step *step) {
    slopes s = {{step->f0, [MAX_SLOPES - 1] = step->f1}};
    for (ptrdiff_t j = 1; j < MAX_SLOPES - 1; j++)
        s.k[j] = step->stages + (j - 1) * step->ode->stride;
    return s;
}

/* to = base + h (w[0] k[0] + w[1] k[1] + ...). Inlined, it is one loop with no zero terms. */
EPI_INLINE void combine(const epi_ode_step *step, const slopes *s, double *to, const double *base,
                        const double *w) {
    const double h = step->h;
    for (int i = 0, stride = step->ode->stride; i < stride; i += EPI_LANES) {
        epi_lanes sum = w[0] * h * EPI_LANES_AT(s->k[0] + i);
#pragma GCC unroll 8
        for (int j = 1; j < MAX_SLOPES; j++)
            if (w[j] != 0) sum += w[j] * h * EPI_LANES_AT(s->k[j] + i);
        if (base) sum += EPI_LANES_AT(base + i);
        EPI_LANES_AT(to + i) = sum;
    }
}

#define WEIGHTS(...) ((const double[MAX_SLOPES]){__VA_ARGS__})

EPI_INLINE void stage(epi_ode_step *step, const slopes *s, int j, double c, const double *w) {
    combine(step, s, step->ode->x, step->x0, w);
    step->ode->rates(step->ode, c == 1 ? step->t1 : step->t0 + c * step->h, (double *)s->k[j]);
}

EPI_INLINE void finish(epi_ode_step *step, const slopes *s, const double *w) {
    stage(step, s, MAX_SLOPES - 1, 1, w);
    epi_ode_copy(step->ode, step->x1, step->ode->x);
}

/* Sets the coefficient of s^k, which is the last so far. */
EPI_INLINE void power(epi_ode_step *step, const slopes *s, int k, const double *w) {
    if (k == 1) epi_ode_copy(step->ode, step->dense, step->x0);
    combine(step, s, step->dense + (ptrdiff_t)k * step->ode->stride, NULL, w);
    step->degree = k;
}

static bool euler_attempt(epi_ode_step *step) {
    const slopes s = slopes_of(step);
    finish(step, &s, WEIGHTS(1));
    return true;
}

static void euler_interpolate(epi_ode_step *step) {
    const slopes s = slopes_of(step);
    power(step, &s, 1, WEIGHTS(1));
}

static bool rk4_attempt(epi_ode_step *step) {
    const slopes s = slopes_of(step);
    stage(step, &s, 1, 0.5, WEIGHTS(0.5));
    stage(step, &s, 2, 0.5, WEIGHTS(0, 0.5));
    stage(step, &s, 3, 1, WEIGHTS(0, 0, 1));
    finish(step, &s, WEIGHTS(1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6));
    return true;
}

static void rk4_interpolate(epi_ode_step *step) {
    const slopes s = slopes_of(step);
    power(step, &s, 1, WEIGHTS(1));
    power(step, &s, 2, WEIGHTS(-1.5, 1, 1, -0.5));
    power(step, &s, 3, WEIGHTS(2.0 / 3, -2.0 / 3, -2.0 / 3, 2.0 / 3));
}

EPI_WIDE static bool dopri5_attempt(epi_ode_step *step) {
    const slopes s = slopes_of(step);
    stage(step, &s, 1, 0.2, WEIGHTS(0.2));
    stage(step, &s, 2, 0.3, WEIGHTS(3.0 / 40, 9.0 / 40));
    stage(step, &s, 3, 0.8, WEIGHTS(44.0 / 45, -56.0 / 15, 32.0 / 9));
    stage(step, &s, 4, 8.0 / 9,
          WEIGHTS(19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729));
    stage(step, &s, 5, 1,
          WEIGHTS(9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656));
    finish(step, &s, WEIGHTS(35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84));
    combine(step, &s, step->error, NULL,
            WEIGHTS(71.0 / 57600, 0, -71.0 / 16695, 71.0 / 1920, -17253.0 / 339200, 22.0 / 525,
                    -1.0 / 40));
    return true;
}

/* The cubic through both ends and their slopes, plus a multiple of s² (1 - s)². */
EPI_WIDE static void dopri5_interpolate(epi_ode_step *step) {
    const slopes s = slopes_of(step);
    power(step, &s, 4,
          WEIGHTS(-12715105075.0 / 11282082432, 0, 87487479700.0 / 32700410799,
                  -10690763975.0 / 1880347072, 701980252875.0 / 199316789632,
                  -1453857185.0 / 822651844, 69997945.0 / 29380423));
    const ptrdiff_t count = step->ode->stride / EPI_LANES;
    const epi_lanes *x0 = (epi_lanes *)step->x0, *x1 = (epi_lanes *)step->x1;
    const epi_lanes *f0 = (epi_lanes *)step->f0, *f1 = (epi_lanes *)step->f1;
    epi_lanes *c = (epi_lanes *)step->dense;
    const double h = step->h;
    for (ptrdiff_t i = 0; i < count; i++) {
        const epi_lanes rise = x1[i] - x0[i], bump = c[4 * count + i];
        const epi_lanes early = h * f0[i] - rise, late = h * f1[i] - rise;
        c[i] = x0[i];
        c[count + i] = h * f0[i];
        c[2 * count + i] = bump - 2 * early - late;
        c[3 * count + i] = early + late - 2 * bump;
    }
}

const epi_ode_method epi_euler = {0, 0, euler_attempt, euler_interpolate};
const epi_ode_method epi_rk4 = {0, 0, rk4_attempt, rk4_interpolate};
const epi_ode_method epi_dopri5 = {5, 3.3, dopri5_attempt, dopri5_interpolate};
