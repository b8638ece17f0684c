#include "kernel/tape/calculator.h"

#include "kernel/tape/graph.h"

#include <assert.h>

static epi_term keep(epi_calculator *c, epi_series value) {
    assert(c->count < EPI_CALCULATOR_TERMS);
    c->values[c->count] = value;
    return c->count++;
}

epi_term epi_calc_number(epi_calculator *c, double x) {
    return c->tape ? epi_tape_constant(c->tape, x) : keep(c, (epi_series){{x}});
}

epi_term epi_calc_pick(epi_calculator *c, epi_term condition, epi_term a, epi_term b) {
    if (c->tape) return epi_tape_op(c->tape, EPI_OP_SELECT, condition, a, b);
    return c->values[condition].c[0] != 0 ? a : b;
}

epi_term epi_calc(epi_calculator *c, epi_opcode op, epi_term a, epi_term b) {
    if (c->tape) return epi_tape_op(c->tape, op, a, b, 0);
    if (c->order) return keep(c, epi_series_apply(op, c->values[a], c->values[b], c->order));
    return epi_calc_number(c, epi_op_value(op, c->values[a].c[0], c->values[b].c[0], 0));
}
