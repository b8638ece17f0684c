/* The token of the previous firing. */
#include "kernel/support/actor_parts.h"
#include "kernel/trace.h"

enum { INPUT, OUTPUT };
enum { INITIAL };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_EVENTS},
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS},
};
static const epi_param_def params[] = {[INITIAL] = {"initialValue"}};

static void start(epi_actor *a, void *held) { *(epi_value *)held = epi_param_value(a, INITIAL); }
static void fire(epi_actor *a, void *held) { epi_send(a, OUTPUT, *(const epi_value *)held); }
static void commit(epi_actor *a, void *held) { *(epi_value *)held = epi_in(a, INPUT); }

static bool react(epi_lowering *l, epi_actor *a) {
    epi_lower_out(l, OUTPUT, 0, epi_lower_held(l, a->state));
    if (epi_lower_is_second_pass(l)) epi_trace_hold(l, a->state, epi_lower_in(l, INPUT, 0));
    return true;
}

static const epi_tracing tracing = {react, .is_timeless = true};

const epi_class epi_previous_class = {
    .name = "ptolemy.domains.de.lib.Previous",
    .doc = "On each event, sends the one before it; on the first, the initial value if it has one.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .types = "output >= input; output >= initialValue",
    .state = EPI_SHAPE(epi_value, 1, 0),
    .declare = epi_wait_for_events,
    .start = start,
    .fire = fire,
    .commit = commit,
    .tracing = &tracing,
};
