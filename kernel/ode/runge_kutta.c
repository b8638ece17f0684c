/* The explicit methods that are written out here: Euler, classical Runge-Kutta, and the 5(4) pair
 * of Dormand and Prince with Shampine's dense output. */
#include "kernel/ode/ode.h"

#include "kernel/tape/graph.h"

enum { MAX_SLOPES = 7 };

/* All that works on this is inlined. With a constant stride it is straight code, and a step of a
 * few states costs little more than its arithmetic. */
typedef struct {
    epi_ode_step *step;
    ptrdiff_t stride;
    void (*native)(double *registers); /* ode->program, or NULL to call ode->rates */
    double h, *x, *x0;
    double *k[MAX_SLOPES]; /* f0, then the stages in the workspace, then f1 */
} slopes;

EPI_INLINE slopes slopes_of(epi_ode_step *step, ptrdiff_t stride) {
    slopes s = {step, stride, NULL, step->h, step->ode->x, step->x0, {step->f0}};
#pragma GCC unroll 8
    for (int j = 1; j < MAX_SLOPES - 1; j++) s.k[j] = step->stages + (j - 1) * stride;
    s.k[MAX_SLOPES - 1] = step->f1;
    return s;
}

#define FOR_LANES(i, s)                                                                            \
    _Pragma("GCC unroll 2") for (ptrdiff_t i = 0; (i) < (s)->stride; (i) += EPI_LANES)

typedef enum { FROM_ZERO, FROM_START } origin;

/* to = h (w[0] k[0] + w[1] k[1] + ...), with no zero terms. */
EPI_INLINE void combine(const slopes *s, double *to, origin from, const double *w) {
    FOR_LANES (i, s) {
        epi_lanes sum = w[0] * s->h * EPI_LANES_AT(s->k[0] + i);
#pragma GCC unroll 8
        for (int j = 1; j < MAX_SLOPES; j++)
            if (w[j] != 0) sum += w[j] * s->h * EPI_LANES_AT(s->k[j] + i);
        if (from == FROM_START) sum += EPI_LANES_AT(s->x0 + i);
        EPI_LANES_AT(to + i) = sum;
    }
}

#define WEIGHTS(...) ((const double[MAX_SLOPES]){__VA_ARGS__})

EPI_INLINE void stage(const slopes *s, int j, double c, const double *w) {
    const epi_ode_step *step = s->step;
    const double t = c == 1 ? step->t1 : step->t0 + c * s->h;
    combine(s, s->x, FROM_START, w);
    if (j == MAX_SLOPES - 1)
        FOR_LANES (i, s) EPI_LANES_AT(step->x1 + i) = EPI_LANES_AT(s->x + i);
    if (!s->native) {
        step->ode->rates(step->ode, t, s->k[j]);
        return;
    }
    *step->ode->time = t;
    s->native(s->x - 1);
    FOR_LANES (i, s) EPI_LANES_AT(s->k[j] + i) = EPI_LANES_FROM(s->x - 1, step->ode->places + i);
}

EPI_INLINE void finish(const slopes *s, const double *w) { stage(s, MAX_SLOPES - 1, 1, w); }

/* Sets the coefficient of s^k, which is the last so far. */
EPI_INLINE void power(const slopes *s, int k, const double *w) {
    if (k == 1) epi_ode_copy(s->step->ode, s->step->dense, s->x0);
    combine(s, s->step->dense + k * s->stride, FROM_ZERO, w);
    s->step->degree = k;
}

static bool euler_attempt(epi_ode_step *step) {
    const slopes s = slopes_of(step, step->ode->stride);
    finish(&s, WEIGHTS(1));
    return true;
}

static void euler_interpolate(epi_ode_step *step) {
    const slopes s = slopes_of(step, step->ode->stride);
    power(&s, 1, WEIGHTS(1));
}

static bool rk4_attempt(epi_ode_step *step) {
    const slopes s = slopes_of(step, step->ode->stride);
    stage(&s, 1, 0.5, WEIGHTS(0.5));
    stage(&s, 2, 0.5, WEIGHTS(0, 0.5));
    stage(&s, 3, 1, WEIGHTS(0, 0, 1));
    finish(&s, WEIGHTS(1.0 / 6, 1.0 / 3, 1.0 / 3, 1.0 / 6));
    return true;
}

