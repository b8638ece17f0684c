/* A periodic pattern of events. */
#include "actors/continuous/cycle.h"

enum { OUTPUT };

static const epi_port_def ports[] = {
    [OUTPUT] = {"output", EPI_OUT | EPI_EVENTS},
};
static const epi_param_def params[] = {
    [PERIOD] = {"period", "2.0", "double", EPI_POSITIVE | EPI_DURATION},
    [OFFSETS] = {"offsets", "{0.0, 1.0}", "arrayType(double)", EPI_DURATION},
    [VALUES] = {"values", "{1, 0}"},
};

static void start(epi_actor *a, void *cycle) {
    if (!epi_inputs_persist(a)) epi_fail(a, "an EventSource needs a Continuous or SR director");
    epi_cycle_start(a, cycle, 1);
}

static void fire(epi_actor *a, void *state) {
    const epi_cycle *cycle = state;
    if (epi_cycle_is_due(a, cycle)) epi_send(a, OUTPUT, epi_cycle_value(a, (int)cycle->phase));
}

static void commit(epi_actor *a, void *cycle) {
    if (epi_cycle_is_due(a, cycle)) epi_cycle_advance(a, cycle, 1);
}

const epi_class epi_event_source_class = {
    .name = "ptolemy.domains.continuous.lib.EventSource",
    .doc = "Emits values(i) at offsets(i) into each period.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .types = "output >= elem(values)",
    .state = EPI_SHAPE(epi_cycle, 0, 0),
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = epi_lower_timed,
};
