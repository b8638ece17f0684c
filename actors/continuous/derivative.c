/* The slope of a signal since the last step, and its jumps. */
#include "kernel/actor.h"

enum { INPUT, DERIVATIVE, IMPULSE };
typedef struct {
    epi_time time;
    double input, slope;
    int64_t exists;
} history;

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN, "double"},
    [DERIVATIVE] = {"derivative", EPI_OUT, "double"},
    [IMPULSE] = {"impulse", EPI_OUT, "double"},
};

static void start(epi_actor *a, void *state) { *(history *)state = (history){0}; }

static bool has_time_passed(const epi_actor *a, const history *last) {
    return last->exists && epi_now(a) != last->time;
}

static double slope(const epi_actor *a, const history *last) {
    if (!has_time_passed(a, last)) return last->slope;
    return (epi_in_real(a, INPUT) - last->input) / epi_seconds(a, epi_now(a) - last->time);
}

static void fire(epi_actor *a, void *state) {
    const history *last = state;
    if (!epi_present(a, INPUT)) return;
    epi_send_real(a, DERIVATIVE, slope(a, last));
    const double jump = epi_in_real(a, INPUT) - last->input;
    if (!has_time_passed(a, last) && jump != 0) epi_send_real(a, IMPULSE, jump);
}

static void commit(epi_actor *a, void *state) {
    history *last = state;
    *last = epi_present(a, INPUT) ? (history){epi_now(a), epi_in_real(a, INPUT), slope(a, last), 1}
                                  : (history){0};
}

const epi_class epi_derivative_class = {
    .name = "ptolemy.domains.continuous.lib.Derivative",
    .doc = "Estimates the derivative of its input by a backward difference over the last step, and "
           "reports each jump on impulse.",
    EPI_PORTS(ports),
    .state = EPI_SHAPE(history, 0, 0),
    .start = start,
    .fire = fire,
    .commit = commit,
};
