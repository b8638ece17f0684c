/* Multiplication by a factor. */
#include "kernel/support/actor_parts.h"

enum { INPUT, OUTPUT };
enum { FACTOR, ON_LEFT };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT},
};
static const epi_param_def params[] = {
    [FACTOR] = {"factor", "1"},
    [ON_LEFT] = {"scaleOnLeft", "true", "boolean"},
};

static void fire(epi_actor *a, void *state) {
    if (!epi_present(a, INPUT)) return;
    const epi_value x = epi_in(a, INPUT), factor = epi_param_value(a, FACTOR);
    epi_send(a, OUTPUT,
             epi_param_bool(a, ON_LEFT) ? epi_arithmetic(a, EPI_MULTIPLY, factor, x)
                                        : epi_arithmetic(a, EPI_MULTIPLY, x, factor));
}

static bool lower(epi_lowering *l, epi_actor *a) {
    const epi_symbolic x = epi_lower_in(l, INPUT, 0), factor = epi_lower_param(l, FACTOR);
    if (!epi_symbolic_is_absent(x))
        epi_lower_out(
            l, OUTPUT, 0,
            epi_symbolic_binary_in(epi_lower_tape(l), a->unit->dialect, EPI_MULTIPLY, factor, x));
    return true;
}

const epi_class epi_scale_class = {
    .name = "ptolemy.actor.lib.Scale",
    .doc = "Multiplies its input by a factor.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .types = "output >= input; output >= factor",
    .fire = fire,
    .lower = lower,
};
