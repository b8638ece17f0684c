/* For actors whose outputs do not wait for their inputs. */
#ifndef EPI_KERNEL_MOORE_H
#define EPI_KERNEL_MOORE_H

#include "kernel/actor.h"

static inline bool epi_is_now(const epi_actor *a, epi_tag tag) {
    return tag.time == epi_now(a) && tag.microstep == epi_microstep(a);
}

/* A `causality` hook: no output depends at once on an input, whatever ports the model adds. */
static inline void epi_causality_none(epi_ctx *cx, const epi_unit *unit, const epi_actor *live,
                                      epi_causality *c) {
    memset(c->depends, 0, (size_t)c->ports * (size_t)c->ports);
}

/* Makes absent every output that is still unknown, which a director does only for strict actors. */
static inline void epi_settle_outputs(epi_actor *a) {
    for (int port = 0; port < a->port_count; port++)
        for (int i = 0; i < epi_fanout(a, port); i++) {
            const epi_ints *receivers = &a->ports[port].out[i].receivers;
            if (receivers->count && a->run->channels[receivers->items[0]].token.kind == EPI_UNKNOWN)
                epi_send_at(a, port, i, epi_absent());
        }
}

#endif
