/* Time under a director that iterates once a period, or whenever it is fired if that is zero. */
#ifndef EPI_KERNEL_PERIODIC_H
#define EPI_KERNEL_PERIODIC_H

#include "kernel/director.h"

/* The director's table of parameters begins with these. */
enum { EPI_PERIOD, EPI_PERIODIC_PARAM_COUNT };
#define EPI_PERIODIC_PARAMS                                                                        \
    [EPI_PERIOD] = {"period", "0.0", "double", EPI_NON_NEGATIVE | EPI_DURATION}

static inline epi_time epi_period(const epi_actor *self) {
    return epi_ticks(self, epi_param_real(self, EPI_PERIOD));
}

/* `due` is the time of the next iteration, in the director's state. One that was missed is put off
 * by whole periods. */
bool epi_periodic_is_due(epi_actor *self, epi_time *due);
/* After an iteration: moves on at the top level, and elsewhere asks for the next. */
void epi_periodic_advance(epi_actor *self, epi_time *due);

/* Hooks of epi_directing. */
epi_time epi_periodic_request(epi_actor *self, epi_actor *child, epi_time t, int64_t microstep);
epi_time epi_periodic_next_time(epi_actor *self);

#endif