static void rk4_interpolate(epi_ode_step *step) {
    const slopes s = slopes_of(step, step->ode->stride);
    power(&s, 1, WEIGHTS(1));
    power(&s, 2, WEIGHTS(-1.5, 1, 1, -0.5));
    power(&s, 3, WEIGHTS(2.0 / 3, -2.0 / 3, -2.0 / 3, 2.0 / 3));
}

EPI_INLINE void dopri5_stages(const slopes *s) {
    stage(s, 1, 0.2, WEIGHTS(0.2));
    stage(s, 2, 0.3, WEIGHTS(3.0 / 40, 9.0 / 40));
    stage(s, 3, 0.8, WEIGHTS(44.0 / 45, -56.0 / 15, 32.0 / 9));
    stage(s, 4, 8.0 / 9, WEIGHTS(19372.0 / 6561, -25360.0 / 2187, 64448.0 / 6561, -212.0 / 729));
    stage(s, 5, 1,
          WEIGHTS(9017.0 / 3168, -355.0 / 33, 46732.0 / 5247, 49.0 / 176, -5103.0 / 18656));
    finish(s, WEIGHTS(35.0 / 384, 0, 500.0 / 1113, 125.0 / 192, -2187.0 / 6784, 11.0 / 84));
    combine(s, s->step->error, FROM_ZERO,
            WEIGHTS(71.0 / 57600, 0, -71.0 / 16695, 71.0 / 1920, -17253.0 / 339200, 22.0 / 525,
                    -1.0 / 40));
}

/* Returns false if it could not, or if some rate was not finite. */
EPI_INLINE bool dopri5_directly(epi_ode_step *step, int stride) {
    const epi_ode *ode = step->ode;
    if (ode->stride != stride || ode->is_external || !ode->program || !ode->program->native)
        return false;
    slopes s = slopes_of(step, stride);
    s.native = ode->program->native;
    dopri5_stages(&s);
    epi_lanes sum = {0};
    FOR_LANES (i, &s) sum += EPI_LANES_AT(s.k[1] + i) + EPI_LANES_AT(step->error + i);
    if (!isfinite((sum[0] + sum[2]) + (sum[1] + sum[3]))) return false;
    *ode->evaluations += MAX_SLOPES - 1;
    return true;
}

EPI_WIDE static bool dopri5_attempt(epi_ode_step *step) {
    if (dopri5_directly(step, EPI_LANES) || dopri5_directly(step, 2 * EPI_LANES)) return true;
    const slopes s = slopes_of(step, step->ode->stride);
    dopri5_stages(&s);
    return true;
}

/* The cubic through both ends and their slopes, plus a multiple of s² (1 - s)². */
EPI_INLINE void dopri5_curve(epi_ode_step *step, ptrdiff_t stride) {
    const slopes s = slopes_of(step, stride);
    const double *x1 = step->x1;
    double *c = step->dense;
    power(&s, 4,
          WEIGHTS(-12715105075.0 / 11282082432, 0, 87487479700.0 / 32700410799,
                  -10690763975.0 / 1880347072, 701980252875.0 / 199316789632,
                  -1453857185.0 / 822651844, 69997945.0 / 29380423));
    FOR_LANES (i, &s) {
        const epi_lanes x0 = EPI_LANES_AT(s.x0 + i), rise = EPI_LANES_AT(x1 + i) - x0;
        const epi_lanes slope = s.h * EPI_LANES_AT(s.k[0] + i), early = slope - rise;
        const epi_lanes late = s.h * EPI_LANES_AT(s.k[MAX_SLOPES - 1] + i) - rise;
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

const epi_ode_method epi_euler = {0, 0, euler_attempt, euler_interpolate};
const epi_ode_method epi_rk4 = {0, 0, rk4_attempt, rk4_interpolate};
const epi_ode_method epi_dopri5 = {5, 3.3, dopri5_attempt, dopri5_interpolate};
