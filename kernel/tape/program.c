/* Programs: the cone of some terms in batches of one opcode, and their interpreter. */
#include "kernel/tape/internal.h"
#include "kernel/tape/updater.h"

#include <string.h>

/* Translating costs about as much as this many runs, and mapping it this many instructions. */
enum { TRANSLATION_RUNS = 100, MAPPING_INSTRUCTIONS = 20000 };

static double nearest(double x) { return floor(x + 0.5); }

double (*const epi_op_functions[EPI_OP_COUNT])(double) = {
    [EPI_OP_TICKS] = nearest, [EPI_OP_CBRT] = cbrt,   [EPI_OP_EXP] = exp,
    [EPI_OP_EXPM1] = expm1,   [EPI_OP_LOG] = log,     [EPI_OP_LOG1P] = log1p,
    [EPI_OP_LOG2] = log2,     [EPI_OP_LOG10] = log10, [EPI_OP_SIN] = sin,
    [EPI_OP_COS] = cos,       [EPI_OP_TAN] = tan,     [EPI_OP_ASIN] = asin,
    [EPI_OP_ACOS] = acos,     [EPI_OP_ATAN] = atan,   [EPI_OP_SINH] = sinh,
    [EPI_OP_COSH] = cosh,     [EPI_OP_TANH] = tanh,   [EPI_OP_ASINH] = asinh,
    [EPI_OP_ACOSH] = acosh,   [EPI_OP_ATANH] = atanh, [EPI_OP_FLOOR] = floor};

double epi_op_pow(double a, double b) {
    if (epi_is_small_power(b)) return b == 2 ? a * a : b == 3 ? a * a * a : a * a * a * a;
    return fabs(a) == 1 && !isfinite(b) ? NAN : pow(a, b);
}

double epi_op_value(epi_opcode op, double a, double b, double c) {
    return epi_op_apply(op, a, b, c);
}

static int opcode_of(const epi_tape_node *node) { return (int)node->op; }
static int level_of(const epi_tape_node *node) { return node->level; }

/* A stable counting sort, for keys below `keys`. */
static void sort(const epi_tape *tape, const epi_term *from, epi_term *to, int count,
                 int (*key)(const epi_tape_node *), int *starts, int keys) {
    memset(starts, 0, (size_t)keys * sizeof *starts);
    for (int i = 0; i < count; i++) starts[key(&tape->nodes.items[from[i]])]++;
    for (int k = 1; k < keys; k++) starts[k] += starts[k - 1];
    for (int i = count - 1; i >= 0; i--) to[--starts[key(&tape->nodes.items[from[i]])]] = from[i];
}

/* Orders the latest cone by level, and each level by opcode. */
static void sort_cone(epi_tape *tape, int count) {
    int levels = 0, by_opcode[EPI_OP_COUNT];
    for (int i = 0; i < count; i++) {
        const int level = tape->nodes.items[tape->walk.order[i]].level;
        if (level >= levels) levels = level + 1;
    }
    int *by_level = levels <= EPI_OP_COUNT ? by_opcode : EPI_TAPE_NEW(tape, int, levels);
    sort(tape, tape->walk.order, tape->walk.stack, count, opcode_of, by_opcode, EPI_OP_COUNT);
    sort(tape, tape->walk.stack, tape->walk.order, count, level_of, by_level, levels);
}

static epi_term *copy_terms(epi_tape *tape, const epi_term *terms, int count) {
    epi_term *copy = EPI_TAPE_NEW(tape, epi_term, count);
    for (int i = 0; i < count; i++) copy[i] = terms[i];
    return copy;
}

static void fill_code(epi_program *program, const epi_term *terms) {
    epi_tape *tape = program->tape;
    const epi_tape_node *nodes = tape->nodes.items;
    const int *place = tape->registers;
    int batches = 0;
    for (int i = 0; i < program->length; i++)
        batches += !i || nodes[terms[i]].op != nodes[terms[i - 1]].op;
    program->code = EPI_TAPE_NEW(tape, epi_instruction, program->length);
    program->batches = EPI_TAPE_NEW(tape, epi_batch, batches);
    for (int i = 0; i < program->length; i++) {
        const epi_tape_node *node = &nodes[terms[i]];
        program->code[i] = (epi_instruction){place[terms[i]], place[node->operands[0]],
                                             place[node->operands[1]], place[node->operands[2]]};
        if (!i || node->op != nodes[terms[i - 1]].op) program->batch_count++;
        program->batches[program->batch_count - 1] = (epi_batch){node->op, i + 1};
    }
}

static epi_program *make_program(epi_tape *tape, const epi_term *results, int count,
                                 bool only_moving) {
    const int size = epi_tape_walk(tape, results, count, only_moving);
    epi_term *cone = tape->walk.order, *leaves = tape->walk.stack;
    epi_program *program = EPI_TAPE_NEW(tape, epi_program, 1);
    *program = (epi_program){.only_moving = only_moving, .tape = tape};
    for (int i = 0; i < size; i++)
        if (epi_ends_walk(&tape->nodes.items[cone[i]], only_moving))
            leaves[program->leaf_count++] = cone[i];
        else
            cone[program->length++] = cone[i];
    program->results = copy_terms(tape, results, program->result_count = count);
    program->leaves = copy_terms(tape, leaves, program->leaf_count);
    sort_cone(tape, program->length);
    program->patience = TRANSLATION_RUNS + MAPPING_INSTRUCTIONS / (program->length + 1);
    fill_code(program, cone);
    return program;
}

epi_program *epi_tape_program(epi_tape *tape, const epi_term *results, int count) {
    return make_program(tape, results, count, false);
}

epi_program *epi_tape_moving_program(epi_tape *tape, const epi_term *results, int count) {
    return make_program(tape, results, count, true);
}

#define BATCH(opcode)                                                                              \
    case opcode:                                                                                   \
        for (; i < end; i++) r[i->to] = epi_op_apply(opcode, r[i->a], r[i->b], r[i->c]);           \
        break

void epi_program_interpret(const epi_program *program, double *r) {
    const epi_instruction *i = program->code;
    for (int k = 0; k < program->batch_count; k++) {
        const epi_opcode op = program->batches[k].op;
        const epi_instruction *end = program->code + program->batches[k].end;
        switch (op) {
            BATCH(EPI_OP_ADD);
            BATCH(EPI_OP_SUBTRACT);
            BATCH(EPI_OP_MULTIPLY);
            BATCH(EPI_OP_DIVIDE);
            BATCH(EPI_OP_LESS);
            BATCH(EPI_OP_LESS_EQUAL);
            BATCH(EPI_OP_AND);
            BATCH(EPI_OP_OR);
            BATCH(EPI_OP_SELECT);
        default:
            for (; i < end; i++) r[i->to] = epi_op_apply(op, r[i->a], r[i->b], r[i->c]);
        }
    }
}

void epi_program_run(epi_program *program, double *registers) {
    if (program->native) {
        program->native(registers);
        return;
    }
    epi_program_interpret(program, registers);
    if (--program->patience == 0 && program->length) epi_program_translate(program);
}
