/* A sparse Jacobian that can be evaluated. It has a tape of its own, so it may be made at any time.
 */
#ifndef EPI_KERNEL_SYSTEM_JACOBIAN_H
#define EPI_KERNEL_SYSTEM_JACOBIAN_H

#include "kernel/tape/derivative.h"

typedef struct {
    epi_term_matrix matrix;
    const epi_tape *source;
    epi_tape *tape;
    epi_program *program;
    double *registers;
} epi_jacobian;

/* Of terms of a sealed tape with respect to some of its leaves, in cx->arena. NULL if the rows'
 * cones together have over `budget` terms. */
epi_jacobian *epi_jacobian_new(epi_ctx *cx, const epi_tape *source, const epi_ints *rows,
                               const epi_ints *leaves, int64_t budget);
/* At the leaves in the source's registers. */
void epi_jacobian_evaluate(epi_jacobian *j, const double *registers);

static inline double epi_jacobian_entry(const epi_jacobian *j, int i) {
    return j->registers[epi_tape_register(j->tape, j->matrix.entries.items[i])];
}

#endif
