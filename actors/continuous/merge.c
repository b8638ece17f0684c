/* Merges signals, giving priority to the lowest channel. */
#include "kernel/support/actor_parts.h"

enum { INPUT, OUTPUT };
enum { DISCARD };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI},
    [OUTPUT] = {"output", EPI_OUT},
};
static const epi_param_def params[] = {
    [DISCARD] = {"discard", "true", "boolean"},
};

static void start(epi_actor *a, void *queue) { epi_list_clear(queue); }

static void fire(epi_actor *a, void *state) {
    const epi_list *queue = state;
    epi_value first = epi_list_count(queue) ? *epi_list_token(queue, 0) : epi_absent();
    for (int i = 0; i < epi_width(a, INPUT) && !epi_is_present(first); i++)
        first = epi_in_at(a, INPUT, i);
    epi_send(a, OUTPUT, first);
}

static void commit(epi_actor *a, void *queue) {
    const bool repeats = epi_has_quirk(a, EPI_QUIRK_MERGE_MISCOUNTS);
    if (repeats && epi_list_count(queue)) epi_list_shift(queue);
    for (int i = 0; i < epi_width(a, INPUT) && !epi_param_bool(a, DISCARD); i++)
        if (epi_is_present(epi_in_at(a, INPUT, i)))
            epi_list_push_token(a->cx, queue, epi_in_at(a, INPUT, i));
    if (!repeats && epi_list_count(queue)) epi_list_shift(queue);
    if (epi_list_count(queue)) epi_request(a, epi_now(a));
}

static bool lower(epi_lowering *l, epi_actor *a) {
    for (int i = 0; i < epi_width(a, INPUT); i++) {
        const epi_symbolic x = epi_lower_in(l, INPUT, i);
        if (epi_symbolic_is_absent(x)) continue;
        epi_lower_out(l, OUTPUT, 0, x);
        return !epi_param_varies(a, DISCARD) && epi_param_bool(a, DISCARD);
    }
    return true;
}

const epi_class epi_continuous_merge_class = {
    .name = "ptolemy.domains.continuous.lib.ContinuousMerge",
    .doc = "Outputs the lowest input channel that is present. Unless discard is true, the other "
           "inputs then follow in later microsteps.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .state = EPI_SHAPE(epi_list, 0, 1),
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = lower,
};
