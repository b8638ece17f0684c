/* Shorthands for the files that turn expressions into terms. */
#ifndef EPI_KERNEL_LOWER_SYMBOLIC_H
#define EPI_KERNEL_LOWER_SYMBOLIC_H

#include "kernel/lower.h"

static inline epi_symbolic epi_symbolic_unknown(void) { return (epi_symbolic){EPI_UNKNOWN}; }

static inline bool epi_symbolic_is_number(epi_symbolic w) {
    return w.kind == EPI_INT || w.kind == EPI_DOUBLE;
}

static inline epi_term epi_term_of(epi_tape *tape, epi_opcode op, epi_term a) {
    return epi_tape_op(tape, op, a, 0, 0);
}

static inline epi_term epi_term_with(epi_tape *tape, epi_opcode op, epi_term a, double b) {
    return epi_tape_op(tape, op, a, epi_tape_constant(tape, b), 0);
}

/* An integer divisor that might be zero is an error that only the actor can raise. */
static inline bool epi_is_safe_divisor(const epi_tape *tape, epi_term divisor) {
    double value;
    return epi_tape_is_constant(tape, divisor, &value) && value != 0;
}

/* EPI_OP_POW, with a small constant power multiplied out. */
epi_term epi_term_power(epi_tape *tape, epi_term base, epi_term exponent);

#endif
