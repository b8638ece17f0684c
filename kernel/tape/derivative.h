/* Derivatives as terms of the tape, which must not yet be sealed. Here the term 0 stands for a
 * derivative that is always zero. A choice or a kink has the derivative of the branch in force. */
#ifndef EPI_KERNEL_TAPE_DERIVATIVE_H
#define EPI_KERNEL_TAPE_DERIVATIVE_H

#include "kernel/tape/tape.h"

/* Forward: replaces each of `terms` by its derivative in a direction. `along` gives the direction's
 * part for a leaf, and must make no cone of this tape. */
void epi_tape_tangent(epi_tape *tape, epi_term (*along)(const void *user, epi_term leaf),
                      const void *user, epi_term *terms, int count);

/* One step of that: the derivative of a term that is no leaf, from those of its operands. */
epi_term epi_tape_chain_rule(epi_tape *t, epi_term term, const epi_term *along);

/* A sparse matrix of terms, by rows. */
typedef struct {
    int *first;       /* by row, and one more */
    epi_ints columns; /* rising within a row */
    epi_ints entries;
} epi_term_matrix;

/* Backward: the derivatives of the `given` rows with respect to `leaves`, in time proportional to
 * the sum of the rows' cones. If that is many times the tape and it `may_have_border`, large terms
 * that are shared count as further leaves, and have further rows. Returns how many. */
int epi_tape_jacobian(epi_ctx *cx, epi_tape *tape, const epi_ints *given, const epi_ints *leaves,
                      bool may_have_border, epi_term_matrix *m);

/* Sums and products in which 0 is the term that is always zero. */
epi_term epi_tape_plus(epi_tape *tape, epi_term a, epi_term b);
epi_term epi_tape_times(epi_tape *tape, epi_term a, epi_term b);

#endif
