/* Vector code: each instruction does one operation on many lanes, each rounded as a scalar is. */
#ifndef EPI_KERNEL_TAPE_VECTOR_H
#define EPI_KERNEL_TAPE_VECTOR_H

#include "kernel/base/simd.h"
#include "kernel/tape/graph.h"

/* The temporaries of so many lanes stay in the nearest cache. */
enum { EPI_MOST_LANES = 256 };

/* Beside the tape's operations. Their `b` is a list of places in the area of the other side: one
 * for each lane, or for EPI_VECTOR_JOIN the first place, the step and the length of each piece. */
enum { EPI_VECTOR_GATHER = EPI_OP_COUNT, EPI_VECTOR_SCATTER, EPI_VECTOR_JOIN };

typedef enum {
    EPI_IN_REGISTERS,
    EPI_IN_TEMPORARIES,
    EPI_IN_CONSTANTS,
    EPI_IN_RELAYS, /* what one loop hands to others, in the order in which they read it */
} epi_vector_area;

typedef struct {
    int32_t at;
    uint8_t area;
    bool is_single; /* one number stands for all lanes */
} epi_vector_operand;

typedef struct {
    int32_t op, lanes;
    epi_vector_operand to, a, b, c;
} epi_vector_instruction;

typedef struct epi_vector_code {
    const epi_vector_instruction *instructions;
    int length, temporary_count;
    double *temporaries, *constants, *relays;
    const int *lists;
    double *errors; /* of the temporaries, once rounding has been asked for */
} epi_vector_code;

typedef struct {
    EPI_VECTOR(epi_vector_instruction) instructions;
    EPI_VECTOR(double) constants;
    epi_ints lists;
    int temporaries, relays; /* in doubles */
} epi_vector_draft;

/* In cx->arena. */
epi_vector_code *epi_vector_code_of(epi_ctx *cx, const epi_vector_draft *draft);
void epi_vector_code_run(const epi_vector_code *code, double *registers);

/* How a sum is added up, in place. Its first `half` positions, a power of two, are halved again and
 * again. Before that those from `singles` on get one more term each, from `shift` further on. */
typedef struct {
    int half, singles, shift;
} epi_sum_layout;

static inline epi_sum_layout epi_layout_of(int lanes) {
    const int half = 1 << (31 - __builtin_clz((unsigned)lanes)), singles = 2 * half - lanes;
    return (epi_sum_layout){half, singles, half - (singles & -EPI_LANES)};
}

#endif
