/* Newton's linear systems, (I - γJ) x = b, for CVODE: by KLU, with a Jacobian that may be bordered.
 */
#ifndef EPI_KERNEL_ODE_SPARSE_H
#define EPI_KERNEL_ODE_SPARSE_H

#include "kernel/system/jacobian.h"

#include <sundials/sundials_linearsolver.h>

/* The solver takes vectors of n states, and owns the matrix. NULL if memory runs out. */
SUNLinearSolver epi_sparse_solver_new(const epi_jacobian *j, int n, SUNContext context,
                                      SUNMatrix *matrix);
/* Fills the matrix, from the Jacobian as it has just been evaluated, or for NULL the one before. */
void epi_sparse_solver_fill(SUNLinearSolver solver, const epi_jacobian *j, double gamma);

#endif
