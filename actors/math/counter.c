/* Counting tokens. */
#include "kernel/support/actor_parts.h"
#include "kernel/trace.h"

enum { INCREMENT, DECREMENT, RESET, OUTPUT };

static const epi_port_def ports[] = {
    [INCREMENT] = {"increment", EPI_IN | EPI_OPTIONAL | EPI_EVENTS, "general"},
    [DECREMENT] = {"decrement", EPI_IN | EPI_OPTIONAL | EPI_EVENTS, "general"},
    [RESET] = {"reset", EPI_IN | EPI_OPTIONAL, "boolean"},
    [OUTPUT] = {"output", EPI_OUT, "int"},
};

static uint32_t next_count(epi_actor *a, const uint32_t *count) {
    if (epi_any_true(a, RESET)) return 0;
    return *count + epi_present(a, INCREMENT) - epi_present(a, DECREMENT);
}

static void start(epi_actor *a, void *count) { *(uint32_t *)count = 0; }

static void fire(epi_actor *a, void *count) {
    if (epi_present(a, INCREMENT) || epi_present(a, DECREMENT) || epi_any_true(a, RESET))
        epi_send(a, OUTPUT, epi_int((int32_t)next_count(a, count)));
}

static void commit(epi_actor *a, void *count) { *(uint32_t *)count = next_count(a, count); }

static bool react(epi_lowering *l, epi_actor *a) {
    const bool up = epi_lower_any_present(l, a, INCREMENT),
               down = epi_lower_any_present(l, a, DECREMENT);
    const bool resets =
        epi_lower_any_present(l, a, RESET) && epi_trace_if(l, epi_lower_in(l, RESET, 0).term);
    if (!up && !down && !resets) return true;
    const epi_symbolic count = {
        EPI_INT, resets ? epi_trace_number(l, 0)
                        : epi_trace_op(l, EPI_OP_ADD, epi_trace_get(l, EPI_FIELD_INT32, a->state),
                                       epi_trace_number(l, up - down))};
    epi_lower_out(l, OUTPUT, 0, count);
    if (epi_lower_is_second_pass(l)) epi_trace_set(l, EPI_FIELD_INT32, a->state, count.term);
    return epi_trace_is_token(l, count);
}

static const epi_tracing tracing = {react, .is_timeless = true};

const epi_class epi_counter_class = {
    .name = "ptolemy.actor.lib.Counter",
    .doc = "Counts up for each token on increment, and down for each on decrement.",
    EPI_PORTS(ports),
    .state = EPI_SHAPE(uint32_t, 0, 0),
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = epi_lower_reactive,
    .tracing = &tracing,
};
