/* Samples that are known before their time: those on the grid of a director that runs ahead. They
 * wait in the run, so that the observer gets all samples in order of time. */
#ifndef EPI_KERNEL_RUN_FORECAST_H
#define EPI_KERNEL_RUN_FORECAST_H

#include "kernel/director.h"

/* The microstep of one that is no sample, but for the observer's `area`. */
enum { EPI_FORECAST_AREA = -1 };

typedef struct {
    epi_value value;
    epi_tag tag;
    int32_t signal;
    int32_t maker; /* a unit */
} epi_forecast;

/* Whether a recorded port is one whose continuous signals can be sampled on a grid. */
static inline bool epi_is_sampled(const epi_actor *sink, int port) {
    return epi_domain_of(sink) == EPI_DOMAIN_CONTINUOUS && !(sink->ports[port].flags & EPI_MANUAL);
}

void epi_forecast_add(epi_run *run, epi_forecast sample);
/* Records those up to and including a top-level time. */
void epi_forecast_release(epi_run *run, epi_time until);
/* Drops those of one maker from a top-level time on. */
void epi_forecast_withdraw(epi_run *run, int maker, epi_time from);

#endif
