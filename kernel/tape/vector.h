/* Vector code: each instruction does one operation on many lanes, each rounded as a scalar is. */
#ifndef EPI_KERNEL_TAPE_VECTOR_H
#define EPI_KERNEL_TAPE_VECTOR_H

#include "kernel/tape/internal.h"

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
    int16_t op, lanes;
    epi_vector_operand to, a, b, c;
} epi_vector_instruction;

typedef struct epi_vector_code {
    const epi_vector_instruction *instructions;
    int length;
    double *temporaries, *constants, *relays;
    const int *lists;
} epi_vector_code;

#endif
