/* Backward differentiation formulas of orders 1 to 5, for stiff systems: SUNDIALS' CVODE.
 *
 * CVODE's history cannot be copied. So run state holds the point at which it was last started, and
 * a journal of what it has been told since, and a clone has a new CVODE take the same steps again.
 * It is started anew at each discontinuity and when the journal is long, whether or not anyone
 * saves. Its time counts from that start, and it may be a little ahead of the last whole tick. */
#include "kernel/base/sundials.h"
#include "kernel/base/text.h"
#include "kernel/ode/ode.h"
#include "kernel/ode/sparse.h"
#include "kernel/ode/vectors.h"

#include <cvode/cvode.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_dense.h>
#include <sunlinsol/sunlinsol_spgmr.h>

/* The journal has a number for each step, and the rates too if they are external. */
enum { MOST_STEPS = 4000, MOST_EXTERNAL_NUMBERS = 1 << 18, MOST_EXTERNAL_PER_STATE = 1 << 12 };
enum {
    MOST_STEPS_PER_TICK = 100000,
    MOST_NANS = 1000,
    MOST_FOR_DIFFERENCES = 2000,
};
#define NEGLIGIBLE_DRIFT 0.01 /* tolerances */

typedef struct {
    epi_ode_step *step;
    SUNContext context;
    void *cvode;
    N_Vector x, work;
    SUNMatrix matrix; /* if it is dense */
    SUNLinearSolver solver;
    bool is_started; /* from the origin in the memory */
    bool replaying;  /* numbers come from the journal, and do not go to it */
    int nans;        /* rates that were not finite, in this step */
    int known;       /* how much of the journal it has been through */
    double now;
    epi_time reached;
    long failures, doubted; /* its rejected steps, and how many the tolerances have heard of */
} workspace;

/* The vectors in memory->origin, which a copy of the scales at the origin follows. */
enum { AT_ORIGIN, AT_END, RATES_AT_END, VECTORS };

static double *kept(const epi_ode_step *step, ptrdiff_t vector) {
    return (double *)step->memory->origin.items + vector * step->ode->n;
}

static size_t bytes_of(const epi_ode_step *step) { return (size_t)step->ode->n * sizeof(double); }

static double since_origin(const epi_ode_step *step, epi_time t) {
    return epi_time_seconds(t - step->memory->bdf.origin, step->ode->resolution);
}

static double model_time(const epi_ode_step *step, double elapsed) {
    return epi_time_seconds(step->memory->bdf.origin, step->ode->resolution) + elapsed;
}

/* Writes eight-byte numbers to the journal, or while replaying reads them from it. */
static void exchange(workspace *w, void *numbers, int count) {
    epi_list *journal = &w->step->memory->journal;
    const size_t size = (size_t)count * sizeof(double);
    if (!w->replaying) {
        epi_list_resize(w->step->ode->cx, journal, (epi_shape)EPI_SHAPE(double, 0, 0),
                        w->known + count);
        memcpy(epi_list_at(journal, w->known), numbers, size);
    } else if (w->known + count <= epi_list_count(journal)) {
        memcpy(numbers, epi_list_at(journal, w->known), size);
    }
    w->known += count;
}

/* What CVODE calls */

static int rates(double t, N_Vector x, N_Vector rates_out, void *user) {
    workspace *w = user;
    const epi_ode *ode = w->step->ode;
    double *f = NV_DATA_S(rates_out);
    if (!w->replaying || !ode->is_external)
        epi_ode_rates(w->step, model_time(w->step, t), NV_DATA_S(x), f);
    if (ode->is_external) exchange(w, f, ode->n);
    if (epi_ode_irregular(ode, f) < 0) return 0;
    if (!w->replaying) memcpy(w->step->f1, f, bytes_of(w->step));
    return w->replaying || ++w->nans < MOST_NANS ? 1 : -1;
}

static int weigh(N_Vector x, N_Vector weights, void *user) {
    const epi_ode_step *step = ((const workspace *)user)->step;
    const double *values = NV_DATA_S(x), *atol = epi_absolute_tolerances(step);
    const double rtol = step->ode->tolerances.rtol;
    double *restrict to = NV_DATA_S(weights);
    for (int i = 0, n = step->ode->n; i < n; i++) to[i] = 1 / (atol[i] + rtol * fabs(values[i]));
    return 0;
}

static const epi_jacobian *jacobian_at(const workspace *w, double t, N_Vector x) {
    epi_ode *ode = w->step->ode;
    memcpy(ode->x, NV_DATA_S(x), bytes_of(w->step));
    return ode->jacobian(ode, model_time(w->step, t));
}

