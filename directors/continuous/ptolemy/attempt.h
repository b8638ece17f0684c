/* One attempt at a step by a compatible solver. */
#ifndef EPI_DIRECTORS_CONTINUOUS_ATTEMPT_H
#define EPI_DIRECTORS_CONTINUOUS_ATTEMPT_H

#include "directors/continuous/engine/engine.h"

/* Keeps the rates of stage 0, which the engine has just evaluated. */
void epi_keep_first_rates(epi_engine *e);
/* Each runs the later stages, and returns whether the errors of the states that sleep are small
 * enough. Those that are awake get their estimates, to be judged by their own directors. */
bool epi_attempt_rk23(epi_engine *e);
bool epi_attempt_rk45(epi_engine *e);

#endif
