/* The tape: straight-line arithmetic over an array of doubles.
 *
 * Terms are added one at a time and form a graph, with constants folded and repeats shared. No
 * rewrite changes a result by even one bit. Booleans are 0 and 1; ints are whole doubles. */
#ifndef EPI_KERNEL_TAPE_H
#define EPI_KERNEL_TAPE_H

#include "kernel/base/context.h"

typedef struct epi_tape epi_tape;
typedef int32_t epi_term; /* its operands are smaller than it is; 0 is no term */

typedef enum {
    /* Leaves */
    EPI_OP_CONSTANT,
    EPI_OP_HELD,  /* set from outside, and constant between events */
    EPI_OP_STATE, /* a continuous state */
    EPI_OP_TIME,  /* seconds, on the clock of the director that takes the steps */
    /* One operand */
    EPI_OP_ABS,
    EPI_OP_SQRT,
    EPI_OP_CBRT,
    EPI_OP_EXP,
    EPI_OP_EXPM1,
    EPI_OP_LOG,
    EPI_OP_LOG1P,
    EPI_OP_LOG2,
    EPI_OP_LOG10,
    EPI_OP_SIN,
    EPI_OP_COS,
    EPI_OP_TAN,
    EPI_OP_ASIN,
    EPI_OP_ACOS,
    EPI_OP_ATAN,
    EPI_OP_SINH,
    EPI_OP_COSH,
    EPI_OP_TANH,
    EPI_OP_ASINH,
    EPI_OP_ACOSH,
    EPI_OP_ATANH,
    EPI_OP_TICKS, /* a time in ticks, rounded to a whole one; it counts as smooth */
    EPI_OP_FLOOR,
    EPI_OP_NOT,
    /* Two operands */
    EPI_OP_ADD,
    EPI_OP_SUBTRACT,
    EPI_OP_MULTIPLY,
    EPI_OP_DIVIDE,
    EPI_OP_FMOD,
    EPI_OP_POW,
    EPI_OP_ATAN2,
    EPI_OP_HYPOT,
    EPI_OP_MIN, /* NaN if either operand is */
    EPI_OP_MAX,
    EPI_OP_LESS,
    EPI_OP_LESS_EQUAL,
    EPI_OP_EQUAL,
    EPI_OP_AND,
    EPI_OP_OR,
    /* Three operands */
    EPI_OP_SELECT, /* a ? b : c */
    /* See sums.h */
    EPI_OP_ROW, /* of two or three terms or rows */
    EPI_OP_SUM, /* of the lanes of a; the constant b is their number */
    EPI_OP_COUNT,
} epi_opcode;

/* The tape lives in cx->arena. */
epi_tape *epi_tape_new(epi_ctx *cx);
/* A copy that has the same terms and is not sealed. */
epi_tape *epi_tape_fork(epi_ctx *cx, const epi_tape *tape);
/* Zeroed memory that lasts as long as the tape. */
void *epi_tape_alloc(epi_tape *tape, size_t count, size_t size);
epi_term epi_tape_constant(epi_tape *tape, double value);
/* A new held or state leaf, or the one time leaf. */
epi_term epi_tape_leaf(epi_tape *tape, epi_opcode op);
/* Operands that the operation does not have are 0. */
epi_term epi_tape_op(epi_tape *tape, epi_opcode op, epi_term a, epi_term b, epi_term c);
bool epi_tape_is_constant(const epi_tape *tape, epi_term term, double *value);

typedef struct {
    epi_term from, to;
} epi_replacement;
typedef EPI_VECTOR(epi_replacement) epi_replacements;
/* Makes each of `terms` anew, with some of the terms that it is made of replaced. A term may be
 * replaced by its own first operand, which is then made anew too. */
void epi_tape_substitute(epi_tape *tape, const epi_replacements *list, epi_term *terms, int count);

/* Ends the building, and returns the registers, with the constants filled in. State leaves get
 * consecutive registers, in the order in which they were made. */
double *epi_tape_seal(epi_tape *tape);
int epi_tape_register(const epi_tape *tape, epi_term term);

/* The operations that some terms need, ordered for speed. */
typedef struct epi_program epi_program;
epi_program *epi_tape_program(epi_tape *tape, const epi_term *results, int count);
/* Computes those terms' registers from the leaves' registers. */
void epi_program_run(epi_program *program, double *registers);

#endif
