/* The numerical core of the accurate solvers: x' = f(t, x), and methods that step it. */
#ifndef EPI_DIRECTORS_ACCURATE_ODE_H
#define EPI_DIRECTORS_ACCURATE_ODE_H

#include "kernel/base/simd.h"
#include "kernel/tape/interval.h"
#include "kernel/value/list.h"

/* Every vector has `stride` elements: the n states, then zeros to fill whole lanes. */
static inline int epi_stride_of(int n) { return ((n - 1) / EPI_LANES + 1) * EPI_LANES; }

typedef struct epi_ode {
    epi_ctx *cx;
    int n, stride;
    double *x; /* where the two functions are evaluated */
    void (*rates)(struct epi_ode *ode, double t, double *f);
    /* By rows, n by n. NULL leaves it to differences. */
    void (*jacobian)(struct epi_ode *ode, double t, double *matrix);
    double rtol, atol;
} epi_ode;

/* What a solver carries from one step to the next. It is run state. */
typedef struct {
    epi_list points;  /* bdf: its latest solutions */
    epi_list journal; /* bdf: all that GSL's stepper has been told since it was last reset */
    double size;      /* of the next step; 0 at first */
    double log_error; /* the binary logarithm, for the last accepted step */
    double event_gap; /* about how far apart events have lately been, in seconds; 0 at first */
    int64_t steps;    /* accepted so far */
    int64_t stiff_checks;
    int64_t accepted_order, journal_steps;
    int64_t has_sampled; /* a guard could not be bounded, and that has been said */
} epi_ode_memory;

/* That of the dense output of dopri5, for which loops are unrolled. */
enum { EPI_USUAL_DEGREE = 4 };

/* One step. */
typedef struct {
    double t0, t1, h; /* h is exact, where t1 - t0 is rounded */
    double *x0, *f0, *x1, *f1;
    double *error; /* of each state, as estimated by an attempt */
    /* x(t0 + s h) is the sum of dense[k * stride + i] s^k. Degree 0: not yet computed. */
    double *dense;
    int degree;
    double *stages; /* a method's workspace */
    double *spare;  /* likewise */
    void *own;      /* likewise */
    epi_ode *ode;
    epi_ode_memory *memory;
} epi_ode_step;

typedef struct {
    const char *name;
    int order;         /* of the error estimate, plus one; 0 for a fixed step */
    double stability;  /* an explicit method is stable up to this h |λ| */
    double rtol, atol; /* by default */
    int stages;        /* vectors of workspace */
    /* From x0 and f0, computes x1, f1 and the error. Returns false if it could not. */
    bool (*attempt)(epi_ode_step *step);
    /* Computes the dense output of the latest attempt. It must not affect later steps. */
    void (*interpolate)(epi_ode_step *step);

    /* The rest is optional. */

    void (*create)(epi_ode_step *step);
    /* Before the attempts at a step. */
    void (*begin)(epi_ode_step *step);
    /* Learns the error, in tolerances, and returns the factor for the size of the next attempt. */
    double (*judge)(epi_ode_step *step, double error);
} epi_method;

extern const epi_method epi_euler, epi_rk4, epi_dopri5, epi_rk8pd, epi_bdf;

/* A step's vectors and workspace, in cx->arena. */
void epi_ode_step_create(epi_ode_step *step, const epi_method *method, epi_ode *ode);

/* Sets the dense output to the polynomial through `count` vectors at the fractions `nodes` of the
 * step. A node that repeats the one before it gives the derivative there. */
void epi_ode_step_fit(epi_ode_step *step, const double *nodes, const double *const *vectors,
                      int count);

static inline double epi_ode_step_value(const epi_ode_step *step, int state, double s) {
    const double *c = step->dense + state;
    const ptrdiff_t stride = step->ode->stride;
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
    for (int i = 0, stride = ode->stride; i < stride; i += EPI_LANES)
        EPI_LANES_AT(to + i) = EPI_LANES_AT(from + i);
}

/* The index of the first element that is infinite or NaN, or -1. */
static inline int epi_ode_irregular(const epi_ode *ode, const double *vector) {
    for (int i = 0; i < ode->n; i++)
        if (!isfinite(vector[i])) return i;
    return -1;
}

/* The outcome of epi_ode_step_take. */
typedef struct {
    enum { EPI_STEP_TAKEN, EPI_STEP_COLLAPSED, EPI_STEP_IRREGULAR } verdict;
    epi_time end;
    int rejections;
    int culprit; /* the state behind a failure */
} epi_ode_step_result;

/* Takes one step from x0 and f0, of whole ticks and to `limit` at most. A fixed step goes all the
 * way. Where one tick is too long it is crossed in several steps, and has no dense output. */
epi_ode_step_result epi_ode_step_take(epi_ode_step *step, const epi_method *method, epi_time start,
                                      epi_time limit, double resolution);

enum { EPI_STIFFNESS_PERIOD = 256 };

/* Once in so many steps of an explicit method: whether a mode that has died out has long been what
 * limits it. If so, returns the state that has most of it; otherwise -1. It says so only once. */
int epi_ode_step_stiffness(epi_ode_step *step, const epi_method *method);

#endif
