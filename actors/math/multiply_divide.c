/* Products and quotients. */
#include "kernel/support/actor_parts.h"

enum { MULTIPLY, DIVIDE, OUTPUT };

static const epi_port_def ports[] = {
    [MULTIPLY] = {"multiply", EPI_IN | EPI_MULTI},
    [DIVIDE] = {"divide", EPI_IN | EPI_MULTI},
    [OUTPUT] = {"output", EPI_OUT},
};

static void declare(epi_elab *e, epi_unit *unit) {
    if (unit->ports[DIVIDE].receivers) unit->traits |= EPI_DIVIDES;
}

/* The product of no factors has the type of `multiply`, or failing that of the divisor. */
static epi_value empty_product(epi_actor *a, epi_value divisor) {
    const epi_type *type = epi_port_type(a, MULTIPLY);
    if (epi_width(a, MULTIPLY) && epi_type_fits(epi_type_basic(EPI_INT), type))
        return epi_convert(a->cx, epi_int(1), type);
    return epi_one(a->cx, divisor);
}

static void fire(epi_actor *a, void *state) {
    epi_value result = epi_fold(a, MULTIPLY, EPI_MULTIPLY, epi_absent());
    const epi_value divisor = epi_fold(a, DIVIDE, EPI_MULTIPLY, epi_absent());
    if (epi_is_present(divisor)) {
        if (!epi_is_present(result)) result = empty_product(a, divisor);
        result = epi_arithmetic(a, EPI_DIVIDE, result, divisor);
    }
    epi_send(a, OUTPUT, result);
}

static bool lower(epi_lowering *l, epi_actor *a) {
    epi_tape *tape = epi_lower_tape(l);
    epi_symbolic result = epi_lower_fold(l, a, MULTIPLY, EPI_MULTIPLY, epi_symbolic_absent());
    const epi_symbolic divisor = epi_lower_fold(l, a, DIVIDE, EPI_MULTIPLY, epi_symbolic_absent());
    if (!epi_symbolic_is_absent(divisor)) {
        if (epi_symbolic_is_absent(result))
            result = epi_symbolic_constant(tape, empty_product(a, epi_int(1)));
        result = epi_symbolic_binary_in(tape, a->unit->dialect, EPI_DIVIDE, result, divisor);
    }
    epi_lower_out(l, OUTPUT, 0, result);
    return true;
}

const epi_class epi_multiply_divide_class = {
    .name = "ptolemy.actor.lib.MultiplyDivide",
    .doc = "Divides the product of the tokens on multiply by that of those on divide. Absent "
           "channels are left out.",
    EPI_PORTS(ports),
    .declare = declare,
    .fire = fire,
    .lower = lower,
};
