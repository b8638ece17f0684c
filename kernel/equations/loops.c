/* Solving the loops that are not linear, by KINSOL's Newton method with a line search. */
#include "kernel/base/sundials.h"
#include "kernel/equations/machine.h"

#include <float.h>
#include <kinsol/kinsol.h>
#include <nvector/nvector_serial.h>
#include <sunlinsol/sunlinsol_klu.h>
#include <sunmatrix/sunmatrix_sparse.h>

/* Residuals relative to what they add up: the aim, and the most that counts as a solution. */
#define AIM (8 * DBL_EPSILON)
#define TOLERANCE 1e-11

enum { MOST_ITERATIONS = 100, REFINEMENTS = 4, RESTARTS = 12, LONGEST_CHAIN = 500 };

typedef struct epi_eq_solver {
    epi_eq_machine *m;
    const epi_eq_loop *loop;
    uint64_t solved_in; /* an epoch */
    SUNContext context;
    void *kinsol;
    N_Vector unknowns, ones, weights;
    SUNMatrix jacobian;
    SUNLinearSolver klu;
} solver;

static double *iterates_of(const solver *s) { return s->m->iterates + s->loop->first_place; }

static void move_to(const solver *s, const double *x) {
    memcpy(iterates_of(s), x, (size_t)s->loop->count * sizeof *x);
    s->m->inner_epoch = ++s->m->clock;
}

/* A value that is not finite makes KINSOL shorten its step. */
static int residuals(N_Vector x, N_Vector f, void *user) {
    const solver *s = user;
    move_to(s, N_VGetArrayPointer(x));
    double *values = N_VGetArrayPointer(f);
    bool is_finite = true;
    for (int i = 0; i < s->loop->count; i++)
        is_finite &= isfinite(values[i] = epi_eq_read(s->m, s->loop->residuals[i])) != 0;
    return !is_finite;
}

static int jacobian(N_Vector x, N_Vector f, SUNMatrix matrix, void *user, N_Vector spare,
                    N_Vector another) {
    const solver *s = user;
    const epi_eq_loop *loop = s->loop;
    move_to(s, N_VGetArrayPointer(x));
    bool is_finite = true;
    for (int i = 0; i <= loop->count; i++)
        SUNSparseMatrix_IndexPointers(matrix)[i] = loop->row_starts[i];
    for (int k = 0; k < loop->row_starts[loop->count]; k++) {
        SUNSparseMatrix_IndexValues(matrix)[k] = loop->columns[k];
        is_finite &=
            isfinite(SUNSparseMatrix_Data(matrix)[k] = epi_eq_read(s->m, loop->partials[k])) != 0;
    }
    return is_finite ? 0 : -1;
}

static void release(void *resource) {
    solver *s = resource;
    KINFree(&s->kinsol);
    SUNLinSolFree(s->klu);
    SUNMatDestroy(s->jacobian);
    N_VDestroy(s->unknowns);
    N_VDestroy(s->ones);
    N_VDestroy(s->weights);
    if (s->context) SUNContext_Free(&s->context);
}

static bool set_up(solver *s) {
    const int count = s->loop->count;
    if (!(s->context = epi_sundials_context()) ||
        !(s->unknowns = N_VNew_Serial(count, s->context)) || !(s->ones = N_VClone(s->unknowns)) ||
        !(s->weights = N_VClone(s->unknowns)) ||
        !(s->jacobian =
              SUNSparseMatrix(count, count, s->loop->row_starts[count], CSR_MAT, s->context)) ||
        !(s->klu = SUNLinSol_KLU(s->unknowns, s->jacobian, s->context)) ||
        !(s->kinsol = KINCreate(s->context)))
        return false;
#if SUNDIALS_VERSION_MAJOR < 7
    KINSetErrFile(s->kinsol, NULL);
#endif
    N_VConst(1, s->ones);
    return !KINInit(s->kinsol, residuals, s->unknowns) && !KINSetUserData(s->kinsol, s) &&
           !KINSetLinearSolver(s->kinsol, s->klu, s->jacobian) &&
           !KINSetJacFn(s->kinsol, jacobian) && !KINSetMaxSetupCalls(s->kinsol, 1) &&
           !KINSetNumMaxIters(s->kinsol, MOST_ITERATIONS) && !KINSetFuncNormTol(s->kinsol, AIM) &&
           !KINSetScaledStepTol(s->kinsol, 1e-30) && !KINSetMaxNewtonStep(s->kinsol, DBL_MAX / 4);
}

