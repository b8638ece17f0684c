/* x' = f(t, x), and the methods that step it. */
#ifndef EPI_KERNEL_ODE_H
#define EPI_KERNEL_ODE_H

#include "kernel/base/simd.h"
#include "kernel/base/time.h"
#include "kernel/system/jacobian.h"
#include "kernel/tape/interval.h"
#include "kernel/value/list.h"

/* Every vector has `stride` elements: the n states, then zeros to fill whole lanes. */
static inline int epi_stride_of(int n) { return ((n - 1) / EPI_LANES + 1) * EPI_LANES; }

/* A step may put an error of rtol |x| + atol into a state x. */
typedef struct {
    double rtol;
    double atol;    /* the most that it may be */
    double share;   /* otherwise it is this much of the state's scale; 0 if it is fixed */
    bool is_strict; /* a state whose rate is proportional to it has almost none */
} epi_tolerances;

struct epi_ode_step;

typedef struct epi_ode {
    epi_ctx *cx;
    epi_arena *arena; /* for what lasts as long as it does */
    int n, stride;
    double resolution;
    double *x; /* where the functions are evaluated */
    void (*rates)(struct epi_ode *ode, double t, double *f);
    /* The rest is needed only by epi_ode_step_take. */
    /* A bound on the rounding error of each rate. */
    void (*rounding)(struct epi_ode *ode, double t, double *errors);
    /* The Jacobian, made if need be and then evaluated. NULL leaves it to differences. */
    const epi_jacobian *(*jacobian)(struct epi_ode *ode, double t);
    /* `rates`, leaving out those that are external. */
    void (*tape_rates)(struct epi_ode *ode, double t, double *f);
    bool is_external; /* some rates are not on the tape, and cannot be asked for again later */
    epi_tolerances tolerances;
    const struct epi_scale_hint *hints; /* by state */
    /* Optional: in place of a method's `attempt`, unless it returns false. */
    bool (*shortcut)(struct epi_ode_step *step);
} epi_ode;

/* What a solver carries from one step to the next. It is run state. */
typedef struct {
    epi_list scales;     /* doubles, of which the first are the states' absolute tolerances */
    epi_list origin;     /* bdf: doubles from which it has started, and where it has got to */
    epi_list journal;    /* bdf: all that it has been told since */
    double size;         /* of the next step */
    double log_error;    /* the binary logarithm, for the last accepted step */
    double event_gap;    /* about how far apart events have lately been, in seconds; 0 at first */
    int64_t steps;       /* accepted so far */
    epi_time early;      /* the tick before a jump at which a step has last ended */
    int64_t has_sampled; /* a guard could not be bounded, and that has been said */
    struct {
        epi_time origin, end;
        uint64_t fingerprint;
    } bdf;
    struct {
        int64_t proofs;   /* checks in a row that have found it */
        int64_t steps;    /* since the last check */
        int64_t patience; /* how many come before the next, as a power of two */
        int64_t is_stiff; /* the stiff method is in use */
        epi_time since;   /* the last check */
        double reach;     /* h |λ| as the explicit method left off */
    } stiffness;
} epi_ode_memory;

/* That of the dense output of dopri5, for which loops are unrolled. */
enum { EPI_USUAL_DEGREE = 4 };

/* One step. */
typedef struct epi_ode_step {
    epi_time start, end;
    double t0, t1, h; /* h is exact, where t1 - t0 is rounded */
    double *x0, *f0, *x1, *f1;
    double *error; /* of each state, as estimated by an attempt */
    /* x(t0 + s h) is the sum of dense[k * stride + i] s^k. Degree 0: not yet computed. */
    double *dense;
    int degree;
    bool is_fresh;  /* it follows a discontinuity */
    double *stages; /* a method's workspace */
    double *spare;  /* likewise */
    void *own;      /* likewise; NULL until the method makes it */
    epi_ode *ode;
    epi_ode_memory *memory;
} epi_ode_step;

typedef struct {
    enum { EPI_STEP_TAKEN, EPI_STEP_COLLAPSED, EPI_STEP_IRREGULAR, EPI_STEP_TOO_STIFF } verdict;
    int rejections;
    int culprit;      /* the state behind a failure */
    bool has_met_nan; /* in some attempt */
} epi_ode_step_result;

/* An explicit method. Its slopes are f0, those in the workspace, and f1, which is always the last.
 */
enum { EPI_SLOPES = 7 };
typedef struct {
    int count; /* of stages after the start; the last is at the end of the step */
    struct {
        double node, weights[EPI_SLOPES];
    } stages[EPI_SLOPES - 1];
    double error[EPI_SLOPES];
} epi_butcher_table;

