/* Ptolemy II's two Runge-Kutta solvers, with its samples and its step policy. */
#ifndef EPI_DIRECTORS_CONTINUOUS_PTOLEMY_H
#define EPI_DIRECTORS_CONTINUOUS_PTOLEMY_H

#include "directors/continuous/sampling.h"

/* attempt.c */

/* Keeps the rates of stage 0, which the engine has just evaluated. */
void epi_keep_first_rates(epi_engine *e);
/* Each runs the later stages, and returns whether the errors of the states that sleep are small
 * enough. Those that are awake get their estimates, to be judged by their own directors. */
bool epi_attempt_rk23(epi_engine *e);
bool epi_attempt_rk45(epi_engine *e);
/* What epi_oversight_new has made for the engine's lowering. */
struct epi_oversight *epi_oversight_of(epi_engine *e);

/* cubic.c */

/* The states within a step, from their values and rates at its ends. */
typedef struct {
    int count;
    double resolution;
    epi_time start, end;
    double *x0, *f0, *x1, *f1;
} epi_cubic;

epi_cubic epi_cubic_new(const epi_engine *e);
/* Each takes one end from the engine's latest evaluation. */
void epi_cubic_begin(epi_cubic *c, const epi_engine *e);
void epi_cubic_end(epi_cubic *c, const epi_engine *e);
void epi_cubic_at(const epi_cubic *c, epi_time t, double *x);

/* oversight.c */

typedef struct epi_oversight epi_oversight;
/* In cx->arena. NULL if there is nothing that a step could pass over, or that is to be corrected.
 */
epi_oversight *epi_oversight_new(epi_engine *e, double *first_rates);
/* At the end of an attempt that nobody objects to: a time within a pulse, or between two crossings,
 * that it has passed over; or EPI_NEVER. */
epi_time epi_oversight_find(epi_oversight *o);

#endif
