/* Sliding on a switching surface, and lasting contact.
 *
 * Both are phases in which a function of the states stays at zero, by a multiplier that stays in
 * its range: the share of the flow from the surface's negative side, from 0 to 1, or a force that
 * only pushes. For the phases in force the multipliers are solved for on the tape, which gives an
 * ordinary system; a multiplier that leaves its range is an ordinary guard of it. Which phases are
 * in force is decided between steps, by a complementarity problem.
 *
 * See Filippov, "Differential equations with discontinuous righthand sides" (1988), and Acary and
 * Brogliato, "Numerical methods for nonsmooth dynamical systems" (2008). */
#ifndef EPI_KERNEL_NONSMOOTH_H
#define EPI_KERNEL_NONSMOOTH_H

#include "kernel/base/time.h"
#include "kernel/system/system.h"
#include "kernel/value/list.h"

/* Run state. It starts zeroed. */
typedef struct {
    epi_list phases;
    epi_list resets;    /* contacts that nobody has declared, but that have been seen to bounce */
    epi_list bounced;   /* the indices of those that just have */
    epi_list fired;     /* the guards of the latest event */
    epi_list crossed;   /* those of the latest events in chatter */
    epi_list before;    /* the states as that found them */
    epi_list held;      /* and the parameters, while events come in quick succession */
    epi_list window;    /* the states some iterations ago, in a burst */
    epi_time latest;    /* of that event */
    int64_t has_jumped; /* a state has, since then */
    int64_t chatter;    /* counts down from an event that came right after another */
    int64_t burst;      /* iterations since time last moved on noticeably */
    double change;      /* the most that a state has changed in a window of the burst */
    int64_t fadings;    /* how often impacts have been taken to their limit in it */
} epi_nonsmooth_memory;

typedef enum { EPI_SLIDING, EPI_CONTACT } epi_phase_kind;

/* Rewrites the rates and the guards of a system that is not sealed, for the phases in force, and
 * appends the guards that end them. Each of `numbers` becomes its equivalent value, and each of
 * `others` its value on the surfaces. Returns the system as it was. */
epi_system epi_nonsmooth_constrain(epi_ctx *cx, epi_system *system, const epi_nonsmooth_memory *m,
                                   epi_ints *numbers, epi_ints *others);

/* A cache, in cx->arena, for one making of a system: `free` is that without the phases, and
 * `constrained` that with them, on the same sealed tape. */
typedef struct epi_nonsmooth epi_nonsmooth;
epi_nonsmooth *epi_nonsmooth_new(epi_ctx *cx, const epi_system *free,
                                 const epi_system *constrained);

/* Where a run stands. The parameters are in the system's registers. */
typedef struct {
    epi_nonsmooth_memory *memory;
    epi_time time;
    double resolution;
    const double *x;
    double *moved;      /* gets the states after a review that changes anything */
    const double *atol; /* by state; NULL before the first step */
    double rtol;
    bool is_implicit;   /* the method has errors of that size even in a short step */
    bool follows_event; /* or starts the run */
    bool is_discrete;   /* the next iteration is a microstep, and no step */
} epi_situation;

/* A guard that has ended a step. */
typedef struct {
    int guard;       /* of the system, or -1 for a switch */
    epi_term origin; /* of a switch: the comparison or the floor */
    unsigned from;   /* the side that it has left */
} epi_crossing;

/* A step has ended at an event. */
void epi_nonsmooth_note(epi_nonsmooth *n, const epi_situation *now, const epi_crossing *crossings,
                        int count);

typedef enum {
    EPI_NOTHING_CHANGED,
    EPI_DRIFT_REMOVED,  /* x has moved by no more than its tolerance */
    EPI_STATES_JUMPED,  /* endless impacts have been taken to their limit */
    EPI_PHASES_CHANGED, /* x may have moved too, and the system must be made anew */
} epi_review;

/* Before each iteration. */
epi_review epi_nonsmooth_review(epi_nonsmooth *n, const epi_situation *now);
/* Whether the reviews of so many discrete iterations would change nothing; and in place of those
 * before which no state has jumped. */
bool epi_nonsmooth_can_skip(const epi_nonsmooth_memory *m, epi_time now, int iterations);
void epi_nonsmooth_skip(epi_nonsmooth_memory *m, epi_time now, int iterations);

/* Whom a phase in force concerns. */
const struct epi_actor *epi_nonsmooth_owner(epi_nonsmooth *n, const epi_nonsmooth_memory *m,
                                            int phase, epi_phase_kind *kind);

#endif
