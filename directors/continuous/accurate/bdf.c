/* GSL's backward differentiation formulas, of orders 1 to 5, for stiff systems.
 *
 * The stepper's history is private to GSL and cannot be copied. So run state holds a journal of
 * every call made to it and every answer given to it, and a clone plays that back to a new one. */
#include "directors/continuous/accurate/gsl_methods.h"

#include <float.h>

enum { MAX_ORDER = 5 };
/* The stepper is reset when its journal outgrows this many numbers, plus so many for each state. */
enum { JOURNAL_SIZE = 1 << 18, JOURNAL_SIZE_PER_STATE = 1 << 13 };
/* With no history a step sees only its ends, and whole periods of a wave could lie between them. So
 * it starts shorter, by a factor that is no round number. */
enum { FRESH_SHRINKS = 3 };
#define FRESH_SHRINKAGE 0.1618
#define NEGLIGIBLE 0.01 /* tolerances */
static const epi_shape number = EPI_SHAPE(double, 0, 0);

typedef struct {
    gsl_odeiv2_system system;
    gsl_odeiv2_step *stepper;
    int known;      /* how much of the journal the stepper has been through */
    bool replaying; /* numbers come from the journal, and do not go to it */
    int order;      /* of the latest attempt, at most */
} workspace;

static double *numbers(const epi_list *list, int index) { return epi_list_at(list, index); }

static void append(epi_ode_step *step, epi_list *list, const double *values, int count) {
    for (int i = 0; i < count; i++)
        *(double *)epi_list_push(step->ode->cx, list, number) = values[i];
}

/* Writes numbers to the journal, or while replaying reads them from it. */
static void exchange(epi_ode_step *step, double *values, int count) {
    workspace *w = step->own;
    epi_list *journal = &step->memory->journal;
    if (w->replaying)
        memcpy(values, numbers(journal, w->known), (size_t)count * sizeof *values);
    else
        append(step, journal, values, count);
    w->known += count;
}

/* The same for a matrix that is mostly zeros: each run of them is one number. */
static void exchange_matrix(epi_ode_step *step, double *matrix, size_t size) {
    const workspace *w = step->own;
    for (size_t i = 0; i < size; i++) {
        size_t next = i;
        while (!w->replaying && next + 1 < size && matrix[next] == 0) next++;
        double entry[] = {(double)next, matrix[next]};
        exchange(step, entry, 2);
        for (; i < (size_t)entry[0]; i++) matrix[i] = 0;
        matrix[i] = entry[1];
    }
}

/* The stepper evaluates only at the end of the step. */
static int rates(double t, const double *x, double *f, void *user) {
    epi_ode_step *step = user;
    if (!((workspace *)step->own)->replaying) epi_gsl_rates(step, step->t1, x, f);
    exchange(step, f, step->ode->n);
    if (epi_ode_irregular(step->ode, f) < 0) return GSL_SUCCESS;
    memmove(step->f1, f, (size_t)step->ode->n * sizeof *f);
    return GSL_FAILURE;
}

static void differences(epi_ode_step *step, double *matrix) {
    epi_ode *ode = step->ode;
    double *base = step->stages, *moved = step->stages + ode->stride;
    ode->rates(ode, step->t1, base);
    for (ptrdiff_t j = 0; j < ode->n; j++) {
        const double x = ode->x[j];
        ode->x[j] += sqrt(DBL_EPSILON) * fmax(fabs(x), fmax(ode->atol, fabs(step->h * base[j])));
        ode->rates(ode, step->t1, moved);
        for (ptrdiff_t i = 0; i < ode->n; i++)
            matrix[i * ode->n + j] = (moved[i] - base[i]) / (ode->x[j] - x);
        ode->x[j] = x;
    }
}

static int jacobian(double t, const double *x, double *matrix, double *by_time, void *user) {
    epi_ode_step *step = user;
    epi_ode *ode = step->ode;
    const size_t n = (size_t)ode->n;
    if (!((workspace *)step->own)->replaying) {
        memcpy(ode->x, x, n * sizeof *x);
        if (ode->jacobian)
            ode->jacobian(ode, step->t1, matrix);
        else
            differences(step, matrix);
        /* As for sqrt(x) at 0. Newton's method can do with a wrong entry, but not an infinite one.
         */
        for (size_t i = 0; i < n * n; i++)
            if (!isfinite(matrix[i])) matrix[i] = 0;
    }
    exchange_matrix(step, matrix, n * n);
    memset(by_time, 0, n * sizeof *by_time);
    return GSL_SUCCESS;
}

static void create(epi_ode_step *step) {
    workspace *w = step->own = EPI_NEW(step->ode->cx, workspace, 1);
    w->system = (gsl_odeiv2_system){rates, jacobian};
    w->stepper = epi_gsl_stepper(step, gsl_odeiv2_step_msbdf, &w->system);
}

/* GSL knows a retry by its unchanged time, so the count of accepted steps serves as that. */
static bool call_stepper(epi_ode_step *step, double *x, double *f0, double *f1) {
    workspace *w = step->own;
    double call[] = {(double)step->memory->journal_steps, step->h};
    exchange(step, call, 2);
    exchange(step, x, step->ode->n);
    exchange(step, f0, step->ode->n);
    return gsl_odeiv2_step_apply(w->stepper, call[0], call[1], x, step->error, f0, f1,
                                 &w->system) == GSL_SUCCESS;
}

