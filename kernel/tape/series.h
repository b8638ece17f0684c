/* Derivatives from the tape: Taylor coefficients along a path, and how rounding spreads. */
#ifndef EPI_KERNEL_TAPE_SERIES_H
#define EPI_KERNEL_TAPE_SERIES_H

#include "kernel/tape/tape.h"

enum { EPI_SERIES_ORDER = 3 };

/* c[0] + c[1] s + c[2] s² + c[3] s³ */
typedef struct {
    double c[EPI_SERIES_ORDER + 1];
} epi_series;

/* One operation, other than selection. */
epi_series epi_series_apply(epi_opcode op, epi_series a, epi_series b, int order);

/* Runs a program on series, which are indexed by register. The caller sets those of the program's
 * leaves, constants included. Coefficients above `order` mean nothing, and c[0] has the bits that
 * epi_program_run gives. At a kink the series is the one for s > 0. */
void epi_program_series(const epi_program *program, epi_series *series, int order);

/* Runs a program, and bounds the rounding error of each result in units of DBL_EPSILON. `errors` is
 * indexed by register, and the caller sets those of the leaves. */
void epi_program_rounding(epi_program *program, double *registers, double *errors);

#endif
