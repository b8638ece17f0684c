/* Counting tokens. */
#include "kernel/support/actor_parts.h"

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

const epi_class epi_counter_class = {
    .name = "ptolemy.actor.lib.Counter",
    .doc = "Counts up for each token on increment, and down for each on decrement.",
    EPI_PORTS(ports),
    .state = EPI_SHAPE(uint32_t, 0, 0),
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = epi_lower_reactive,
};