static void replay(epi_ode_step *step) {
    workspace *w = step->own;
    w->replaying = true;
    while (w->known < epi_list_count(&step->memory->journal))
        call_stepper(step, step->x1, step->stages, step->f1);
    w->replaying = false;
}

/* `points` holds the rates at the latest solution, then for each solution, latest first, the size
 * of the step that led to it and its states. */
static double *point(const epi_ode_step *step, int age) {
    return numbers(&step->memory->points, step->ode->n + age * (step->ode->n + 1));
}

static int point_count(const epi_ode_step *step) {
    return (epi_list_count(&step->memory->points) - step->ode->n) / (step->ode->n + 1);
}

static void add_point(epi_ode_step *step, double h, const double *x, const double *f) {
    const int n = step->ode->n, known = point_count(step);
    const int kept = known < 0 ? 0 : known > MAX_ORDER ? MAX_ORDER : known;
    epi_list_resize(step->ode->cx, &step->memory->points, number, n + (kept + 1) * (n + 1));
    if (kept) memmove(point(step, 1), point(step, 0), (size_t)kept * ((size_t)n + 1) * sizeof h);
    *point(step, 0) = h;
    memcpy(point(step, 0) + 1, x, (size_t)n * sizeof *x);
    memcpy(numbers(&step->memory->points, 0), f, (size_t)n * sizeof *f);
}

static void reset(epi_ode_step *step) {
    workspace *w = step->own;
    gsl_odeiv2_step_reset(w->stepper);
    w->known = 0;
    epi_list_clear(&step->memory->journal);
    epi_list_clear(&step->memory->points);
    step->memory->accepted_order = step->memory->journal_steps = 0;
    add_point(step, 0, step->x0, step->f0);
}

/* The history is of use if no event has changed a state or a rate. A rate that comes from an
 * iteration, as in an algebraic loop, differs a little each time that it is asked for. */
static bool continues(const epi_ode_step *step) {
    const epi_ode *ode = step->ode;
    if (point_count(step) <= 0 ||
        memcmp(point(step, 0) + 1, step->x0, (size_t)ode->n * sizeof(double)) != 0)
        return false;
    const double *f = numbers(&step->memory->points, 0);
    for (int i = 0; i < ode->n; i++) {
        const double drift = fabs(f[i] - step->f0[i]) * step->memory->size;
        if (!(drift <= NEGLIGIBLE * (ode->atol + ode->rtol * fabs(step->x0[i])))) return false;
    }
    return true;
}

static void begin(epi_ode_step *step) {
    epi_ode_memory *memory = step->memory;
    const int64_t room = JOURNAL_SIZE + (int64_t)JOURNAL_SIZE_PER_STATE * step->ode->n;
    if (continues(step) && epi_list_count(&memory->journal) < room) {
        replay(step);
        return;
    }
    /* Restarts in quick succession must not shrink the step faster than it can grow. */
    const int64_t growths = memory->steps == 1 ? FRESH_SHRINKS : memory->journal_steps - 1;
    for (int i = 0; i < growths && i < FRESH_SHRINKS; i++) memory->size *= FRESH_SHRINKAGE;
    reset(step);
}

static bool attempt(epi_ode_step *step) {
    workspace *w = step->own;
    w->order = (int)gsl_odeiv2_step_order(w->stepper);
    /* After failures GSL may be two orders below its last good step, which it cannot handle. */
    if (w->order < step->memory->accepted_order - 1) {
        reset(step);
        w->order = 1;
    }
    epi_ode_copy(step->ode, step->x1, step->x0);
    return call_stepper(step, step->x1, step->f0, step->f1);
}

/* Each change of size costs a factorisation and some stability, so small gains are passed over. */
static double judge(epi_ode_step *step, double error) {
    const workspace *w = step->own;
    const double factor = pow(6 * error, -1.0 / (w->order + 1));
    const bool is_first = step->memory->journal_steps == 0;
    if (!(error <= 1)) return isfinite(error) ? fmax(factor, is_first ? 1e-4 : 0.1) : 0.25;
    add_point(step, step->h, step->x1, step->f1);
    step->memory->accepted_order = w->order;
    step->memory->journal_steps++;
    return factor < 1.5 ? 1 : fmin(factor, 10);
}

/* The polynomial that the formula itself rests on. */
static void interpolate(epi_ode_step *step) {
    const int order = ((workspace *)step->own)->order;
    const int count = order < point_count(step) ? order + 1 : point_count(step);
    double nodes[MAX_ORDER + 1] = {0, 1}, s = 0;
    const double *vectors[MAX_ORDER + 1] = {step->x0, step->x1};
    for (int age = 2; age < count; age++) {
        s -= *point(step, age - 1) / step->h;
        nodes[age] = s;
        vectors[age] = point(step, age) + 1;
    }
    epi_ode_step_fit(step, nodes, vectors, count);
}

const epi_method epi_bdf = {"bdf",
                            .order = 2,
                            .rtol = 1e-9,
                            .atol = 1e-12,
                            .stages = 2,
                            .attempt = attempt,
                            .interpolate = interpolate,
                            .create = create,
                            .begin = begin,
                            .judge = judge};
