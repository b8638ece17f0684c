/* Brings smooth signals to a common time. */
#include "kernel/actor.h"

enum { INPUT, TRIGGER, OUTPUT };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI | EPI_MANUAL},
    [TRIGGER] = {"trigger", EPI_IN | EPI_MULTI | EPI_MANUAL | EPI_ANY},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI},
};

static void start(epi_actor *a, void *kept) {
    if (epi_width(a, INPUT) != epi_fanout(a, OUTPUT))
        epi_fail(a, "it has %d input channels but %d output channels", epi_width(a, INPUT),
                 epi_fanout(a, OUTPUT));
    epi_list_clear(kept);
    epi_list_resize(a->cx, kept, EPI_TOKEN_SHAPE, epi_width(a, INPUT));
}

/* Takes all new tokens of a channel, and returns whether there were any. */
static bool drain(epi_actor *a, int port, int channel, epi_value *last) {
    if (!epi_has_new(a, port, channel)) return false;
    do *last = epi_take(a, port, channel);
    while (!epi_inputs_persist(a) && epi_has_new(a, port, channel));
    return true;
}

static void fire(epi_actor *a, void *kept) {
    bool triggered = !epi_width(a, TRIGGER);
    epi_value ignored;
    for (int i = 0; i < epi_width(a, TRIGGER); i++) triggered |= drain(a, TRIGGER, i, &ignored);
    for (int i = 0; i < epi_width(a, INPUT); i++) {
        drain(a, INPUT, i, epi_list_token(kept, i));
        epi_value v = *epi_list_token(kept, i);
        if (!triggered) continue;
        if (v.kind == EPI_SMOOTH) {
            const epi_smooth now = epi_smooth_at(epi_smooth_of(v), epi_now(a), a->run->resolution);
            v = epi_smooth_token(a->cx, &now);
        }
        epi_send_at(a, OUTPUT, i, v);
    }
}

const epi_class epi_align_class = {
    .name = "ptolemy.domains.qss.lib.Align",
    .doc = "At each event, or at each trigger if `trigger` is connected, sends the latest token of "
           "every channel, extrapolated to now.",
    .traits = EPI_EAGER,
    EPI_PORTS(ports),
    .types = "output >= input",
    .widths = "input = output",
    .state = EPI_SHAPE(epi_list, 0, 1),
    .start = start,
    .fire = fire,
};
