/* Sums and differences. */
#include "kernel/elaborate/elaborate.h"
#include "kernel/support/actor_parts.h"

enum { PLUS, MINUS, OUTPUT };

static const epi_port_def ports[] = {
    [PLUS] = {"plus", EPI_IN | EPI_MULTI | EPI_RAW},
    [MINUS] = {"minus", EPI_IN | EPI_MULTI | EPI_RAW},
    [OUTPUT] = {"output", EPI_OUT},
};

static void declare(epi_elab *e, epi_unit *unit) {
    if (epi_elab_backward(e, unit))
        epi_type_at_least(e, &unit->ports[PLUS].type, &unit->ports[OUTPUT].type);
}

static void fire(epi_actor *a, void *state) {
    epi_value sum = epi_fold(a, PLUS, EPI_ADD, epi_absent());
    for (int i = 0; !epi_is_present(sum) && i < epi_width(a, MINUS); i++) {
        const epi_value x = epi_in_at(a, MINUS, i);
        if (epi_is_present(x)) sum = epi_zero(a->cx, x);
    }
    epi_send(a, OUTPUT, epi_fold(a, MINUS, EPI_SUBTRACT, sum));
}

static bool lower(epi_lowering *l, epi_actor *a) {
    epi_symbolic sum = epi_lower_fold(l, a, PLUS, EPI_ADD, epi_symbolic_absent());
    for (int i = 0; epi_symbolic_is_absent(sum) && i < epi_width(a, MINUS); i++)
        if (!epi_symbolic_is_absent(epi_lower_in(l, MINUS, i)))
            sum = epi_symbolic_constant(epi_lower_tape(l), epi_int(0));
    epi_lower_out(l, OUTPUT, 0, epi_lower_fold(l, a, MINUS, EPI_SUBTRACT, sum));
    return true;
}

const epi_class epi_add_subtract_class = {
    .name = "ptolemy.actor.lib.AddSubtract",
    .doc = "Adds the tokens on plus, then subtracts those on minus. Absent channels are left out.",
    EPI_PORTS(ports),
    .types = "plus = minus; output >= plus",
    .declare = declare,
    .fire = fire,
    .lower = lower,
};
