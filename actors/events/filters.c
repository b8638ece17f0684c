/* Actors that pass some events and drop the rest. */
#include "kernel/lower.h"

enum { INPUT, OUTPUT, INHIBIT };

static const epi_port_def inhibit_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI},
    [INHIBIT] = {"inhibit", EPI_IN | EPI_MULTI | EPI_ANY},
};

static void fire_inhibit(epi_actor *a, void *state) {
    if (epi_any_present(a, INHIBIT)) return;
    for (int channel = 0; channel < epi_width(a, INPUT); channel++)
        epi_send_at(a, OUTPUT, channel, epi_in_at(a, INPUT, channel));
}

const epi_class epi_inhibit_class = {
    .name = "ptolemy.domains.de.lib.Inhibit",
    .doc = "Passes its inputs unless an event comes to inhibit at the same time.",
    EPI_PORTS(inhibit_ports),
    .types = "output >= input",
    .widths = "output = input",
    .fire = fire_inhibit,
    .lower = epi_lower_reactive,
};

static const epi_port_def filter_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI, "boolean"},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI | EPI_EVENTS | EPI_CONTINUOUS, "boolean"},
};

static void fire_filter(epi_actor *a, void *state) {
    for (int channel = 0; channel < epi_width(a, INPUT); channel++) {
        const epi_value token = epi_in_at(a, INPUT, channel);
        if (epi_is_present(token) && epi_truth(a->cx, token))
            epi_send_at(a, OUTPUT, channel, token);
    }
}

const epi_class epi_event_filter_class = {
    .name = "ptolemy.domains.de.lib.EventFilter",
    .doc = "Passes true tokens and drops false ones.",
    EPI_PORTS(filter_ports),
    .widths = "output = input",
    .fire = fire_filter,
    .lower = epi_lower_reactive,
};

enum { QUANTUM };

static const epi_port_def sampler_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_EVENTS, "double"},
    [OUTPUT] = {"output", EPI_OUT, "double"},
};
static const epi_param_def sampler_params[] = {[QUANTUM] = {"quantum", "1.0", "double"}};

static bool same_derivatives(const epi_smooth *x, epi_value last) {
    if (last.kind != EPI_SMOOTH) return x->order == 0;
    const epi_smooth *y = epi_smooth_of(last);
    for (int i = 1; i <= EPI_MAX_ORDER; i++)
        if (x->d[i] != y->d[i]) return false;
    return x->order == y->order;
}

static bool is_news(const epi_actor *a, epi_value last) {
    const epi_value x = epi_in(a, INPUT);
    if (!epi_is_present(x) || !epi_is_present(last)) return epi_is_present(x);
    return fabs(epi_real(a->cx, x) - epi_real(a->cx, last)) > fabs(epi_param_real(a, QUANTUM)) ||
           (x.kind == EPI_SMOOTH && !same_derivatives(epi_smooth_of(x), last));
}

static void start_sampler(epi_actor *a, void *last) { *(epi_value *)last = epi_absent(); }

static void fire_sampler(epi_actor *a, void *last) {
    if (is_news(a, *(const epi_value *)last)) epi_send(a, OUTPUT, epi_in(a, INPUT));
}

static void commit_sampler(epi_actor *a, void *last) {
    if (is_news(a, *(const epi_value *)last)) *(epi_value *)last = epi_in(a, INPUT);
}

const epi_class epi_quantized_sampler_class = {
    .name = "ptolemy.domains.de.lib.QuantizedSampler",
    .doc = "Passes an input that differs from the last one passed by more than a quantum, or in "
           "its derivatives.",
    EPI_PORTS(sampler_ports),
    EPI_PARAMS(sampler_params),
    .state = EPI_SHAPE(epi_value, 1, 0),
    .start = start_sampler,
    .fire = fire_sampler,
    .commit = commit_sampler,
    .lower = epi_lower_reactive,
};
