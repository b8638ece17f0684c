/* Constant sources. */
#include "actors/sources/limited.h"
#include "kernel/trace.h"

enum { VALUE = LIMIT_PARAM_COUNT };

static const epi_port_def ports[] = {
    [OUTPUT] = {"output", EPI_OUT},
    [TRIGGER] = EPI_TRIGGER_PORT,
};
static const epi_param_def params[] = {LIMIT_PARAMS, [VALUE] = {"value", "1"}};
static const epi_param_def string_params[] = {
    LIMIT_PARAMS,
    [VALUE] = {"value", "", "string", EPI_STRING_MODE},
};

static void start(epi_actor *a, void *firings) { *(int64_t *)firings = 0; }

static void fire(epi_actor *a, void *firings) {
    const epi_value value = epi_param_value(a, VALUE);
    if (!epi_is_present(value)) epi_fail(a, "there is nothing to send; give 'value' a value");
    epi_send(a, OUTPUT, value);
}

static void commit(epi_actor *a, void *firings) {
    if (reaches_limit(a, firings)) epi_end(a);
}

static bool lower(epi_lowering *l, epi_actor *a) {
    epi_lower_out(l, OUTPUT, 0, epi_lower_param(l, VALUE));
    return epi_param_int(a, LIMIT) <= 0 && !epi_param_varies(a, LIMIT);
}

const epi_class epi_const_class = {
    .name = "ptolemy.actor.lib.Const",
    .doc = "Sends its value at every firing.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .types = "output >= value",
    .state = EPI_SHAPE(int64_t, 0, 0),
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = lower,
    .tracing = &epi_traces_as_lowered,
};

const epi_class epi_string_const_class = {
    .name = "ptolemy.actor.lib.StringConst",
    .doc = "Sends a text, in which $name stands for the value of a parameter.",
    EPI_PORTS(ports),
    EPI_PARAMS(string_params),
    .types = "output >= value",
    .state = EPI_SHAPE(int64_t, 0, 0),
    .start = start,
    .fire = fire,
    .commit = commit,
};
