/* The mean of all inputs. */
#include "kernel/support/actor_parts.h"

enum { INPUT, OUTPUT, RESET };

typedef struct {
    epi_value sum;
    int count;
} total;

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_EVENTS},
    [OUTPUT] = {"output", EPI_OUT},
    [RESET] = {"reset", EPI_IN | EPI_OPTIONAL, "boolean"},
};

static total next_total(epi_actor *a, const total *state) {
    const total t = epi_any_true(a, RESET) ? (total){0} : *state;
    return (total){epi_fold(a, INPUT, EPI_ADD, t.sum), t.count + epi_present(a, INPUT)};
}

static void start(epi_actor *a, void *state) { *(total *)state = (total){0}; }

static void fire(epi_actor *a, void *state) {
    if (!epi_present(a, INPUT)) return;
    const total t = next_total(a, state);
    epi_send(a, OUTPUT, epi_arithmetic(a, EPI_DIVIDE, t.sum, epi_int(t.count)));
}

static void commit(epi_actor *a, void *state) { *(total *)state = next_total(a, state); }

const epi_class epi_average_class = {
    .name = "ptolemy.actor.lib.Average",
    .doc = "Sends the mean of the inputs since the start, or since the last true reset.",
    .traits = EPI_DIVIDES,
    EPI_PORTS(ports),
    .state = EPI_SHAPE(total, 1, 0),
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = epi_lower_reactive,
};
