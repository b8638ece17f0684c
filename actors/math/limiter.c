/* Saturation. */
#include "kernel/support/actor_parts.h"

enum { INPUT, OUTPUT };
enum { BOTTOM, TOP };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT},
};
static const epi_param_def params[] = {
    [BOTTOM] = {"bottom", "0.0"},
    [TOP] = {"top", "1.0"},
};

static void fire(epi_actor *a, void *state) {
    if (!epi_present(a, INPUT)) return;
    const epi_value bottom = epi_param_value(a, BOTTOM), top = epi_param_value(a, TOP);
    epi_value x = epi_in(a, INPUT);
    if (epi_holds(a->cx, EPI_LESS, x, bottom))
        x = epi_convert(a->cx, bottom, epi_port_type(a, INPUT));
    else if (epi_holds(a->cx, EPI_GREATER, x, top))
        x = epi_convert(a->cx, top, epi_port_type(a, INPUT));
    epi_send(a, OUTPUT, x);
}

static bool lower(epi_lowering *l, epi_actor *a) {
    epi_tape *tape = epi_lower_tape(l);
    const epi_symbolic x = epi_lower_in(l, INPUT, 0);
    if (epi_symbolic_is_absent(x)) return true;
    const epi_symbolic bottom =
        epi_symbolic_convert(epi_lower_param(l, BOTTOM), epi_port_type(a, INPUT));
    const epi_symbolic top = epi_symbolic_convert(epi_lower_param(l, TOP), epi_port_type(a, INPUT));
    const epi_symbolic cut =
        epi_symbolic_select(tape, epi_symbolic_binary(tape, EPI_GREATER, x, top), top, x);
    epi_lower_out(
        l, OUTPUT, 0,
        epi_symbolic_select(tape, epi_symbolic_binary(tape, EPI_LESS, x, bottom), bottom, cut));
    return true;
}

const epi_class epi_limiter_class = {
    .name = "ptolemy.actor.lib.Limiter",
    .doc = "Keeps its input between bottom and top.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .types = "input >= bottom; input >= top; input <= scalar; output >= input",
    .fire = fire,
    .lower = lower,
};
