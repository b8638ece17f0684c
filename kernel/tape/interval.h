/* Bounds on a program's results over ranges of its leaves. They hold up to rounding. */
#ifndef EPI_KERNEL_TAPE_INTERVAL_H
#define EPI_KERNEL_TAPE_INTERVAL_H

#include "kernel/tape/tape.h"

/* Holds every value other than NaN. If there is none, both ends are NaN. */
typedef struct {
    double low, high;
} epi_interval;

epi_interval epi_interval_apply(epi_opcode op, epi_interval a, epi_interval b, epi_interval c);
/* Bounds on the partial derivatives of an operation of one or two operands, whose result is within
 * `f`. They are not finite where it may jump. */
void epi_interval_slopes(epi_opcode op, epi_interval a, epi_interval b, epi_interval f,
                         epi_interval slopes[2]);
/* `ranges` is indexed by register. The caller sets those of the leaves, constants included. */
void epi_program_ranges(const epi_program *program, epi_interval *ranges);

enum { EPI_MAX_DEGREE = 7 };

/* A Taylor model: a function of u in [-1, 1] that is within `slack` of a polynomial, and also
 * within `range`. Unlike an interval it knows that x - x is 0, and its slack falls with the square
 * of the width of the ranges. */
typedef struct {
    double c[EPI_MAX_DEGREE + 1]; /* those above `degree` mean nothing */
    int degree;
    double slack;
    epi_interval range;
} epi_enclosure;

epi_enclosure epi_enclosure_of(const double *coefficients, int degree);
/* Likewise indexed by register. */
void epi_program_enclose(const epi_program *program, epi_enclosure *enclosures);

#endif
