/* The committed past of a signal, from which its value at any earlier tag can be recovered. */
#ifndef EPI_ACTORS_CONTINUOUS_HISTORY_H
#define EPI_ACTORS_CONTINUOUS_HISTORY_H

#include "kernel/actor.h"

/* A history is a list of these, oldest first. Wherever two have one time, an event took place, and
 * the signal need not be smooth across it. */
typedef struct {
    epi_value value; /* may be absent */
    epi_tag tag;
} epi_past_value;
#define EPI_SAMPLE_SHAPE ((epi_shape)EPI_SHAPE(epi_past_value, 1, 0))

static inline epi_past_value *epi_sample_at(const epi_list *history, int index) {
    return epi_list_at(history, index);
}

/* The tag must not be before the first sample. Doubles are interpolated; other tokens hold. */
epi_value epi_history_value(const epi_list *history, epi_tag tag);
/* Drops the samples that no time from `time` on needs. */
void epi_history_forget(epi_list *history, epi_time time);
/* How long after the latest sample to take the next, for interpolation to stay within a mixed
 * absolute and relative tolerance: in ticks, 0 just after an event, and infinite if any will do. */
double epi_history_spacing(const epi_list *history, double tolerance);

#endif
