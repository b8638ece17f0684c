/* Actors that read one input and leave the tokens of the others waiting. */
#include "kernel/support/actor_parts.h"

enum { OUTPUT, INPUT, FALSE_INPUT = INPUT, TRUE_INPUT, CONTROL, NUMBER = TRUE_INPUT };

/* Select */

static const epi_port_def ports[] = {
    [OUTPUT] = {"output", EPI_OUT},
    [INPUT] = {"input", EPI_IN | EPI_MULTI | EPI_MANUAL},
    [NUMBER] = {"control", EPI_IN | EPI_MANUAL, "int"},
};

static void start(epi_actor *a, void *channel) { *(int *)channel = 0; }

static bool ready(epi_actor *a, void *state) {
    int *channel = state;
    if (epi_has(a, NUMBER, 0, 1)) *channel = epi_integer(a->cx, epi_take(a, NUMBER, 0));
    return *channel >= 0 && *channel < epi_width(a, INPUT) && epi_has(a, INPUT, *channel, 1);
}

static void fire(epi_actor *a, void *channel) {
    epi_send(a, OUTPUT, epi_take(a, INPUT, *(int *)channel));
}

const epi_class epi_select_class = {
    .name = "ptolemy.actor.lib.Select",
    .doc = "Passes a token from the channel that the latest control numbers, at first 0. Tokens on "
           "other channels wait.",
    .traits = EPI_EAGER,
    EPI_PORTS(ports),
    .state = EPI_SHAPE(int, 0, 0),
    .start = start,
    .ready = ready,
    .fire = fire,
    .lower = epi_lower_reactive,
};

/* BooleanSelect. Its state is the port that it reads next. */

#define TWO_WAYS                                                                                   \
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI},                                                    \
    [FALSE_INPUT] = {"falseInput", EPI_IN | EPI_MULTI | EPI_MANUAL},                               \
    [TRUE_INPUT] = {"trueInput", EPI_IN | EPI_MULTI | EPI_MANUAL}

static int input_for(bool control) { return control ? TRUE_INPUT : FALSE_INPUT; }

static void pass(epi_actor *a, int input) {
    for (int i = 0; i < epi_width(a, input); i++) epi_send_at(a, OUTPUT, i, epi_take(a, input, i));
}

static const epi_port_def boolean_ports[] = {
    TWO_WAYS,
    [CONTROL] = {"control", EPI_IN | EPI_MANUAL, "boolean"},
};

static void start_boolean(epi_actor *a, void *port) { *(int *)port = CONTROL; }
static bool ready_boolean(epi_actor *a, void *port) { return epi_all_have(a, *(int *)port); }

static void fire_boolean(epi_actor *a, void *port) {
    if (*(int *)port != CONTROL) pass(a, *(int *)port);
}

static void commit_boolean(epi_actor *a, void *state) {
    int *port = state;
    *port = *port == CONTROL ? input_for(epi_truth(a->cx, epi_take(a, CONTROL, 0))) : CONTROL;
}

const epi_class epi_boolean_select_class = {
    .name = "ptolemy.actor.lib.BooleanSelect",
    .doc = "Takes a control in one firing, and passes the input that it names in the next. Tokens "
           "on the other input wait.",
    EPI_PORTS(boolean_ports),
    .widths = "trueInput = output; falseInput = output",
    .state = EPI_SHAPE(int, 0, 0),
    .start = start_boolean,
    .ready = ready_boolean,
    .fire = fire_boolean,
    .commit = commit_boolean,
    .lower = epi_lower_reactive,
};

/* ConfigurationSelect */

enum { SELECTOR };

static const epi_port_def configured_ports[] = {TWO_WAYS};
static const epi_param_def params[] = {[SELECTOR] = {"selector", "false", "boolean"}};

static int configured_input(const epi_actor *a) { return input_for(epi_param_bool(a, SELECTOR)); }
static bool ready_configured(epi_actor *a, void *state) {
    return epi_all_have(a, configured_input(a));
}
static void fire_configured(epi_actor *a, void *state) { pass(a, configured_input(a)); }

static void rates(epi_actor *a, int port, epi_rates *r) {
    if (port != OUTPUT) r->rate = port == configured_input(a);
}

static bool lower_configured(epi_lowering *l, epi_actor *a) {
    if (epi_param_varies(a, SELECTOR)) return epi_lower_reactive(l, a);
    const int input = configured_input(a);
    for (int i = 0; i < epi_width(a, input); i++)
        if (epi_symbolic_is_absent(epi_lower_in(l, input, i))) return true;
    for (int i = 0; i < epi_width(a, input) && i < epi_fanout(a, OUTPUT); i++)
        epi_lower_out(l, OUTPUT, i, epi_lower_in(l, input, i));
    return true;
}

const epi_class epi_configuration_select_class = {
    .name = "ptolemy.actor.lib.ConfigurationSelect",
    .doc = "Passes the input that the parameter selector names.",
    EPI_PORTS(configured_ports),
    EPI_PARAMS(params),
    .widths = "trueInput = output; falseInput = output",
    .ready = ready_configured,
    .fire = fire_configured,
    .rates = rates,
    .lower = lower_configured,
};
