/* The continuous part of a model as mathematics: x' = f(t, x, p), with guards g(t, x, p).
 *
 * All are terms of one tape, whose held leaves are p. Every solver that locates events takes this,
 * and knows nothing of actors: an owner is only handed back, to say whom an event or a failure
 * concerns, and may be NULL. */
#ifndef EPI_KERNEL_SYSTEM_H
#define EPI_KERNEL_SYSTEM_H

#include "kernel/tape/switches.h"

struct epi_actor;

typedef struct {
    epi_term state, rate; /* the states are the tape's state leaves, in their order */
    const struct epi_actor *owner;
    bool is_external; /* its rate is not on the tape, and has to be asked for */
    double nominal;   /* its usual size, or 0 if nobody has said */
} epi_system_state;

typedef struct {
    epi_term input, level; /* a level of 0 is no term, and stands for zero */
    /* The sides from which reaching the level is an event. With none, the input is a condition,
     * and any change of it is one. */
    unsigned from;
    const struct epi_actor *owner;
} epi_system_guard;

/* What happens when a gap closes. Actors apply it; lasting contact follows from it. */
typedef struct {
    const struct epi_actor *owner;
    epi_term gap, active; /* the gap is positive on the allowed side */
    bool is_constraint;   /* it holds from the start, where another law is only a reset */
    int count;
    int *states;
    epi_term *after; /* by those: their new values, in terms of the values before */
    /* The owner sends impulses, which take microsteps to arrive, and `after` is only the direction
     * in which they push the states. */
    bool is_impulse;
    double reach; /* a gap within which the owner takes its bodies to touch */
} epi_impact;

/* A held leaf, and a name for it that is the same whenever the system is made. */
typedef struct {
    epi_term term;
    uint64_t name;
} epi_system_parameter;

typedef struct {
    epi_tape *tape;
    const double *registers; /* of the sealed tape, where held values are read */
    EPI_VECTOR(epi_system_state) states;
    EPI_VECTOR(epi_system_guard) guards;
    EPI_VECTOR(epi_system_parameter) parameters;
    EPI_VECTOR(epi_impact) impacts;
    epi_ints outputs;  /* further terms that are seen, so that their switches are events too */
    epi_ints surfaces; /* terms that sliding and contact keep at zero */
    /* By term, both optional: */
    const struct epi_actor **owners;
    bool *jumps; /* where it switches, something that is seen may jump */
} epi_system;

/* Adds a state with a new leaf and a rate of 0, and returns it. The pointer lasts until the next.
 */
epi_system_state *epi_system_add_state(epi_ctx *cx, epi_system *system,
                                       const struct epi_actor *owner);
/* All terms that matter: the rates, the guards and the outputs. */
epi_ints epi_system_roots(epi_ctx *cx, const epi_system *system);
/* A copy of those that is smooth between events. */
epi_smoothed epi_system_smooth(epi_ctx *cx, const epi_system *system);
/* Fills `jumps`. */
void epi_system_find_jumps(epi_ctx *cx, epi_system *system);

#endif
