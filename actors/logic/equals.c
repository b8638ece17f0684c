/* Equality across channels. */
#include "kernel/support/actor_parts.h"

enum { INPUT, OUTPUT };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI},
    [OUTPUT] = {"output", EPI_OUT, "boolean"},
};

static void fire(epi_actor *a, void *state) {
    epi_value first = epi_absent();
    bool equal = true;
    for (int i = 0; i < epi_width(a, INPUT); i++) {
        const epi_value x = epi_in_at(a, INPUT, i);
        if (!epi_is_present(first))
            first = x;
        else if (equal && epi_is_present(x))
            equal = epi_arithmetic(a, EPI_EQUAL, x, first).integer;
    }
    if (epi_is_present(first)) epi_send(a, OUTPUT, epi_bool(equal));
}

static bool lower(epi_lowering *l, epi_actor *a) {
    epi_tape *tape = epi_lower_tape(l);
    epi_symbolic first = epi_symbolic_absent(), equal = epi_symbolic_constant(tape, epi_bool(true));
    for (int i = 0; i < epi_width(a, INPUT); i++) {
        const epi_symbolic x = epi_lower_in(l, INPUT, i);
        if (x.kind == EPI_UNKNOWN) return false;
        if (epi_symbolic_is_absent(first))
            first = x;
        else if (!epi_symbolic_is_absent(x))
            equal = epi_symbolic_binary(tape, EPI_LOGICAL_AND, equal,
                                        epi_symbolic_binary(tape, EPI_EQUAL, x, first));
    }
    if (!epi_symbolic_is_absent(first)) epi_lower_out(l, OUTPUT, 0, equal);
    return true;
}

const epi_class epi_equals_class = {
    .name = "ptolemy.actor.lib.logic.Equals",
    .doc = "Tells whether all the tokens present are equal.",
    EPI_PORTS(ports),
    .fire = fire,
    .lower = lower,
};
