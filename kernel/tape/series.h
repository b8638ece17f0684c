/* Derivatives from the tape: Taylor coefficients along a path, and Jacobians. */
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

/* Sets the series of all the program's leaves to the constant values in their registers. */
void epi_program_hold(const epi_program *program, const double *registers, epi_series *series);

/* The derivative of each result of the program with respect to the leaf in one register, which is
 * a column of its Jacobian: column[i * stride] for result i. `series` is as epi_program_hold leaves
 * it, and can be used again for the next column. */
void epi_program_partials(const epi_program *program, epi_series *series, int leaf_register,
                          double *column, size_t stride);

#endif
