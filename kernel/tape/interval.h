/* Bounds on a program's results over ranges of its leaves. They hold up to rounding. */
#ifndef EPI_KERNEL_TAPE_INTERVAL_H
#define EPI_KERNEL_TAPE_INTERVAL_H

#include "kernel/tape/tape.h"

#include <math.h>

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

/* Exact for a polynomial that is plainly monotonic. Otherwise each term is bounded by itself. */
static inline epi_interval epi_polynomial_range(const double *c, int degree, double slack) {
    double odd = 0, odd_size = 0, even_low = 0, even_high = 0, bend = 0;
#pragma GCC unroll 2
    for (int k = 1; k <= degree; k += 2) {
        const double a = c[k], b = k < degree ? c[k + 1] : 0;
        odd += a;
        odd_size += fabs(a);
        even_low += b < 0 ? b : 0;
        even_high += b > 0 ? b : 0;
        bend += k * fabs(a) + (k + 1) * fabs(b);
    }
    if (degree && 2 * fabs(c[1]) >= bend) {
        even_low = even_high = even_low + even_high;
        odd_size = fabs(odd);
    }
    return (epi_interval){c[0] + even_low - odd_size - slack, c[0] + even_high + odd_size + slack};
}

epi_enclosure epi_enclosure_of(const double *coefficients, int degree);
/* Likewise indexed by register. */
void epi_program_enclose(const epi_program *program, epi_enclosure *enclosures);

#endif
