/* The tape's own data, shared by the files that build it and that make its programs. */
#ifndef EPI_KERNEL_TAPE_INTERNAL_H
#define EPI_KERNEL_TAPE_INTERNAL_H

#include "kernel/tape/sums.h"

/* An operation is listed with the first of its operands that has room. Those are at hand while it
 * is made, so finding a repeat seldom needs the table, with its misses of the cache. */
typedef struct {
    epi_term terms[2];
} epi_first_users;

struct epi_tape {
    epi_tape_nodes nodes;
    epi_ctx *cx;
    epi_arena *arena; /* a tape grows here, whatever arena is current by then */
    /* Until it is sealed: */
    epi_arena index;
    epi_first_users *users;       /* by term */
    struct epi_tape_entry *table; /* open addressing over all the rest, at most half full */
    size_t table_size, table_count;
    epi_ints unrolled, unrolling; /* by term, or 0; and the path to the one in hand */
    epi_kept_sums kept_sums;
    epi_term time;
    int *registers; /* by term, once sealed */
    struct {
        int capacity;
        uint8_t *reached; /* by term; all false between walks */
        epi_term *stack, *order;
        epi_term *images; /* by term, for those who rebuild a cone; NULL until they ask */
    } walk;
};

/* Completes a node that is a row or a sum, or has a rolled operand. Returns a term that is to stand
 * for it, or 0. */
epi_term epi_tape_roll(epi_tape *tape, epi_tape_node *node);

/* Where a walk ends, beside at leaves. */
enum { EPI_AT_FIXED_TERMS = 1, EPI_AT_SUMS = 2, EPI_IS_BUSY = 4 /* of no concern to it */ };
static inline bool epi_ends_walk(const epi_tape_node *node, unsigned ends) {
    return epi_op_is_leaf(node->op) || (ends & EPI_AT_FIXED_TERMS && !node->varies) ||
           (ends & EPI_AT_SUMS && node->op == EPI_OP_SUM);
}
/* Forgets the latest walk, and gives its memory back. */
void epi_tape_rest(epi_tape *tape);
/* Leaves a cone in walk.order, and returns its size. */
int epi_tape_walk(epi_tape *tape, const epi_term *results, int count, unsigned ends);
/* The same, if any order will do that has operands first. It is faster for a large cone. */
int epi_tape_sweep(epi_tape *tape, const epi_term *results, int count, unsigned ends);

#define EPI_TAPE_NEW(tape, type, count)                                                            \
    ((type *)epi_tape_alloc(tape, (size_t)(count), sizeof(type)))

/* walk.images, for the latest walk. Its entries mean nothing, except that the first is 0. */
epi_term *epi_tape_images(epi_tape *tape);

#endif