typedef struct epi_ode_method {
    int order;        /* of the error estimate, plus one; 0 for a fixed step */
    double stability; /* an explicit method is stable up to this h |λ| */
    /* From x0 and f0, computes x1, f1 and the error. Returns false if it could not. */
    bool (*attempt)(epi_ode_step *step);
    /* Computes the dense output of the latest step. It must not affect later steps. */
    void (*interpolate)(epi_ode_step *step);
    const epi_butcher_table *table; /* optional: what `attempt` does */
    /* In place of `attempt`, for a method that chooses its own steps: epi_ode_step_take. */
    epi_ode_step_result (*take)(epi_ode_step *step, epi_time limit);
} epi_ode_method;

extern const epi_ode_method epi_euler, epi_rk4, epi_dopri5, epi_rk8pd, epi_bdf;

/* A step's vectors and workspace, in cx->arena. */
void epi_ode_step_create(epi_ode_step *step, epi_ode *ode);

/* Sets the dense output to the polynomial through `count` vectors at the fractions `nodes` of the
 * step. A node that repeats the one before it gives the derivative there. */
void epi_ode_step_fit(epi_ode_step *step, const double *nodes, const double *const *vectors,
                      int count);

static inline double epi_ode_step_value(const epi_ode_step *step, int state, double s) {
    const double *c = step->dense + state;
    const ptrdiff_t stride = step->ode->stride;
    if (step->degree == EPI_USUAL_DEGREE)
        return (((c[4 * stride] * s + c[3 * stride]) * s + c[2 * stride]) * s + c[stride]) * s + *c;
    double sum = c[step->degree * stride];
    for (int k = step->degree - 1; k >= 0; k--) sum = sum * s + c[k * stride];
    return sum;
}

/* The same for all states, with the same bits. */
void epi_ode_step_values(const epi_ode_step *step, double s, double *x);

/* Makes the end of the latest step the start of the next. */
static inline void epi_ode_step_advance(epi_ode_step *step) {
    double *x = step->x0, *f = step->f0;
    step->x0 = step->x1;
    step->f0 = step->f1;
    step->x1 = x;
    step->f1 = f;
}

static inline void epi_ode_copy(const epi_ode *ode, double *to, const double *from) {
    const int stride = ode->stride;
    int i = 0;
    do EPI_LANES_AT(to + i) = EPI_LANES_AT(from + i);
    while ((i += EPI_LANES) < stride);
}

/* The index of the first element that is infinite or NaN, or -1. */
static inline int epi_ode_irregular(const epi_ode *ode, const double *vector) {
    for (int i = 0; i < ode->n; i++)
        if (!isfinite(vector[i])) return i;
    return -1;
}

/* The rates, for vectors that have no padding. */
static inline void epi_ode_rates(const epi_ode_step *step, double t, const double *x, double *f) {
    const size_t size = (size_t)step->ode->n * sizeof *x;
    memcpy(step->ode->x, x, size);
    step->ode->rates(step->ode, t, step->spare);
    memcpy(f, step->spare, size);
}

static inline void epi_ode_step_end_at(epi_ode_step *step, epi_time end) {
    step->end = end;
    step->t1 = (double)end * step->ode->resolution;
    step->h = (double)(end - step->start) * step->ode->resolution;
}

/* Takes one step from `start`, x0 and f0, of whole ticks and to `limit` at most. A fixed step goes
 * all the way. Where one tick is too long it is crossed in several steps, and has no dense output;
 * but if `may_give_up`, an explicit method does not try that. */
epi_ode_step_result epi_ode_step_take(epi_ode_step *step, const epi_ode_method *method,
                                      epi_time limit, bool may_give_up);

/* How many steps the states would have taken over the latest attempt, each on its own. */
double epi_ode_step_demand(const epi_ode_step *step, int order);

/* The spectral radius of the Jacobian at the end of the step, and the state that has most of the
 * fastest mode. It overwrites the error. */
double epi_ode_fastest_rate(epi_ode_step *step, int *state);

/* scales.c */

typedef struct epi_scale_hint {
    double nominal;       /* a scale that it has from the start, or 0 */
    bool is_proportional; /* its rate is zero whenever it is */
    bool is_external;
} epi_scale_hint;

static inline const double *epi_absolute_tolerances(const epi_ode_step *step) {
    return (const double *)step->memory->scales.items;
}

static inline double epi_tolerance_at(const epi_ode_step *step, int state, double x) {
    return epi_absolute_tolerances(step)[state] + step->ode->tolerances.rtol * fabs(x);
}

/* Before each step, of about h from x at t: keeps the absolute tolerances up with the states. */
void epi_scales_follow(epi_ode_step *step, const double *x, double t, double h, bool is_fresh);
/* The same after a step was rejected, in case rounding alone was to blame. */
void epi_scales_doubt(epi_ode_step *step, const double *x, double t, double h);

#endif
