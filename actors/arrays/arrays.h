/* What the array actors share. The input of each is its first port, and the output its second. */
#ifndef EPI_ACTORS_ARRAYS_ARRAYS_H
#define EPI_ACTORS_ARRAYS_ARRAYS_H

#include "kernel/elaborate/elaborate.h"
#include "kernel/support/actor_parts.h"

enum { INPUT, OUTPUT };

static inline epi_elements input_elements(const epi_actor *a, int channel) {
    if (channel >= epi_width(a, INPUT)) return (epi_elements){0};
    return epi_elements_of(a->cx, &a->ports[INPUT].in[channel].latched);
}

/* Sends an array, which has the output's element type if it is empty. */
void epi_send_elements(epi_actor *a, const epi_value *items, int count);
/* For `lower` hooks: one scalar from each channel, as an array or with that many columns; and each
 * element of an array on its channel. */
epi_symbolic epi_lower_channels(epi_lowering *l, const epi_actor *a, int columns);
void epi_lower_elements(epi_lowering *l, epi_symbolic whole);
/* A `declare` hook: the output is an array of the input's elements, of any length. */
void epi_declare_any_length(epi_elab *e, epi_unit *unit);

#endif
