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

typedef struct {
    epi_tape *tape;
    const double *registers; /* of the sealed tape, where held values are read */
    EPI_VECTOR(epi_system_state) states;
    EPI_VECTOR(epi_system_guard) guards;
    epi_ints outputs; /* further terms that are seen, so that their switches are events too */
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
