/* A function that is made of the tape's operations is defined once, on a calculator. That builds
 * terms on a tape, or else works on numbers at once, with their derivatives if asked. */
#ifndef EPI_KERNEL_TAPE_CALCULATOR_H
#define EPI_KERNEL_TAPE_CALCULATOR_H

#include "kernel/tape/series.h"

enum { EPI_CALCULATOR_TERMS = 48 };
/* Ordinary `^` gets these powers by squaring, if the exponent is an int. */
enum { EPI_LEAST_SQUARED = 5, EPI_MOST_SQUARED = 15 };

typedef struct {
    epi_tape *tape;
    /* Without a tape, a term is an index of `values`, which are right up to `order`. */
    int order, count;
    epi_series *values;
} epi_calculator;

typedef epi_term epi_definition(epi_calculator *c, const epi_term *x);

epi_term epi_calc_number(epi_calculator *c, double x);
epi_term epi_calc_pick(epi_calculator *c, epi_term condition, epi_term a, epi_term b);
epi_term epi_calc(epi_calculator *c, epi_opcode op, epi_term a, epi_term b);

static inline epi_term epi_calc_of(epi_calculator *c, epi_opcode op, epi_term a) {
    return epi_calc(c, op, a, 0);
}
static inline epi_term epi_calc_with(epi_calculator *c, epi_opcode op, epi_term a, double b) {
    return epi_calc(c, op, a, epi_calc_number(c, b));
}
static inline epi_term epi_calc_times(epi_calculator *c, epi_term a, double factor) {
    return epi_calc_with(c, EPI_OP_MULTIPLY, a, factor);
}

#endif
