/* Long sums that stay rolled up.
 *
 * A row is a wide term: it has a lane for each of the terms that it lists. An operation with a wide
 * operand is wide too, and acts on each lane. A sum adds the lanes by halves, so it has the bits
 * that it would have unrolled. A wide term's own register means nothing.
 *
 * Programs run sums, and walks and substitutions pass through them as through any term. Whoever
 * needs a derivative, a series or a bound unrolls them first. No wide term is a switch. */
#ifndef EPI_KERNEL_TAPE_SUMS_H
#define EPI_KERNEL_TAPE_SUMS_H

#include "kernel/tape/graph.h"

typedef enum {
    EPI_KEEP_NO_SUMS,     /* as a new tape does: they are unrolled as they are made */
    EPI_KEEP_SMOOTH_SUMS, /* the operands of a switch are unrolled */
    EPI_KEEP_ALL_SUMS,
} epi_kept_sums;
void epi_tape_keep_sums(epi_tape *tape, epi_kept_sums kept);

static inline bool epi_is_wide(const epi_tape_node *node) {
    return node->is_rolled && node->value > 0;
}

/* Of at least two terms that are not wide. Rows that overlap share most of their parts. */
epi_term epi_tape_row(epi_tape *tape, const epi_term *terms, int count);
/* The sum of their products. From this length on that runs faster rolled, beside others like it. */
enum { EPI_LONG_SUM = 64 };
epi_term epi_tape_dot(epi_tape *tape, const epi_term *left, const epi_term *right, int count);
epi_term epi_row_item(const epi_tape *tape, epi_term row, int lane);
/* A term of the same value that is made of no sums. */
epi_term epi_tape_unroll(epi_tape *tape, epi_term term);

/* Some wide terms and all that they are made of, down to rows, operands first. Whoever makes a wide
 * term sees to it that there is room for it here. */
enum { EPI_LONGEST_BODY = 512 };
typedef struct {
    int count;
    struct epi_body_part {
        epi_term term;
        int16_t operands[3]; /* parts, or -1 for an operand that is not wide */
    } parts[EPI_LONGEST_BODY];
} epi_body;
/* Returns the term's part, or -1 if that has not fitted. */
int epi_body_add(const epi_tape *tape, epi_body *body, epi_term wide);
/* One lane of the last part, as a term that is not wide. */
epi_term epi_body_lane(epi_tape *tape, const epi_body *body, int lane);

/* Vector code for sums of which none needs another, in cx->arena. It finds the terms that are not
 * wide at `places`, and puts the sums there. Sums share their work, unless `starts` is given: then
 * each can be run alone, from starts[i] up to starts[i + 1]. */
struct epi_vector_code *epi_sums_code(epi_ctx *cx, const epi_tape *tape, const int *places,
                                      const epi_term *sums, int count, int *starts);

#endif
