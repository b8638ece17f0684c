/* Making a tape smooth between events, for solvers that locate discontinuities.
 *
 * Terms are copied to another tape. Each comparison and floor that varies becomes a switch: a held
 * leaf, with guards that tell when it is out of date. abs, min, max and fmod are first written in
 * terms of those. The copy equals the original, up to rounding, while no guard has left its side.
 */
#ifndef EPI_KERNEL_TAPE_SWITCHES_H
#define EPI_KERNEL_TAPE_SWITCHES_H

#include "kernel/tape/tape.h"

/* The sides of zero, as bits of a set. */
enum { EPI_BELOW = 1, EPI_ON = 2, EPI_ABOVE = 4, EPI_NOWHERE = 8 /* NaN */, EPI_ANY_SIDE = 15 };

static inline unsigned epi_side_of(double x) {
    return x < 0 ? EPI_BELOW : x > 0 ? EPI_ABOVE : x == 0 ? EPI_ON : EPI_NOWHERE;
}

/* Terms of the copy, except for `origin`. A floor or a remainder has two of these, which share
 * their leaf. */
typedef struct {
    epi_term held;   /* to be set from `live` at each event */
    epi_term live;   /* its true value, which depends on no switch */
    epi_term guard;  /* a smooth function, once all switches are set */
    epi_term needed; /* false while it is in a branch that is not taken */
    epi_opcode op;   /* how the guard is compared with zero */
    epi_term origin;
} epi_switch;

/* The sides on which a guard that is now on `side` can be without changing its switch. */
static inline unsigned epi_switch_sides(epi_opcode op, unsigned side) {
    if (op == EPI_OP_EQUAL) return side == EPI_ON ? side : side | EPI_NOWHERE;
    const unsigned holds = op == EPI_OP_LESS ? EPI_BELOW : EPI_BELOW | EPI_ON;
    return side & holds ? holds : EPI_ANY_SIDE & ~holds;
}

typedef struct {
    epi_tape *tape; /* not yet sealed */
    /* By term of the original, or 0 where no root needs it: the copy with switches, and without. */
    epi_term *frozen, *live;
    EPI_VECTOR(epi_switch) switches;
} epi_smoothed;

/* Every state leaf is copied, in order, and so is the time. The result is in cx->arena. */
epi_smoothed epi_tape_smooth(epi_ctx *cx, epi_tape *original, const epi_term *roots, int count);

#endif