static solver *solver_of(epi_eq_machine *m, int loop) {
    if (!m->solvers) {
        m->solvers = EPI_EQ_NEW(m, solver *, m->plan->loops.count);
        m->iterates = EPI_EQ_NEW(m, double, m->plan->place_count);
    }
    if (m->solvers[loop]) return m->solvers[loop];
    solver *s = EPI_EQ_NEW(m, solver, 1);
    *s = (solver){m, &m->plan->loops.items[loop]};
    epi_arena *heap = epi_use_arena(m->a->cx, &m->arena);
    epi_defer(m->a->cx, release, s);
    epi_use_arena(m->a->cx, heap);
    if (!set_up(s)) epi_fail(m->a, "out of memory");
    return m->solvers[loop] = s;
}

/* Weighs each residual by the size of its parts at the present unknowns. Returns the worst
 * equation. */
static int weigh(const solver *s, double *worst) {
    const epi_eq_loop *loop = s->loop;
    const double *x = N_VGetArrayPointer(s->unknowns);
    double *weights = N_VGetArrayPointer(s->weights);
    move_to(s, x);
    int culprit = 0;
    *worst = 0;
    for (int i = 0; i < loop->count; i++) {
        double scale = epi_eq_read(s->m, loop->scales[i]);
        for (int k = loop->row_starts[i]; k < loop->row_starts[i + 1]; k++) {
            const double part = fabs(epi_eq_read(s->m, loop->partials[k]) * x[loop->columns[k]]);
            if (isfinite(part)) scale += part;
        }
        weights[i] = scale > 0x1p-500 && isfinite(scale) ? 1 / scale : 1;
        const double error = fabs(epi_eq_read(s->m, loop->residuals[i])) * weights[i];
        if (error <= *worst) continue;
        *worst = isnan(error) ? INFINITY : error;
        culprit = i;
    }
    return culprit;
}

/* The weights follow the solution, so a guess that is far off takes more than one solve. */
static bool converge(solver *s, int *culprit) {
    double error, before = INFINITY;
    for (int round = 0;; round++) {
        *culprit = weigh(s, &error);
        if (error <= (round ? TOLERANCE : AIM)) return true;
        if (round == REFINEMENTS || !isfinite(error) || error == before) return error <= TOLERANCE;
        before = error;
        if (KINSol(s->kinsol, s->unknowns, KIN_LINESEARCH, s->ones, s->weights) == KIN_LSETUP_FAIL)
            SUNLinSol_KLUReInit(s->klu, s->jacobian, s->loop->row_starts[s->loop->count],
                                SUNKLU_REINIT_PARTIAL);
    }
}

/* From the latest solution; then, since Newton's method cannot leave a singular point, from ever
 * farther to either side. Within a step a shorter one is the better cure. */
static void solve(solver *s) {
    epi_eq_machine *m = s->m;
    const epi_eq_loop *loop = s->loop;
    const epi_eq_state *state = m->a->state;
    double *x = N_VGetArrayPointer(s->unknowns);
    const bool was_lenient = m->is_lenient;
    const int restarts = was_lenient && !state->is_fresh ? 2 : RESTARTS;
    bool is_solved = false;
    int culprit = 0;
    m->is_lenient = true;
    for (int attempt = 0; attempt <= restarts && !is_solved; attempt++) {
        const double reach =
            attempt ? (attempt % 2 ? 1e-3 : -1e-3) * pow(10, (attempt - 1) >> 1) : 0;
        for (int i = 0; i < loop->count; i++) {
            const double guess = epi_eq_stored(m, loop->first_place + i);
            x[i] = guess + reach * (guess != 0 ? fabs(guess) : 1) * (1 + (i % 7) / 8.0);
        }
        is_solved = converge(s, &culprit);
    }
    m->is_lenient = was_lenient;
    if (is_solved) return;
    for (int i = 0; i < loop->count; i++) iterates_of(s)[i] = NAN;
    if (was_lenient) return;
    epi_eq_fail(m->a->cx, loop->places[culprit],
                "no value of %s was found that solves this equation%s, starting from %s = %g; %s",
                epi_eq_list_cells(m->a->cx, m->plan, loop->cells, loop->count),
                loop->count > 1 ? " and the others of its loop" : "",
                epi_eq_cell_name(m->a->cx, m->plan, loop->cells[0]),
                epi_eq_stored(m, loop->first_place),
                state->is_fresh ? "there may be none, or it may need a closer guess"
                                : "the solution may end here");
}

double epi_eq_solution(epi_eq_machine *m, int loop, int unknown) {
    solver *s = solver_of(m, loop);
    if (s->solved_in != m->epoch) {
        if (++m->a->cx->depth > LONGEST_CHAIN)
            epi_fail(m->a, "more than %d loops wait for each other in a chain", LONGEST_CHAIN);
        solve(s);
        m->a->cx->depth--;
        s->solved_in = m->epoch;
    }
    return iterates_of(s)[unknown];
}
