/* Actors that choose where their input goes. */
#include "actors/routing/steering.h"

enum { INPUT = CONTROL + 1, OUTPUT, FALSE_OUTPUT = OUTPUT, TRUE_OUTPUT };

/* Switch */

static const epi_port_def ports[] = {
    [CONTROL] = {"control", EPI_IN, "int"},
    [INPUT] = {"input", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI | EPI_EVENTS | EPI_CONTINUOUS},
};

static void fire(epi_actor *a, void *latest) {
    const int channel = steer(a, latest);
    if (channel >= 0) epi_send_at(a, OUTPUT, channel, epi_in(a, INPUT));
}

static bool lower(epi_lowering *l, epi_actor *a) {
    const int channel = assume_position(l, a->state);
    if (channel >= 0 && channel < epi_fanout(a, OUTPUT))
        epi_lower_out(l, OUTPUT, channel, epi_lower_in(l, INPUT, 0));
    return true;
}

const epi_class epi_switch_class = {
    .name = "ptolemy.actor.lib.Switch",
    .doc = "Sends its input on the channel that the latest control numbers, at first 0.",
    .traits = EPI_EAGER,
    EPI_PORTS(ports),
    STEERED,
    .fire = fire,
    .lower = lower,
};

/* BooleanSwitch */

static void pass(epi_actor *a, int output) {
    for (int i = 0; i < epi_width(a, INPUT); i++) epi_send_at(a, output, i, epi_in_at(a, INPUT, i));
}

static void lower_pass(epi_lowering *l, epi_actor *a, int output) {
    for (int i = 0; i < epi_width(a, INPUT) && i < epi_fanout(a, output); i++)
        epi_lower_out(l, output, i, epi_lower_in(l, INPUT, i));
}

#define TWO_WAYS                                                                                   \
    [INPUT] = {"input", EPI_IN | EPI_MULTI},                                                       \
    [FALSE_OUTPUT] = {"falseOutput", EPI_OUT | EPI_MULTI | EPI_EVENTS | EPI_CONTINUOUS},           \
    [TRUE_OUTPUT] = {"trueOutput", EPI_OUT | EPI_MULTI | EPI_EVENTS | EPI_CONTINUOUS}

static const epi_port_def boolean_ports[] = {[CONTROL] = {"control", EPI_IN, "boolean"}, TWO_WAYS};

static int output_for(bool control) { return control ? TRUE_OUTPUT : FALSE_OUTPUT; }

static void fire_boolean(epi_actor *a, void *latest) { pass(a, output_for(steer(a, latest))); }

static bool lower_boolean(epi_lowering *l, epi_actor *a) {
    if (epi_lower_any_present(l, a, INPUT))
        lower_pass(l, a, output_for(assume_position(l, a->state)));
    else
        watch_control(l, a->state);
    return true;
}

static bool trace_boolean(epi_lowering *l, epi_actor *a) {
    lower_pass(l, a, output_for(trace_position(l, a) > 0));
    return true;
}

static const epi_tracing boolean_tracing = {trace_boolean, .is_timeless = true};

const epi_class epi_boolean_switch_class = {
    .name = "ptolemy.actor.lib.BooleanSwitch",
    .doc = "Sends its inputs to the output that the latest control names, at first falseOutput.",
    .traits = EPI_EAGER,
    EPI_PORTS(boolean_ports),
    .widths = "input = trueOutput; input = falseOutput",
    STEERED,
    .fire = fire_boolean,
    .lower = lower_boolean,
    .tracing = &boolean_tracing,
};

/* ConfigurationSwitch */

enum { SELECTOR };

static const epi_port_def configured_ports[] = {
    [CONTROL] = {"selector", EPI_IN | EPI_PARAMETER | EPI_MANUAL},
    TWO_WAYS,
};
static const epi_param_def params[] = {[SELECTOR] = {"selector", "false", "boolean"}};

static int configured_output(const epi_actor *a) { return output_for(epi_param_bool(a, SELECTOR)); }

static void fire_configured(epi_actor *a, void *state) {
    if (epi_has_quirk(a, EPI_QUIRK_IGNORES_SETTING))
        epi_take(a, CONTROL, 0);
    else
        epi_update(a, CONTROL);
    pass(a, configured_output(a));
}

static void rates(epi_actor *a, int port, epi_rates *r) {
    if (port >= OUTPUT) r->rate = port == configured_output(a);
}

static bool lower_configured(epi_lowering *l, epi_actor *a) {
    lower_pass(l, a, configured_output(a));
    return !epi_param_varies(a, SELECTOR);
}

const epi_class epi_configuration_switch_class = {
    .name = "ptolemy.actor.lib.ConfigurationSwitch",
    .doc = "Sends its inputs to the output that selector names.",
    EPI_PORTS(configured_ports),
    EPI_PARAMS(params),
    .widths = "input = trueOutput; input = falseOutput",
    .fire = fire_configured,
    .rates = rates,
    .lower = lower_configured,
};
