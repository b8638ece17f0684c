/* Small linear systems and complementarity problems. */
#ifndef EPI_KERNEL_COMPLEMENTARITY_H
#define EPI_KERNEL_COMPLEMENTARITY_H

#include "kernel/base/context.h"

/* Solves m z = z in place, for a matrix by rows, which is overwritten. An unknown whose row follows
 * from earlier ones is left at 0, and flagged if `is_dependent` is not NULL. */
void epi_solve_rows(int count, double *m, double *z, bool *is_dependent);

/* y = a + w z, with each z from 0 to its `most`. Where y > 0, z must be 0; where y < 0, its most.
 */
typedef struct {
    int count;
    const double *w, *a, *most;
    const double *slack; /* a y that counts as 0 */
} epi_box_problem;
/* Returns false if it finds no solution. */
bool epi_solve_box(epi_ctx *cx, const epi_box_problem *p, double *z);

#endif