static int dense_jacobian(double t, N_Vector x, N_Vector f, SUNMatrix to, void *user, N_Vector a,
                          N_Vector b, N_Vector c) {
    const workspace *w = user;
    const epi_jacobian *j = jacobian_at(w, t, x);
    for (int row = 0; row < w->step->ode->n; row++)
        for (int i = j->matrix.first[row]; i < j->matrix.first[row + 1]; i++)
            SUNDenseMatrix_Column(to, j->matrix.columns.items[i])[row] =
                epi_jacobian_finite_entry(j, i);
    return 0;
}

static int sparse_system(double t, N_Vector x, N_Vector f, SUNMatrix to, int may_reuse, int *is_new,
                         double gamma, void *user, N_Vector a, N_Vector b, N_Vector c) {
    const workspace *w = user;
    *is_new = !may_reuse;
    epi_sparse_solver_fill(w->solver, may_reuse ? NULL : jacobian_at(w, t, x), gamma);
    return 0;
}

/* Setting up */

static void free_workspace(void *arg) {
    workspace *w = arg;
    CVodeFree(&w->cvode);
    SUNLinSolFree(w->solver);
    SUNMatDestroy(w->matrix);
    N_VDestroy(w->x);
    N_VDestroy(w->work);
    if (w->context) SUNContext_Free(&w->context);
}

static void require(const workspace *w, bool condition) {
    const epi_ode *ode = w->step->ode;
    if (!condition) epi_raise(ode->cx, "there is not enough memory to solve for %d states", ode->n);
}

/* A matrix that is too large to hold is only multiplied with. */
static void choose_linear_solver(workspace *w, const epi_jacobian *j) {
    const sunindextype n = w->step->ode->n;
    if (j && n > EPI_FEW_STATES) {
        SUNMatrix matrix;
        w->solver = epi_sparse_solver_new(j, w->step->ode->n, w->context, &matrix);
        require(w, w->solver && !CVodeSetLinearSolver(w->cvode, w->solver, matrix) &&
                       !CVodeSetLinSysFn(w->cvode, sparse_system));
        return;
    }
    if (n <= MOST_FOR_DIFFERENCES) {
        w->matrix = SUNDenseMatrix(n, n, w->context);
        require(w, w->matrix);
        w->solver = SUNLinSol_Dense(w->x, w->matrix, w->context);
    } else {
        w->solver = SUNLinSol_SPGMR(w->x, SUN_PREC_NONE, 0, w->context);
    }
    require(w, w->solver && !CVodeSetLinearSolver(w->cvode, w->solver, w->matrix));
    if (j) CVodeSetJacFn(w->cvode, dense_jacobian);
    /* With a Jacobian from a much stiffer time, Newton's method would accept any prediction. */
    CVodeSetJacEvalFrequency(w->cvode, 1);
}

static workspace *new_workspace(epi_ode_step *step) {
    epi_ode *ode = step->ode;
    epi_arena *heap = epi_use_arena(ode->cx, ode->arena);
    workspace *w = EPI_NEW(ode->cx, workspace, 1);
    epi_defer(ode->cx, free_workspace, w);
    epi_use_arena(ode->cx, heap);
    w->step = step;
    w->context = epi_sundials_context();
    require(w, w->context);
    require(w, (w->x = epi_vector_new(ode->n, w->context)) && (w->work = N_VClone(w->x)));
    N_VConst(0, w->x);
    require(w,
            (w->cvode = CVodeCreate(CV_BDF, w->context)) && !CVodeInit(w->cvode, rates, 0, w->x));
#if SUNDIALS_VERSION_MAJOR < 7
    CVodeSetErrFile(w->cvode, NULL);
#endif
    CVodeSetUserData(w->cvode, w);
    CVodeWFtolerances(w->cvode, weigh);
    CVodeSetMaxHnilWarns(w->cvode, -1);
    CVodeSetMaxErrTestFails(w->cvode, 30);
    CVodeSetMaxConvFails(w->cvode, 30);
    choose_linear_solver(w, ode->jacobian(ode, step->t0));
    return step->own = w;
}

/* Starting, and playing back */

static void go_to_origin(workspace *w) {
    const epi_ode_step *step = w->step;
    memcpy(NV_DATA_S(w->x), kept(step, AT_ORIGIN), bytes_of(step));
    CVodeReInit(w->cvode, 0, w->x);
    w->is_started = true;
    w->known = 0;
    w->now = 0;
    w->reached = step->memory->bdf.origin;
    w->failures = w->doubted = 0;
}

/* The rates at a point of no special kind near the origin, which tell whether they are still the
 * same functions. */
