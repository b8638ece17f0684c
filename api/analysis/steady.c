/* Finding where the rates are zero: by Newton's method and, if that fails, by following the flow
 * forward or backward in ever longer implicit steps (pseudo-transient continuation).
 *
 * Both solve (shift M - J) dx = f, where M is 1 for a state and 0 for another unknown. With a shift
 * the step keeps every linear invariant, so Newton's method has a small one where J is singular. */
#include "api/analysis/dynamics.h"

#include <float.h>
#include <klu.h>

/* Residuals relative to what they add up: the aim, and the most that counts as rest. */
#define AIM (4 * DBL_EPSILON)
#define TOLERANCE 1e-12
/* A state that tends to zero counts as this share of the largest that it has been. */
#define NEAR_ZERO 1e-3
#define SINGULAR 1e-12

enum { NEWTON_STEPS = 400, FLOW_STEPS = 1500, HALVINGS = 30 };

typedef struct {
    const epi_dynamics *d;
    int n;
    int *starts, *columns; /* by rows, with the diagonal */
    int *sources;          /* by entry: its index in the Jacobian, or -1 */
    double *entries;
    double *x, *f, *dx, *trial, *largest, *weights, *first_scales;
    double norm, error; /* of J; and the worst relative residual */
    int worst;
    klu_common klu;
    klu_symbolic *analysis;
} solver;

static void release(void *resource) {
    solver *s = resource;
    klu_free_symbolic(&s->analysis, &s->klu);
}

static solver *solver_of(const epi_dynamics *d) {
    epi_ctx *cx = d->cx;
    const epi_term_matrix *m = &d->rest_jacobian->matrix;
    const int n = d->unknowns, most = m->first[n] + n;
    solver *s = EPI_NEW(cx, solver, 1);
    *s = (solver){d,
                  n,
                  EPI_NEW(cx, int, n + 1),
                  EPI_NEW(cx, int, most),
                  EPI_NEW(cx, int, most),
                  EPI_NEW(cx, double, most)};
    double **vectors[] = {&s->x,       &s->f,       &s->dx,          &s->trial,
                          &s->largest, &s->weights, &s->first_scales};
    for (int i = 0; i < EPI_COUNT(vectors); i++) *vectors[i] = EPI_NEW(cx, double, n);
    for (int row = 0; row < n; row++) {
        int count = s->starts[row];
        s->columns[count] = row;
        s->sources[count++] = -1;
        for (int k = m->first[row]; k < m->first[row + 1] && m->columns.items[k] < n; k++) {
            const int entry = m->columns.items[k] == row ? s->starts[row] : count++;
            s->columns[entry] = m->columns.items[k];
            s->sources[entry] = k;
        }
        s->starts[row + 1] = count;
        s->x[row] = *epi_dynamics_at(d, d->leaves.items[row]);
    }
    klu_defaults(&s->klu);
    epi_defer(cx, release, s);
    return s;
}

static double slope(const solver *s, int entry) {
    return s->sources[entry] < 0
               ? 0
               : epi_jacobian_finite_entry(s->d->rest_jacobian, s->sources[entry]);
}

static void move_to(const solver *s, const double *x) {
    epi_analysis_poll(s->d->analysis, s->d->cx);
    for (int i = 0; i < s->n; i++) *epi_dynamics_at(s->d, s->d->leaves.items[i]) = x[i];
    epi_dynamics_evaluate(s->d);
}

static double residual(const solver *s, int row) {
    return *epi_dynamics_at(s->d, s->d->rest_rows.items[row]);
}

/* Takes the point that the tape is at. */
static void accept(solver *s, bool is_first) {
    const epi_dynamics *d = s->d;
    epi_jacobian_evaluate(d->rest_jacobian, d->registers);
    for (int i = 0; i < s->n; i++) {
        s->x[i] = *epi_dynamics_at(d, d->leaves.items[i]);
        s->largest[i] = fmax(is_first ? 0 : s->largest[i], fabs(s->x[i]));
    }
    s->norm = s->error = 0;
    for (int row = 0; row < s->n; row++) {
        double scale = d->magnitudes[d->rest_rows.items[row]], sum = 0;
        for (int k = s->starts[row]; k < s->starts[row + 1]; k++) {
            const int j = s->columns[k];
            sum += fabs(slope(s, k));
            scale += fabs(slope(s, k)) * (fabs(s->x[j]) + NEAR_ZERO * s->largest[j]);
        }
        if (row < d->states.count) s->norm = fmax(s->norm, sum);
        /* A search that has run away must not pass for one that has arrived. */
        if (s->first_scales[row] == 0 || is_first) s->first_scales[row] = scale;
        s->weights[row] = scale > 0 ? 1 / fmax(scale, s->first_scales[row]) : 0;
        s->f[row] = residual(s, row);
        const double error =
            s->f[row] == 0 ? 0 : fabs(s->f[row]) / fmin(scale, 1e8 * s->first_scales[row]);
        if (error <= s->error) continue;
        s->error = isnan(error) ? INFINITY : error;
        s->worst = row;
    }
}

/* Fills dx. Returns false if the matrix is singular, or without a shift nearly so. */
static bool find_step(solver *s, double shift) {
    for (int row = 0; row < s->n; row++) {
        for (int k = s->starts[row]; k < s->starts[row + 1]; k++) s->entries[k] = -slope(s, k);
        if (row < s->d->states.count) s->entries[s->starts[row]] += shift;
    }
    if (!s->analysis) s->analysis = klu_analyze(s->n, s->starts, s->columns, &s->klu);
    klu_numeric *factors = klu_factor(s->starts, s->columns, s->entries, s->analysis, &s->klu);
    memcpy(s->dx, s->f, (size_t)s->n * sizeof *s->dx);
    const bool is_regular = factors && klu_rcond(s->analysis, factors, &s->klu) &&
                            (shift != 0 || s->klu.rcond > SINGULAR) &&
                            klu_tsolve(s->analysis, factors, s->n, 1, s->dx, &s->klu);
    klu_free_numeric(&factors, &s->klu);
    return is_regular;
}

