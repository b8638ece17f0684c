/* Comparison of two doubles, with a tolerance. */
#include "kernel/support/actor_parts.h"

enum { LEFT, RIGHT, OUTPUT };
enum { COMPARISON, TOLERANCE };
enum { ABOVE, AT_LEAST, BELOW, AT_MOST, EQUAL };

static const epi_port_def ports[] = {
    [LEFT] = {"left", EPI_IN | EPI_NEEDED, "double"},
    [RIGHT] = {"right", EPI_IN | EPI_NEEDED, "double"},
    [OUTPUT] = {"output", EPI_OUT, "boolean"},
};
static const epi_param_def params[] = {
    [COMPARISON] = {"comparison", ">", NULL, EPI_LITERAL, ">|>=|<|<=|=="},
    [TOLERANCE] = {"tolerance", "0.0", "double"},
};

static bool holds(int comparison, double left, double right, double tolerance) {
    switch (comparison) {
    case ABOVE: return left + tolerance > right;
    case AT_LEAST: return left + tolerance >= right;
    case BELOW: return left < right + tolerance;
    case AT_MOST: return left <= right + tolerance;
    default: return left <= right + tolerance && left >= right - tolerance;
    }
}

static void fire(epi_actor *a, void *state) {
    epi_send(a, OUTPUT,
             epi_bool(holds(epi_param_choice(a, COMPARISON), epi_in_real(a, LEFT),
                            epi_in_real(a, RIGHT), epi_param_real(a, TOLERANCE))));
}

static epi_symbolic holds_symbolic(epi_tape *t, int comparison, epi_symbolic left,
                                   epi_symbolic right, epi_symbolic tolerance) {
    if (comparison == ABOVE || comparison == AT_LEAST)
        return epi_symbolic_binary(t, comparison == ABOVE ? EPI_GREATER : EPI_GREATER_EQUAL,
                                   epi_symbolic_binary(t, EPI_ADD, left, tolerance), right);
    const epi_symbolic under =
        epi_symbolic_binary(t, comparison == BELOW ? EPI_LESS : EPI_LESS_EQUAL, left,
                            epi_symbolic_binary(t, EPI_ADD, right, tolerance));
    if (comparison != EQUAL) return under;
    const epi_symbolic over = epi_symbolic_binary(
        t, EPI_GREATER_EQUAL, left, epi_symbolic_binary(t, EPI_SUBTRACT, right, tolerance));
    return epi_symbolic_binary(t, EPI_LOGICAL_AND, under, over);
}

static bool lower(epi_lowering *l, epi_actor *a) {
    epi_lower_out(l, OUTPUT, 0,
                  holds_symbolic(epi_lower_tape(l), epi_param_choice(a, COMPARISON),
                                 epi_lower_in(l, LEFT, 0), epi_lower_in(l, RIGHT, 0),
                                 epi_lower_param(l, TOLERANCE)));
    return !epi_param_varies(a, COMPARISON);
}

const epi_class epi_comparator_class = {
    .name = "ptolemy.actor.lib.logic.Comparator",
    .doc = "Compares left with right, giving the comparison the benefit of the tolerance.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .fire = fire,
    .lower = lower,
};
