/* The elements of an array, one at each firing. */
#include "kernel/support/actor_parts.h"

enum { ENABLE, OUTPUT };
enum { VALUES, REPEAT, HOLD_LAST };

static const epi_port_def ports[] = {
    [ENABLE] = {"enable", EPI_IN | EPI_OPTIONAL, "boolean"},
    [OUTPUT] = {"output", EPI_OUT},
};
static const epi_param_def params[] = {
    [VALUES] = {"values", "{1}"},
    [REPEAT] = {"repeat", "false", "boolean"},
    [HOLD_LAST] = {"holdLastOutput", "false", "boolean"},
};

static void start(epi_actor *a, void *index) { *(int *)index = 0; }

static bool enabled(const epi_actor *a) { return !epi_width(a, ENABLE) || epi_any_true(a, ENABLE); }

static void fire(epi_actor *a, void *state) {
    const int *index = state;
    const epi_elements values = epi_param_elements(a, VALUES);
    if (enabled(a) && *index < values.count) epi_send(a, OUTPUT, values.items[*index]);
}

static void commit(epi_actor *a, void *state) {
    int *index = state;
    const int count = epi_param_elements(a, VALUES).count;
    if (!enabled(a) || *index >= count || ++*index < count) return;
    if (epi_param_bool(a, REPEAT))
        *index = 0;
    else if (epi_param_bool(a, HOLD_LAST))
        --*index;
    else
        epi_end(a);
}

static bool lower(epi_lowering *l, epi_actor *a) {
    return epi_width(a, ENABLE) && epi_lower_reactive(l, a);
}

const epi_class epi_sequence_class = {
    .name = "ptolemy.actor.lib.Sequence",
    .doc = "Sends the next of its values whenever it is enabled. After the last it repeats, holds "
           "it, or finishes.",
    .traits = EPI_SEQUENCE,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .types = "output >= elem(values)",
    .state = EPI_SHAPE(int, 0, 0),
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = lower,
};