/* Moves the tape by a share of the step. Returns the weighted size of the residuals there, less the
 * part that the shift accounts for, relative to that before. */
static double try_step(solver *s, double share, double shift) {
    for (int i = 0; i < s->n; i++) s->trial[i] = s->x[i] + share * s->dx[i];
    move_to(s, s->trial);
    double before = 0, after = 0;
    for (int i = 0; i < s->n; i++) {
        before = hypot(before, s->f[i] * s->weights[i]);
        after = hypot(after, (residual(s, i) - (i < s->d->states.count ? shift * s->dx[i] : 0)) *
                                 s->weights[i]);
        if (!isfinite(residual(s, i))) return INFINITY;
    }
    return after / before;
}

/* Tries zero for what has fallen below a share of its largest value. */
static void round_to_zero(solver *s, double share) {
    double *found = memcpy(s->dx, s->x, (size_t)s->n * sizeof *s->x);
    for (int i = 0; i < s->n; i++)
        s->trial[i] = fabs(s->x[i]) < share * s->largest[i] ? 0 : s->x[i];
    const double error = s->error;
    move_to(s, s->trial);
    accept(s, false);
    if (s->error <= fmax(fmin(error, TOLERANCE), AIM)) return;
    move_to(s, found);
    accept(s, false);
}

/* The share of the residuals that a shift has left standing. */
static double hindrance(const solver *s, double shift) {
    double whole = 0, left = 0;
    for (int i = 0; i < s->n; i++) {
        whole = hypot(whole, s->f[i] * s->weights[i]);
        if (i < s->d->states.count) left = hypot(left, shift * s->dx[i] * s->weights[i]);
    }
    return left / whole;
}

/* Far from a surface, the pull toward it may cancel the rates. */
static bool is_on_surfaces(const epi_dynamics *d) {
    for (int i = 0; i < d->system.surfaces.count; i++) {
        const epi_term surface = d->system.surfaces.items[i];
        if (!(fabs(*epi_dynamics_at(d, surface)) <= 1e-8 * (1 + d->magnitudes[surface])))
            return false;
    }
    return true;
}

static bool by_newton(solver *s) {
    double least_shift = 1e-4; /* relative to J */
    for (int step = 0; step < NEWTON_STEPS && s->error > AIM && least_shift > DBL_EPSILON; step++) {
        const double shift = find_step(s, 0) ? 0 : least_shift * (s->norm > 0 ? s->norm : 1);
        if (shift != 0 && !find_step(s, shift)) break;
        const bool is_hindered = hindrance(s, shift) > 0.01;
        double share = 1, ratio = try_step(s, 1, 0);
        for (int k = 0; k < HALVINGS && !(ratio < 1 - 1e-4 * share) && s->error > TOLERANCE; k++)
            ratio = try_step(s, share /= 2, 0);
        const bool improves = ratio < 1 - 1e-4 * share;
        if (improves) accept(s, false);
        if (!improves && (!is_hindered || s->error <= TOLERANCE)) break;
        if (is_hindered) least_shift /= 10;
    }
    /* A multiple root is only ever approached. */
    round_to_zero(s, s->error <= TOLERANCE ? 1e-8 : 1e-5);
    round_to_zero(s, 1e-13);
    return s->error <= TOLERANCE && is_on_surfaces(s->d);
}

/* A step counts if the linear model has foreseen the rates at its end. */
static bool by_flow(solver *s, double direction) {
    double shift = direction * (s->norm > 0 ? 2 * s->norm : 1);
    for (int step = 0; step < FLOW_STEPS && s->error > TOLERANCE && fabs(shift) < 1e100; step++) {
        const double surprise = find_step(s, shift) ? try_step(s, 1, shift) : INFINITY;
        if (surprise < 0.5) accept(s, false);
        shift *= surprise < 0.1 ? 0.5 : surprise < 0.5 ? 1 : 4;
        if (fabs(shift) < 1e-30) break;
    }
    return s->error < 1e-6 && by_newton(s);
}

bool epi_is_at_rest(const epi_dynamics *d) {
    solver *s = solver_of(d);
    accept(s, true);
    return s->error <= 1e-9;
}

void epi_settle(const epi_dynamics *d) {
    solver *s = solver_of(d);
    const size_t size = (size_t)s->n * sizeof *s->x;
    const double *start = memcpy(EPI_NEW(d->cx, double, s->n + 1), s->x, size);
    const char *complaint = NULL;
    for (int attempt = 0; attempt < 3; attempt++) {
        move_to(s, start);
        accept(s, true);
        if (attempt ? by_flow(s, attempt == 1 ? 1 : -1) : by_newton(s)) return;
        if (!complaint)
            complaint = epi_format(d->cx, "%s of %s stays at %.6g",
                                   s->worst < d->states.count ? "the derivative" : "the residual",
                                   d->names[s->worst], s->f[s->worst]);
    }
    epi_raise_at(d->cx, EPI_FAULT_RUN, NULL,
                 "no steady state was found in the present modes: %s; there may be none, or the "
                 "search may need another start, from --set or --at",
                 complaint);
}