static uint64_t fingerprint(const epi_ode_step *step) {
    epi_ode *ode = step->ode;
    const double *x = kept(step, AT_ORIGIN);
    for (int i = 0; i < ode->n; i++)
        ode->x[i] = (x[i] != 0 ? x[i] : 1e-3) * (1 + 1e-3 / (M_PI + i));
    ode->tape_rates(ode, model_time(step, 1e-3), step->spare);
    return epi_hash(EPI_HASH_START, step->spare, bytes_of(step));
}

static void restart(workspace *w) {
    epi_ode_step *step = w->step;
    epi_ode_memory *memory = step->memory;
    epi_scales_follow(step, step->x0, step->t0, 0, step->is_fresh);
    const int count = epi_list_count(&memory->scales);
    epi_list_resize(step->ode->cx, &memory->origin, (epi_shape)EPI_SHAPE(double, 0, 0),
                    VECTORS * step->ode->n + count);
    memcpy(kept(step, AT_ORIGIN), step->x0, bytes_of(step));
    memcpy(kept(step, VECTORS), memory->scales.items, (size_t)count * sizeof(double));
    epi_list_clear(&memory->journal);
    memory->bdf.origin = step->start;
    memory->bdf.fingerprint = fingerprint(step);
    go_to_origin(w);
}

/* One of CVODE's own steps. Returns whether it succeeded. */
static bool advance(workspace *w, epi_time limit) {
    epi_ode_step *step = w->step;
    const bool is_first = !w->known, is_fresh = step->is_fresh;
    exchange(w, &limit, 1);
    double size;
    CVodeGetCurrentStep(w->cvode, &size);
    if (!is_first) epi_scales_follow(step, NV_DATA_S(w->x), model_time(step, w->now), size, false);
    step->is_fresh = false;
    if (w->doubted < w->failures)
        epi_scales_doubt(step, NV_DATA_S(w->x), model_time(step, w->now), size);
    step->is_fresh = is_fresh;
    w->doubted = w->failures;

    const double stop = since_origin(step, limit);
    CVodeSetStopTime(w->cvode, stop);
    const int flag = CVode(w->cvode, stop, w->x, &w->now, CV_ONE_STEP);
    long errors, divergences;
    CVodeGetNumErrTestFails(w->cvode, &errors);
    CVodeGetNumStepSolveFails(w->cvode, &divergences);
    w->failures = errors + divergences;
    const epi_time whole = step->memory->bdf.origin + (epi_time)(w->now / step->ode->resolution);
    w->reached = flag == CV_TSTOP_RETURN || whole > limit ? limit : whole;
    return flag >= 0;
}

static bool read_states(const workspace *w, epi_time t, double *x) {
    if (CVodeGetDky(w->cvode, since_origin(w->step, t), 0, w->work)) return false;
    memcpy(x, NV_DATA_S(w->work), bytes_of(w->step));
    return true;
}

/* Returns whether it has got to the same point, which it may not with another maths library. */
static bool replay(workspace *w) {
    epi_ode_step *step = w->step;
    const epi_list *scales = &step->memory->scales;
    const size_t size = (size_t)scales->count * sizeof(double);
    const void *present = memcpy(epi_alloc(step->ode->cx, size), scales->items, size);
    memcpy(scales->items, kept(step, VECTORS), size);
    go_to_origin(w);
    bool is_whole = w->replaying = true;
    while (is_whole && w->known < epi_list_count(&step->memory->journal)) is_whole = advance(w, 0);
    w->replaying = false;
    memcpy(scales->items, present, size);
    return is_whole && read_states(w, step->start, step->x1) &&
           memcmp(step->x1, step->x0, bytes_of(step)) == 0;
}

/* The history is of use if no event has changed a state or a rate. A rate that comes from an
 * iteration, as in an algebraic loop, differs a little each time that it is asked for. */
static bool continues(const epi_ode_step *step) {
    const epi_ode *ode = step->ode;
    const epi_ode_memory *memory = step->memory;
    const int64_t room = ode->is_external
                             ? MOST_EXTERNAL_NUMBERS + (int64_t)MOST_EXTERNAL_PER_STATE * ode->n
                             : MOST_STEPS;
    if (epi_list_count(&memory->origin) != VECTORS * ode->n + epi_list_count(&memory->scales) ||
        memory->bdf.end != step->start || memory->journal.count >= room ||
        (step->is_fresh && memory->bdf.fingerprint != fingerprint(step)) ||
        memcmp(kept(step, AT_END), step->x0, bytes_of(step)) != 0)
        return false;
    for (int i = 0; i < ode->n; i++) {
        const double drift = fabs(kept(step, RATES_AT_END)[i] - step->f0[i]) * memory->size;
        if (!(drift <= NEGLIGIBLE_DRIFT * epi_tolerance_at(step, i, step->x0[i]))) return false;
    }
    return true;
}

