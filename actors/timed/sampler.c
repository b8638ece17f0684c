/* Passes its inputs when triggered. */
#include "kernel/lower.h"

enum { INPUT, OUTPUT, TRIGGER };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI},
    [TRIGGER] = {"trigger", EPI_IN | EPI_MULTI | EPI_ANY | EPI_WANTED},
};

static void fire(epi_actor *a, void *state) {
    if (!epi_any_present(a, TRIGGER)) return;
    for (int channel = 0; channel < epi_width(a, INPUT); channel++)
        epi_send_at(a, OUTPUT, channel, epi_in_at(a, INPUT, channel));
}

static bool lower(epi_lowering *l, epi_actor *a) {
    bool is_triggered = false;
    for (int channel = 0; channel < epi_width(a, TRIGGER); channel++) {
        if (epi_lower_in(l, TRIGGER, channel).kind == EPI_UNKNOWN) return false;
        is_triggered |= !epi_symbolic_is_absent(epi_lower_in(l, TRIGGER, channel));
    }
    for (int channel = 0; is_triggered && channel < epi_width(a, INPUT); channel++)
        epi_lower_out(l, OUTPUT, channel, epi_lower_in(l, INPUT, channel));
    return true;
}

const epi_class epi_sampler_class = {
    .name = "ptolemy.actor.lib.Sampler",
    .doc = "Passes the inputs that come together with a trigger, and drops the others.",
    EPI_PORTS(ports),
    .types = "output = input",
    .widths = "output = input",
    .fire = fire,
    .lower = lower,
};
