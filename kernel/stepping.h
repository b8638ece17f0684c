/* Taking part in the steps of an ODE solver: having continuous state, having guards, and objecting
 * to a step. */
#ifndef EPI_KERNEL_STEPPING_H
#define EPI_KERNEL_STEPPING_H

#include "kernel/actor.h"

/* The evaluation in progress. */
typedef struct epi_step {
    double size;             /* 0 in a discrete iteration */
    epi_time start;          /* in the time of the director that takes the step */
    int64_t start_microstep; /* where a rejected attempt restarts */
    int64_t serial;          /* differs from one evaluation to the next */
    int stage;               /* counted from 0 in each attempt */
    bool early;              /* a stage in which state machines fire only their refinements */
    bool retry;              /* an earlier attempt at this step was rejected */
    bool locates;     /* an accurate solver: it finds crossings itself, and nobody may object */
    double tolerance; /* the director's errorTolerance */
} epi_step;

/* One continuous state. The actor outputs `trial`, and reports the derivative there; the director
 * moves `trial` from stage to stage, judges it and rolls it back. */
typedef struct epi_variable {
    double committed, trial;
    double rate;
    double error;       /* the director's estimate for the latest attempt */
    int32_t has_rate;   /* the actor sets it with `rate`, and the director clears it */
    int32_t next_stage; /* the first stage of this step from which it has not yet moved on */
} epi_variable;

/* For `start`, for a jump from outside, and (with `trial`) for `commit`. */
static inline void epi_variable_set(epi_variable *v, double x) {
    *v = (epi_variable){.committed = x, .trial = x};
}

/* A signal that an actor compares from one commit to the next. */
typedef struct epi_watch {
    double previous, latest; /* at the last commit and at the last firing; NaN if never seen */
} epi_watch;

/* Each hook is optional. */
typedef struct epi_stepping {
    /* Its continuous states, which are part of its state. Returns how many. */
    int (*variables)(epi_actor *a, epi_variable **variables);
    /* What users call one of those, in full: "Room.T". By default it is the actor's path. */
    const char *(*variable_name)(const epi_actor *a, int index);
    /* The usual size of each of those, or 0. The array starts zeroed. */
    void (*nominals)(epi_actor *a, double *values);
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
/* The name of one of the actor's continuous states, for messages and analyses. */
const char *epi_variable_name(const epi_actor *a, const epi_variable *variable);
/* For a message about "its state": "for x, " if the actor names its states, else "". */
const char *epi_variable_prefix(const epi_actor *a, const epi_variable *variable);
/* Fails, naming both, unless a Continuous director fires `a` directly. */
void epi_need_continuous(const epi_actor *a);

#endif
