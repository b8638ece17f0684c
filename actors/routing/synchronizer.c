/* Holding tokens back until every channel has one. */
#include "kernel/support/actor_parts.h"

enum { INPUT, OUTPUT };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI | EPI_NEEDED},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI},
};

static void fire(epi_actor *a, void *state) {
    if (epi_width(a, INPUT) != epi_fanout(a, OUTPUT))
        epi_fail(a, "the input has %d channels and the output has %d; make them equal",
                 epi_width(a, INPUT), epi_fanout(a, OUTPUT));
    for (int i = 0; i < epi_width(a, INPUT); i++) epi_send_at(a, OUTPUT, i, epi_in_at(a, INPUT, i));
}

static bool lower(epi_lowering *l, epi_actor *a) {
    if (epi_width(a, INPUT) != epi_fanout(a, OUTPUT)) return false;
    for (int i = 0; i < epi_width(a, INPUT); i++)
        epi_lower_out(l, OUTPUT, i, epi_lower_in(l, INPUT, i));
    return true;
}

const epi_class epi_synchronizer_class = {
    .name = "ptolemy.actor.lib.Synchronizer",
    .doc = "Passes a token on every channel once all have one.",
    EPI_PORTS(ports),
    .widths = "input = output",
    .fire = fire,
    .lower = lower,
};
