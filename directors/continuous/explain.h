/* What `check --explain` says of a Continuous director. */
#ifndef EPI_DIRECTORS_CONTINUOUS_EXPLAIN_H
#define EPI_DIRECTORS_CONTINUOUS_EXPLAIN_H

#include "kernel/actor.h"

/* Adds lines to `out` and returns true, if the actor is a director that takes steps and has been
 * started. */
bool epi_continuous_explain(epi_actor *a, epi_text *out);

#endif
