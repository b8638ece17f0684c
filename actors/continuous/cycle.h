/* A periodic timetable of values, given by the parameters period, offsets and values. */
#ifndef EPI_ACTORS_CONTINUOUS_CYCLE_H
#define EPI_ACTORS_CONTINUOUS_CYCLE_H

#include "kernel/support/actor_parts.h"

/* The first parameters of an actor that follows one. */
enum { PERIOD, OFFSETS, VALUES, CYCLE_PARAMS };

typedef struct {
    epi_time start; /* of the current cycle */
    epi_tag due;    /* of the next entry; entries with equal offsets take successive microsteps */
    int64_t phase;  /* its index */
} epi_cycle;

/* The number of entries. Fails if the parameters do not make a timetable. */
int epi_cycle_length(const epi_actor *a);
double epi_cycle_offset(const epi_actor *a, int phase);
epi_value epi_cycle_value(const epi_actor *a, int phase);
/* These request the entry that is due next. The first at each time is due at `microstep`. */
void epi_cycle_start(epi_actor *a, epi_cycle *cycle, int microstep);
void epi_cycle_advance(epi_actor *a, epi_cycle *cycle, int microstep);

static inline bool epi_cycle_is_due(const epi_actor *a, const epi_cycle *cycle) {
    return epi_now(a) == cycle->due.time && epi_microstep(a) >= cycle->due.microstep;
}

#endif
