/* Vectors for CVODE. */
#ifndef EPI_KERNEL_ODE_VECTORS_H
#define EPI_KERNEL_ODE_VECTORS_H

#include <sundials/sundials_nvector.h>

/* A serial vector, whose clones are of the same kind. NULL if memory runs out. */
N_Vector epi_vector_new(int length, SUNContext context);

#endif
