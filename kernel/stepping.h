/* Taking part in the steps of an ODE solver: having continuous state, having guards, and objecting
 * to a step. */
#ifndef EPI_KERNEL_STEPPING_H
#define EPI_KERNEL_STEPPING_H

#include "kernel/actor.h"

/* The evaluation in progress. */
typedef struct epi_step {
    double size;      /* 0 in a discrete iteration */
    epi_time start;   /* in the time of the director that takes the step */
    int stage;        /* counted from 0 in each attempt */
    bool early;       /* a stage in which state machines fire only their refinements */
    bool retry;       /* an earlier attempt at this step was rejected */
    bool locates;     /* an accurate solver: it finds crossings itself, and nobody may object */
    double tolerance; /* the director's errorTolerance */
} epi_step;

/* One continuous state. The actor outputs `trial`, and reports the derivative there; the director
 * moves `trial` from stage to stage. The actor's `commit` makes `committed` equal to `trial`. */
typedef struct epi_variable {
    double committed, trial;
    double rate;
    int64_t has_rate; /* the actor sets it with `rate`, and the director clears it */
} epi_variable;

/* Each hook is optional. */
typedef struct epi_stepping {
    /* Its continuous states, which are part of its state. Returns how many. */
    int (*variables)(epi_actor *a, epi_variable **variables);
    /* Functions whose changes of sign are events, as of its latest firing, for an accurate solver
     * to locate when the actor is not on the tape. Returns how many; `values` may be NULL. */
    int (*guards)(epi_actor *a, double *values);
    /* After the last stage: whether it objects. If so it may lower *size, which starts as h. */
    bool (*objects)(epi_actor *a, double *size);
    /* The longest next step that suits it. */
    double (*suggest)(epi_actor *a);
    /* The attempt was rejected. */
    void (*roll_back)(epi_actor *a);
    /* Of a director: the evaluation that its children are in, or NULL. */
    const epi_step *(*step)(epi_actor *self);
} epi_stepping;

/* The evaluation of the nearest director above `a` that takes steps, or NULL if there is none. */
const epi_step *epi_step_of(const epi_actor *a);
/* Fails, naming both, unless a Continuous director fires `a` directly. */
void epi_need_continuous(const epi_actor *a);

#endif
