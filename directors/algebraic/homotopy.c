/* Follows the curve H(z, λ) = z − λ (g(x₀ + z) − x₀) = 0 from the first guess at λ = 0 to a
 * solution at λ = 1, by pseudo-arclength continuation. It passes turning points that stop Newton.
 */
#include "directors/algebraic/solve.h"

#include <math.h>
#include <string.h>

enum { MOST_CORRECTIONS = 4, MOST_POLISHES = 40 };
static const double FIRST_STEP = 0.32, LEAST_STEP = 1e-9, ON_CURVE = 1e-3, POLISHED = 1e-11;

/* A point is z, then λ. */
typedef struct {
    epi_loop *loop;
    int n;
    double *origin;
    double *jacobian; /* n rows of n + 1 */
    double *scratch;
} curve;

static double *new_point(const curve *c) { return EPI_NEW(c->loop->cx, double, c->n + 1); }
static void copy_point(const curve *c, double *to, const double *from) {
    memcpy(to, from, (size_t)(c->n + 1) * sizeof *to);
}

static double norm(const double *v, int count) {
    double sum = 0;
    for (int i = 0; i < count; i++) sum += v[i] * v[i];
    return sqrt(sum);
}

static void residual_at(const curve *c, const double *p, double *h) {
    for (int i = 0; i < c->n; i++) c->loop->x[i] = c->origin[i] + p[i];
    epi_loop_evaluate(c->loop);
    for (int i = 0; i < c->n; i++) h[i] = p[i] - p[c->n] * (c->loop->g[i] - c->origin[i]);
}

static void differentiate(const curve *c, double *p) {
    const int n = c->n;
    double *base = new_point(c), *moved = new_point(c);
    residual_at(c, p, base);
    for (int k = 0; k < n; k++) c->jacobian[k * (n + 1) + n] = c->origin[k] - c->loop->g[k];
    for (int i = 0; i < n; i++) {
        const double z = p[i], increment = 1e-7 * (1 + fabs(c->origin[i] + z));
        p[i] = z + increment;
        residual_at(c, p, moved);
        p[i] = z;
        for (int k = 0; k < n; k++) c->jacobian[k * (n + 1) + i] = (moved[k] - base[k]) / increment;
    }
}

/* Solves the Jacobian, with `row` below it, for b in place. */
static bool solve_bordered(const curve *c, const double *row, double *b) {
    const size_t above = (size_t)c->n * (size_t)(c->n + 1);
    memcpy(c->scratch, c->jacobian, above * sizeof(double));
    copy_point(c, c->scratch + above, row);
    return epi_solve_linear(c->loop->cx, c->n + 1, c->scratch, b) != 0;
}

static bool turn(const curve *c, double *tangent) {
    double *next = new_point(c);
    next[c->n] = 1;
    if (!solve_bordered(c, tangent, next)) return false;
    const double length = norm(next, c->n + 1);
    for (int i = 0; i <= c->n; i++) tangent[i] = next[i] / length;
    return isfinite(length);
}

/* One Newton step within the plane normal to `across`. Returns its length. */
static double correct(const curve *c, double *p, const double *across) {
    double *step = new_point(c);
    residual_at(c, p, step);
    if (!solve_bordered(c, across, step)) return NAN;
    for (int i = 0; i <= c->n; i++) p[i] -= step[i];
    return norm(step, c->n + 1);
}

/* Returns how many corrections it took to come back to the curve, or 0 if it strayed. */
static int return_to_curve(const curve *c, double *p, const double *across, double step) {
    double allowed = 0.3 * step;
    for (int i = 1; i <= MOST_CORRECTIONS; i++) {
        const double length = correct(c, p, across);
        if (!(length <= allowed)) return 0;
        if (length <= ON_CURVE * step) return i;
        allowed = 0.5 * length;
    }
    return 0;
}

static bool polish(const curve *c, double *p) {
    double *fixed_lambda = new_point(c), before = INFINITY;
    fixed_lambda[c->n] = p[c->n] = 1;
    for (int i = 0; i < MOST_POLISHES; i++) {
        differentiate(c, p);
        const double scale = 1 + norm(c->loop->x, c->n), length = correct(c, p, fixed_lambda);
        if (length <= POLISHED * scale || (length >= before && length <= sqrt(POLISHED) * scale)) {
            residual_at(c, p, fixed_lambda);
            return true;
        }
        if (!(length < before)) break;
        before = length;
    }
    return false;
}

const char *epi_solve_by_homotopy(epi_loop *loop) {
    const int n = loop->n;
    const size_t square = (size_t)(n + 1) * (size_t)(n + 1);
    const curve c = {loop, n, EPI_NEW(loop->cx, double, n), EPI_NEW(loop->cx, double, square),
                     EPI_NEW(loop->cx, double, square)};
    memcpy(c.origin, loop->x, (size_t)n * sizeof(double));
    double *p = new_point(&c), *trial = new_point(&c), *tangent = new_point(&c);
    tangent[n] = 1;
    for (double step = FIRST_STEP; loop->evaluations <= loop->most_evaluations;) {
        differentiate(&c, p);
        if (!turn(&c, tangent)) return "the homotopy path is singular";
        int corrections;
        for (;; step /= 2) {
            if (step < LEAST_STEP) return "the homotopy path cannot be followed";
            for (int i = 0; i <= n; i++) trial[i] = p[i] + step * tangent[i];
            corrections = return_to_curve(&c, trial, tangent, step);
            if (!corrections) continue;
            if (trial[n] < 1) break;
            const double share = (1 - p[n]) / (trial[n] - p[n]);
            for (int i = 0; i < n; i++) trial[i] = p[i] + share * (trial[i] - p[i]);
            if (polish(&c, trial)) return NULL;
            differentiate(&c, p);
        }
        copy_point(&c, p, trial);
        if (corrections < MOST_CORRECTIONS) step *= 2;
    }
    return "the homotopy path has not reached a solution";
}
