/* Derivatives as terms of the tape, which must not yet be sealed. Here the term 0 stands for a
 * derivative that is always zero. A choice or a kink has the derivative of the branch in force. */
#ifndef EPI_KERNEL_TAPE_DERIVATIVE_H
#define EPI_KERNEL_TAPE_DERIVATIVE_H

#include "kernel/tape/tape.h"

/* Forward: the derivative of `term` in a direction. `along` has an entry for each term up to that
 * one. The caller gives those of the leaves, and those of the term's cone are filled in. */
epi_term epi_tape_tangent(epi_tape *tape, epi_term term, epi_term *along);
/* One step of that: for an operation whose operands have their entries. */
epi_term epi_tape_chain_rule(epi_tape *tape, epi_term term, const epi_term *along);

/* A sparse matrix of terms, by rows. */
typedef struct {
    int *first;       /* by row, and one more */
    epi_ints columns; /* rising within a row */
    epi_ints entries;
} epi_term_matrix;

/* Backward: the derivatives of `rows` with respect to `leaves`, in time proportional to the sum of
 * the rows' cones. If that is over `budget` terms, it gives up and returns false. */
bool epi_tape_jacobian(epi_ctx *cx, epi_tape *tape, const epi_ints *rows, const epi_ints *leaves,
                       int64_t budget, epi_term_matrix *jacobian);

/* Sums and products in which 0 is the term that is always zero. */
epi_term epi_tape_plus(epi_tape *tape, epi_term a, epi_term b);
epi_term epi_tape_times(epi_tape *tape, epi_term a, epi_term b);

#endif