/* Steps */

/* A step that CVODE has taken in several parts has only the last for its dense output, so it ends
 * at the first tick. */
static bool reach_next_tick(workspace *w, epi_time limit) {
    epi_ode_step *step = w->step;
    int parts = 0;
    for (; w->reached <= step->start; parts++)
        if (parts == MOST_STEPS_PER_TICK || !advance(w, limit)) return false;
    const epi_time end = w->reached < limit ? w->reached : limit;
    epi_ode_step_end_at(step, parts > 1 ? step->start + 1 : end);
    if (!read_states(w, step->end, step->x1)) return false;
    epi_ode_copy(step->ode, step->ode->x, step->x1);
    step->ode->rates(step->ode, step->t1, step->f1);
    return true;
}

static void blame(const workspace *w, epi_ode_step_result *result) {
    const epi_ode_step *step = w->step;
    int irregular = w->nans ? epi_ode_irregular(step->ode, step->f1) : -1;
    /* Steps that were lost in rounding before anything overflowed have collapsed. */
    if (irregular >= 0 && isinf(step->f1[irregular]) && w->now + step->memory->size == w->now)
        irregular = -1;
    result->verdict = irregular < 0 ? EPI_STEP_COLLAPSED : EPI_STEP_IRREGULAR;
    double worst = 0;
    for (int i = 0; irregular < 0 && i < step->ode->n; i++) {
        const double haste = fabs(step->f0[i]) / epi_tolerance_at(step, i, step->x0[i]);
        if (haste > worst) result->culprit = i;
        worst = fmax(worst, haste);
    }
    if (irregular >= 0) result->culprit = irregular;
}

static epi_ode_step_result take(epi_ode_step *step, epi_time limit) {
    workspace *w = step->own ? step->own : new_workspace(step);
    epi_ode_memory *memory = step->memory;
    epi_ode_step_result result = {0};
    bool goes_on = continues(step) && (w->is_started || replay(w));
    w->nans = 0;
    for (;; goes_on = false) {
        if (!goes_on) restart(w);
        const long failures = w->failures;
        const bool has_stepped = reach_next_tick(w, limit);
        result.rejections += (int)(w->failures - failures);
        CVodeGetCurrentStep(w->cvode, &memory->size);
        if (has_stepped && epi_ode_irregular(step->ode, step->f1) < 0) break;
        /* The states may have run away, and taken their scales along. */
        memcpy(memory->scales.items, kept(step, VECTORS), memory->scales.count * sizeof(double));
        /* Newton's last correction has left the domain of the rates. */
        w->nans += has_stepped;
        if (has_stepped && step->end - step->start > 1) {
            limit = step->start + (step->end - step->start) / 2;
        } else if (!goes_on) {
            blame(w, &result);
            break;
        }
    }
    result.has_met_nan = w->nans;
    memory->bdf.end = result.verdict == EPI_STEP_TAKEN ? step->end : EPI_NEVER;
    memcpy(kept(step, AT_END), step->x1, bytes_of(step));
    memcpy(kept(step, RATES_AT_END), step->f1, bytes_of(step));
    return result;
}

/* The polynomial that the formula itself rests on, tilted so that it starts exactly at x0. */
static void interpolate(epi_ode_step *step) {
    const workspace *w = step->own;
    const ptrdiff_t stride = step->ode->stride;
    CVodeGetLastOrder(w->cvode, &step->degree);
    const int degree = step->degree;
    double factor = 1, *c = step->dense;
    epi_ode_copy(step->ode, c, step->x1);
    for (int k = 1; k <= degree; k++) {
        const bool exists = !CVodeGetDky(w->cvode, since_origin(step, step->end), k, w->work);
        factor *= step->h / k;
        for (int i = 0; i < step->ode->n; i++)
            c[k * stride + i] = exists ? factor * NV_DATA_S(w->work)[i] : 0;
    }
    for (int k = 0; k < degree; k++)
        for (int j = degree - 1; j >= k; j--)
            for (int i = 0; i < stride; i += EPI_LANES)
                EPI_LANES_AT(c + j * stride + i) -= EPI_LANES_AT(c + (j + 1) * stride + i);
    for (int i = 0; i < stride; i += EPI_LANES) {
        EPI_LANES_AT(c + stride + i) += EPI_LANES_AT(c + i) - EPI_LANES_AT(step->x0 + i);
        EPI_LANES_AT(c + i) = EPI_LANES_AT(step->x0 + i);
    }
}

const epi_ode_method epi_bdf = {2, .interpolate = interpolate, .take = take};
