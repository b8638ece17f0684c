/* Builds a smooth signal from its value and derivatives. */
#include "kernel/actor.h"

enum { INPUT, OUTPUT };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI, "double"},
    [OUTPUT] = {"output", EPI_OUT, "double"},
};

static void start(epi_actor *a, void *state) {
    const int width = epi_width(a, INPUT);
    const int order = width > EPI_MAX_ORDER ? EPI_MAX_ORDER : width - (width > 0);
    *(epi_smooth *)state = (epi_smooth){epi_now(a), order};
}

static epi_smooth updated(const epi_actor *a, const epi_smooth *last) {
    epi_smooth s = epi_smooth_at(last, epi_now(a), a->run->resolution);
    for (int i = 0; i <= EPI_MAX_ORDER; i++) {
        const epi_value v = epi_in_at(a, INPUT, i);
        if (!epi_is_present(v)) continue;
        s.d[i] = epi_real(a->cx, v);
        for (int k = 1; v.kind == EPI_SMOOTH && k <= epi_smooth_of(v)->order; k++) {
            if (i + k > EPI_MAX_ORDER) break;
            s.d[i + k] = epi_smooth_of(v)->d[k];
            if (i + k > s.order) s.order = i + k;
        }
    }
    return s;
}

static void fire(epi_actor *a, void *state) {
    const epi_smooth s = updated(a, state);
    epi_send(a, OUTPUT, epi_smooth_token(a->cx, &s));
}

static void commit(epi_actor *a, void *state) { *(epi_smooth *)state = updated(a, state); }

const epi_class epi_smooth_signal_class = {
    .name = "ptolemy.domains.qss.lib.SmoothSignal",
    .doc = "Sends a smooth token whose value comes from channel 0 and whose derivatives come from "
           "the next channels. What no channel supplies is extrapolated.",
    EPI_PORTS(ports),
    .state = EPI_SHAPE(epi_smooth, 0, 0),
    .start = start,
    .fire = fire,
    .commit = commit,
};
