/* A sparse Jacobian that can be evaluated. It has a tape of its own, so it may be made at any time.
 */
#ifndef EPI_KERNEL_SYSTEM_JACOBIAN_H
#define EPI_KERNEL_SYSTEM_JACOBIAN_H

#include "kernel/tape/derivative.h"

#include <math.h>

typedef struct {
    epi_term_matrix matrix;
    const epi_tape *source;
    epi_tape *tape;
    epi_program *program;
    double *registers;
    int border; /* how many rows and columns follow those that were asked for */
} epi_jacobian;

/* Of terms of a sealed tape with respect to some of its leaves, in cx->arena. */
epi_jacobian *epi_jacobian_new(epi_ctx *cx, const epi_tape *source, const epi_ints *rows,
                               const epi_ints *leaves);
/* The same for as many rows as leaves, in a size proportional to the tape's. Unless those are few,
 * a large term that many rows share, such as the mean of all states, gets a row and a column. */
enum { EPI_FEW_STATES = 12 };
epi_jacobian *epi_jacobian_bordered(epi_ctx *cx, const epi_tape *source, const epi_ints *rows,
                                    const epi_ints *leaves);
/* At the leaves in the source's registers. */
void epi_jacobian_evaluate(epi_jacobian *j, const double *registers);

static inline double epi_jacobian_entry(const epi_jacobian *j, int i) {
    return j->registers[epi_tape_register(j->tape, j->matrix.entries.items[i])];
}

/* As for sqrt(x) at 0: Newton's method can do with a wrong entry, but not with an infinite one. */
static inline double epi_jacobian_finite_entry(const epi_jacobian *j, int i) {
    const double entry = epi_jacobian_entry(j, i);
    return isfinite(entry) ? entry : 0;
}

#endif
