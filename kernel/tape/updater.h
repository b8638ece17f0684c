/* Keeping registers current as single leaves change, at the cost of what the change reaches.
 *
 * Terms that depend on no state and no time are left to the updater altogether, so the programs
 * that run in every stage need only what moves. */
#ifndef EPI_KERNEL_TAPE_UPDATER_H
#define EPI_KERNEL_TAPE_UPDATER_H

#include "kernel/tape/tape.h"

typedef struct epi_updater epi_updater;

/* For a sealed tape, in cx->arena. Its first run computes all terms that do not vary. */
epi_updater *epi_updater_new(epi_tape *tape, double *registers);
/* One that is never run `everywhere`, and is smaller and faster for that. */
epi_updater *epi_updater_of_holds(epi_tape *tape, double *registers);

/* Sets a leaf, and returns whether that changed it. */
bool epi_updater_set(epi_updater *updater, epi_term leaf, double value);

/* Passes the changes on to the terms that do not vary; if `everywhere`, also to those that do,
 * whose registers must all have been current before. Returns whether they are again, which they
 * are not if a change has reached a sum. */
bool epi_updater_run(epi_updater *updater, bool everywhere);

/* Keeps *place at a register that has the value of `term`, and adds to `results` what a program
 * must compute for that. A choice on a condition that does not vary then costs nothing: *place
 * follows the branch that is taken. */
void epi_updater_route(epi_updater *updater, epi_term term, int *place, epi_ints *results);

/* As epi_tape_program, but the terms that do not vary count as leaves. */
epi_program *epi_tape_moving_program(epi_tape *tape, const epi_term *results, int count);

#endif
