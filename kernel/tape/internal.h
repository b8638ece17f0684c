/* The tape's own data, shared by the files that build it and that make its programs. */
#ifndef EPI_KERNEL_TAPE_INTERNAL_H
#define EPI_KERNEL_TAPE_INTERNAL_H

#include "kernel/tape/graph.h"

struct epi_tape {
    epi_ctx *cx;
    epi_arena *arena; /* a tape grows here, whatever arena is current by then */
    EPI_VECTOR(epi_tape_node) nodes;
    epi_term *table; /* open addressing over constants and operations, at most half full */
    size_t table_size;
    epi_term time;
    int *registers; /* by term, once sealed */
    struct {
        int capacity;
        uint64_t stamp, *stamps; /* by term: the latest walk that reached it */
        epi_term *stack, *order;
        epi_term *images; /* by term, for those who rebuild a cone; NULL until they ask */
    } walk;
};

static inline bool epi_ends_walk(const epi_tape_node *node, bool only_moving) {
    return epi_op_is_leaf(node->op) || (only_moving && !node->varies);
}
/* Leaves a cone in walk.order, and returns its size. */
int epi_tape_walk(epi_tape *tape, const epi_term *results, int count, bool only_moving);

#define EPI_TAPE_NEW(tape, type, count)                                                            \
    ((type *)epi_tape_alloc(tape, (size_t)(count), sizeof(type)))

/* walk.images, for the latest walk. Its entries mean nothing, except that the first is 0. */
epi_term *epi_tape_images(epi_tape *tape);

#endif
