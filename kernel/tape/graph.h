/* Reading a tape: its terms, the instructions of its programs, and what each opcode means. */
#ifndef EPI_KERNEL_TAPE_GRAPH_H
#define EPI_KERNEL_TAPE_GRAPH_H

#include "kernel/tape/tape.h"

#include <math.h>
#include <string.h>

typedef struct {
    epi_term operands[3];
    epi_opcode op : 6;
    bool varies : 1;     /* it depends on a state or on time */
    bool is_rolled : 1;  /* it is wide, or is made of a sum */
    unsigned level : 24; /* the length of the longest path to a leaf */
    double value;        /* of a constant; of a wide term, its number of lanes */
} epi_tape_node;

/* What a `for` may be unrolled to. */
enum { EPI_MOST_TERMS = 40 << 20 };

/* A tape begins with this. */
typedef EPI_VECTOR(epi_tape_node) epi_tape_nodes;

/* The pointer lasts until the next term is added. */
static inline const epi_tape_node *epi_tape_at(const epi_tape *tape, epi_term term) {
    return &((const epi_tape_nodes *)tape)->items[term];
}
/* One more than the largest term, which is also the number of registers. */
static inline int epi_tape_size(const epi_tape *tape) {
    return ((const epi_tape_nodes *)tape)->count;
}
/* As epi_tape_fork, but it borrows the terms, and may repeat them. */
epi_tape *epi_tape_continue(epi_ctx *cx, epi_tape *tape);
/* Whether nothing that varies has a jump or a kink, and nothing is rolled. */
bool epi_tape_is_smooth(const epi_tape *tape);
/* Makes room for that many more terms, which saves moving them. */
void epi_tape_reserve(epi_tape *tape, int count);
/* All that some terms need, leaves included and operands first, in time proportional to its size.
 * Returns how many. The array lasts until the next cone or program of this tape is made. */
int epi_tape_cone(epi_tape *tape, const epi_term *results, int count, const epi_term **cone);
/* The same, but not depth first, which is faster for a large one. */
int epi_tape_any_cone(epi_tape *tape, const epi_term *results, int count, const epi_term **cone);

static inline bool epi_op_is_leaf(epi_opcode op) { return op <= EPI_OP_TIME; }
/* It has a jump or a kink, which solvers locate. */
static inline bool epi_op_switches(epi_opcode op) {
    return (op >= EPI_OP_MIN && op <= EPI_OP_EQUAL) || op == EPI_OP_ABS || op == EPI_OP_FLOOR ||
           op == EPI_OP_FMOD;
}

/* Registers. An operand that the operation does not have is register 0, which nothing uses. */
typedef struct {
    int32_t to, a, b, c;
} epi_instruction;

/* Instructions of one opcode, up to but not including `end`. */
typedef struct {
    epi_opcode op;
    int end;
} epi_batch;

struct epi_program {
    void (*native)(double *registers); /* NULL until it has been translated */
    struct epi_vector_code *vector;    /* NULL unless it has been found to be faster */
    int64_t runs;                      /* by the interpreter */
    epi_instruction *code;             /* NULL in a busy program, until epi_program_spell_out */
    epi_batch *batches;
    epi_term *results, *leaves;
    int length, batch_count, result_count, leaf_count;
    unsigned ends; /* which other terms are among its leaves */
    epi_tape *tape;
    /* A program that needs sums has no code of its own, but stages. The last has no sums. */
    struct epi_stage {
        struct epi_program *program; /* sums are among its leaves */
        struct epi_vector_code *sums;
    } * stages;
};

/* As epi_tape_moving_program, for one that will run often. A long one may have only vector code. */
epi_program *epi_tape_busy_program(epi_tape *tape, const epi_term *results, int count);
void epi_program_spell_out(epi_program *program);

/* epi_program_run, in line. */
static inline void epi_program_call(epi_program *program, double *registers) {
    if (program->native)
        program->native(registers);
    else
        epi_program_run(program, registers);
}
/* epi_program_run, without machine code, for a program that has no stages. */
void epi_program_interpret(const epi_program *program, double *registers);
/* Makes machine code now. Returns false where that cannot be done, which is harmless. */
bool epi_program_translate(epi_program *program);
/* Makes vector code now, if the program repeats itself enough to gain by that. */
bool epi_program_vectorize(epi_program *program);

static inline uint64_t epi_bits_of(double x) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    return bits;
}

/* By opcode, the C library's function for each of one operand that is not done in line. */
extern double (*const epi_op_functions[EPI_OP_COUNT])(double);
static inline bool epi_is_small_power(double n) { return n == 2 || n == 3 || n == 4; }
/* Unlike C's pow, a small power is a product from the left, one of ±1.5 is made of a square root,
 * and 1 to a power that is not finite is NaN. */
double epi_op_pow(double a, double b);

/* With a constant `op` this compiles to that one operation. */
__attribute__((always_inline)) static inline double epi_op_apply(epi_opcode op, double a, double b,
                                                                 double c) {
    switch (op) {
    case EPI_OP_ABS: return fabs(a);
    case EPI_OP_SQRT: return sqrt(a);
    case EPI_OP_FLOOR: return floor(a);
    case EPI_OP_NOT: return a == 0;
    case EPI_OP_ADD: return a + b;
    case EPI_OP_SUBTRACT: return a - b;
    case EPI_OP_MULTIPLY:
    case EPI_OP_AND: return a * b;
    case EPI_OP_DIVIDE: return a / b;
    case EPI_OP_FMOD: return fmod(a, b);
    case EPI_OP_POW: return epi_op_pow(a, b);
    case EPI_OP_ATAN2: return atan2(a, b);
    case EPI_OP_HYPOT: return hypot(a, b);
    case EPI_OP_MIN: return a < b || isnan(a) || (a == b && signbit(a)) ? a : b;
    case EPI_OP_MAX: return a > b || isnan(a) || (a == b && signbit(b)) ? a : b;
    case EPI_OP_LESS: return a < b;
    case EPI_OP_LESS_EQUAL: return a <= b;
    case EPI_OP_EQUAL: return a == b;
    case EPI_OP_OR: return a > b ? a : b;
    case EPI_OP_SELECT: return a != 0 ? b : c;
    case EPI_OP_ROW:
    case EPI_OP_SUM: return NAN;
    default: return epi_op_functions[op](a);
    }
}

/* The same out of line, for an `op` that is not constant. */
double epi_op_value(epi_opcode op, double a, double b, double c);

#endif
