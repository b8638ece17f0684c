/* Programs: the cone of some terms in batches of one opcode, and their interpreter. */
#include "kernel/tape/internal.h"
#include "kernel/tape/updater.h"
#include "kernel/tape/vector.h"

#include <string.h>

/* Making vector code or machine code costs about as much as so many runs, and mapping the latter
 * so many instructions. A short program gains nothing by vectors. */
enum { VECTOR_RUNS = 16, TRANSLATION_RUNS = 100, MAPPING_INSTRUCTIONS = 20000, SHORT = 200 };
/* The instructions of a program this long no longer fit in the cache. */
enum { LONG = 30000 };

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
    if (fabs(b) == 1.5) return b > 0 ? a * sqrt(a) : 1 / (a * sqrt(a));
    return fabs(a) == 1 && !isfinite(b) ? NAN : pow(a, b);
}

double epi_op_value(epi_opcode op, double a, double b, double c) {
    return epi_op_apply(op, a, b, c);
}

static epi_term *copy_terms(epi_tape *tape, const epi_term *terms, int count) {
    epi_term *copy = EPI_TAPE_NEW(tape, epi_term, count);
    for (int i = 0; i < count; i++) copy[i] = terms[i];
    return copy;
}

/* Orders the latest cone by level, and each level by opcode, with two stable counting sorts. */
static void fill_code(epi_program *program) {
    epi_tape *tape = program->tape;
    const epi_tape_node *nodes = tape->nodes.items;
    const int *place = tape->registers, count = program->length;
    epi_term *cone = tape->walk.order, *by_opcode = tape->walk.stack;
    int levels = 0, starts[EPI_OP_COUNT] = {0};
    for (int i = 0; i < count; i++) {
        if ((int)nodes[cone[i]].level >= levels) levels = (int)nodes[cone[i]].level + 1;
        starts[nodes[cone[i]].op]++;
    }
    for (int op = 1; op < EPI_OP_COUNT; op++) starts[op] += starts[op - 1];
    int few[EPI_OP_COUNT] = {0};
    int *ends = levels <= EPI_OP_COUNT ? few : EPI_TAPE_NEW(tape, int, levels);
    for (int i = count - 1; i >= 0; i--) {
        by_opcode[--starts[nodes[cone[i]].op]] = cone[i];
        ends[nodes[cone[i]].level]++;
    }
    for (int level = 1; level < levels; level++) ends[level] += ends[level - 1];

    int *opcodes = cone, batches = 0;
    program->code = EPI_TAPE_NEW(tape, epi_instruction, count);
    for (int i = count - 1; i >= 0; i--) {
        const epi_tape_node *node = &nodes[by_opcode[i]];
        const int at = --ends[node->level];
        program->code[at] = (epi_instruction){place[by_opcode[i]], place[node->operands[0]],
                                              place[node->operands[1]], place[node->operands[2]]};
        opcodes[at] = node->op;
    }
    for (int i = 0; i < count; i++) batches += !i || opcodes[i] != opcodes[i - 1];
    program->batches = EPI_TAPE_NEW(tape, epi_batch, batches);
    for (int i = 0; i < count; i++) {
        program->batch_count += !i || opcodes[i] != opcodes[i - 1];
        program->batches[program->batch_count - 1] = (epi_batch){(epi_opcode)opcodes[i], i + 1};
    }
}

/* Leaves the operations in walk.order, and the leaves in walk.stack. */
static void find_terms(epi_program *program) {
    epi_tape *tape = program->tape;
    const int size = epi_tape_sweep(tape, program->results, program->result_count, program->ends);
    epi_term *cone = tape->walk.order, *leaves = tape->walk.stack;
    program->leaf_count = program->length = 0;
    for (int i = 0; i < size; i++)
        if (epi_ends_walk(&tape->nodes.items[cone[i]], program->ends))
            leaves[program->leaf_count++] = cone[i];
        else
            cone[program->length++] = cone[i];
}

static epi_program *plain_program(epi_tape *tape, const epi_term *results, int count,
                                  unsigned ends) {
    epi_program *program = EPI_TAPE_NEW(tape, epi_program, 1);
    *program = (epi_program){.ends = ends, .tape = tape};
    program->results = copy_terms(tape, results, program->result_count = count);
    find_terms(program);
    program->leaves = copy_terms(tape, tape->walk.stack, program->leaf_count);
    if (ends & EPI_IS_BUSY && program->length > LONG) {
        epi_tape_rest(tape);
        program->runs = VECTOR_RUNS;
        if (epi_program_vectorize(program)) return program;
        find_terms(program);
    }
    fill_code(program);
    return program;
}

