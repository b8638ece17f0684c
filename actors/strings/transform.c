/* Actors that apply a method of strings to their input. */
#include "kernel/support/actor_parts.h"

enum { INPUT, OUTPUT };

static void apply(epi_actor *a, const char *method) {
    const epi_value text = epi_in(a, INPUT);
    if (epi_is_present(text)) epi_send(a, OUTPUT, epi_call_method(a->cx, method, &text, 1));
}

/* StringLength */

static const epi_port_def length_ports[] = {
    [INPUT] = {"input", EPI_IN, "string"},
    [OUTPUT] = {"output", EPI_OUT, "int"},
};

static void length(epi_actor *a, void *state) { apply(a, "length"); }

const epi_class epi_string_length_class = {
    .name = "ptolemy.actor.lib.string.StringLength",
    .doc = "Sends the length of a string, in UTF-16 units.",
    EPI_PORTS(length_ports),
    .fire = length,
    .lower = epi_lower_reactive,
};

/* StringFunction */

enum { FUNCTION };

static const epi_port_def function_ports[] = {
    [INPUT] = {"input", EPI_IN, "string"},
    [OUTPUT] = {"output", EPI_OUT, "string"},
};
static const epi_param_def function_params[] = {
    [FUNCTION] = {"function", "trim", NULL, EPI_STRING_MODE, "trim|toUpperCase|toLowerCase"},
};

static void function(epi_actor *a, void *state) {
    static const char *const methods[] = {"trim", "toUpperCase", "toLowerCase"};
    apply(a, methods[epi_param_choice(a, FUNCTION)]);
}

const epi_class epi_string_function_class = {
    .name = "ptolemy.actor.lib.string.StringFunction",
    .doc = "Trims a string, or changes its case.",
    EPI_PORTS(function_ports),
    EPI_PARAMS(function_params),
    .fire = function,
    .lower = epi_lower_reactive,
};

/* StringSubstring */

enum { START, STOP };

static const epi_port_def substring_ports[] = {
    [INPUT] = {"input", EPI_IN, "string"},
    [OUTPUT] = {"output", EPI_OUT, "string"},
    {"start", EPI_IN | EPI_PARAMETER},
    {"stop", EPI_IN | EPI_PARAMETER},
};
static const epi_param_def substring_params[] = {
    [START] = {"start", "0", "int"},
    [STOP] = {"stop", "0", "int"},
};

static void substring(epi_actor *a, void *state) {
    if (!epi_present(a, INPUT)) return;
    const epi_value arguments[] = {epi_in(a, INPUT), epi_param_value(a, START),
                                   epi_param_value(a, STOP)};
    const bool to_end = epi_param_int(a, STOP) < epi_param_int(a, START);
    epi_send(a, OUTPUT, epi_call_method(a->cx, "substring", arguments, to_end ? 2 : 3));
}

const epi_class epi_string_substring_class = {
    .name = "ptolemy.actor.lib.string.StringSubstring",
    .doc = "Sends the part of a string from start up to stop, or to its end if stop is smaller.",
    EPI_PORTS(substring_ports),
    EPI_PARAMS(substring_params),
    .fire = substring,
    .lower = epi_lower_reactive,
};
