/* What timed sources share: a trigger, an output, and a time at which they stop. */
#ifndef EPI_ACTORS_TIMED_SOURCE_H
#define EPI_ACTORS_TIMED_SOURCE_H

#include "kernel/support/actor_parts.h"

/* The first ports and parameters of each. */
enum { TRIGGER, OUTPUT, SOURCE_PORTS };
enum { STOP_TIME, STOP_IS_LOCAL, SOURCE_PARAMS };
#define EPI_TIMED_SOURCE_PARAMS                                                                    \
    [STOP_TIME] = {"stopTime", "Infinity", "double"}, [STOP_IS_LOCAL] = {"stopTimeIsLocal",        \
                                                                         "false", "boolean"}

/* The first member of each one's state. */
typedef struct {
    bool stop_requested;
} epi_timed_source;

/* Negative before the stop time, zero at it, and positive after it. */
int epi_timed_source_lateness(const epi_actor *a);
bool epi_timed_source_never_stops(const epi_actor *a);

/* Hooks, to use as they are or to call from a source's own. */
void epi_timed_source_start(epi_actor *a, void *state);
void epi_timed_source_commit(epi_actor *a, void *state);
void epi_timed_source_changed(epi_actor *a, void *state, int param);
/* For a source that acts only on its inputs and at the times that it requests. */
bool epi_timed_source_lower(epi_lowering *l, epi_actor *a);

#endif