void epi_program_spell_out(epi_program *program) {
    if (program->code) return;
    find_terms(program);
    fill_code(program);
}

/* Sums */

/* Adds a term, or what a wide one is made of, unless an earlier stage has had it. */
static void add_results(epi_tape *tape, epi_term term, bool *is_known, epi_ints *results) {
    const epi_tape_node *node = epi_tape_at(tape, term);
    if (!term || is_known[term]) return;
    is_known[term] = true;
    if (!epi_is_wide(node)) EPI_APPEND(tape->cx, *results, term);
    for (int k = 0; k < 3 && epi_is_wide(node); k++)
        add_results(tape, node->operands[k], is_known, results);
}

/* A sum's stage is the length of the longest chain of sums that it waits for. */
typedef EPI_VECTOR(epi_ints) sums_by_stage;
static sums_by_stage find_sums(epi_tape *tape, const epi_term *results, int count) {
    sums_by_stage stages = {0};
    const int size = epi_tape_sweep(tape, results, count, EPI_AT_FIXED_TERMS);
    int *depths = epi_tape_images(tape);
    for (int i = 0; i < size; i++) {
        const epi_term term = tape->walk.order[i];
        const epi_tape_node *node = epi_tape_at(tape, term);
        depths[term] = 0;
        for (int k = 0; k < 3 && node->varies; k++)
            if (depths[node->operands[k]] > depths[term]) depths[term] = depths[node->operands[k]];
        if (node->op != EPI_OP_SUM) continue;
        if (depths[term]++ == stages.count) EPI_APPEND(tape->cx, stages, (epi_ints){0});
        EPI_APPEND(tape->cx, stages.items[depths[term] - 1], term);
    }
    return stages;
}

static epi_program *make_program(epi_tape *tape, const epi_term *results, int count,
                                 unsigned ends) {
    bool is_rolled = false;
    for (int i = 0; i < count; i++) is_rolled |= epi_tape_at(tape, results[i])->is_rolled;
    if (!is_rolled) return plain_program(tape, results, count, ends);
    epi_ctx *cx = tape->cx;
    epi_arena *previous = epi_use_arena(cx, tape->arena);
    const sums_by_stage sums = find_sums(tape, results, count);
    epi_program *program = EPI_NEW(cx, epi_program, 1);
    *program = (epi_program){.tape = tape, .stages = EPI_NEW(cx, struct epi_stage, sums.count + 1)};
    bool *is_known = EPI_NEW(cx, bool, epi_tape_size(tape));
    epi_ints wanted = {0};
    for (int stage = 0; stage < sums.count; stage++, wanted.count = 0) {
        const epi_ints own = sums.items[stage];
        for (int i = 0; i < own.count; i++)
            add_results(tape, epi_tape_at(tape, own.items[i])->operands[0], is_known, &wanted);
        program->stages[stage] = (struct epi_stage){
            plain_program(tape, wanted.items, wanted.count, ends),
            epi_sums_code(cx, tape, tape->registers, own.items, own.count, NULL)};
    }
    for (int i = 0; i < count; i++) add_results(tape, results[i], is_known, &wanted);
    program->stages[sums.count].program = plain_program(tape, wanted.items, wanted.count, ends);
    epi_use_arena(cx, previous);
    return program;
}

epi_program *epi_tape_program(epi_tape *tape, const epi_term *results, int count) {
    return make_program(tape, results, count, EPI_AT_SUMS);
}

epi_program *epi_tape_moving_program(epi_tape *tape, const epi_term *results, int count) {
    return make_program(tape, results, count, EPI_AT_SUMS | EPI_AT_FIXED_TERMS);
}

epi_program *epi_tape_busy_program(epi_tape *tape, const epi_term *results, int count) {
    return make_program(tape, results, count, EPI_AT_SUMS | EPI_AT_FIXED_TERMS | EPI_IS_BUSY);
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
    if (program->vector) {
        epi_vector_code_run(program->vector, registers);
        return;
    }
    for (const struct epi_stage *stage = program->stages; stage; stage++) {
        epi_program_run(stage->program, registers);
        if (!stage->sums) return;
        epi_vector_code_run(stage->sums, registers);
    }
    epi_program_interpret(program, registers);
    if (++program->runs == VECTOR_RUNS && program->length > SHORT) epi_program_vectorize(program);
    if (program->length &&
        program->runs == TRANSLATION_RUNS + MAPPING_INSTRUCTIONS / program->length)
        epi_program_translate(program);
}
