/* Translating a program to x86-64 machine code that gives the interpreter's bits.
 *
 * The code is one straight line of scalar AVX, in depth-first order so that most values never
 * leave the processor. Only opcodes and register numbers go into it, and its pages are never
 * writable and executable at once. */
#include "kernel/tape/internal.h"

#if defined(__x86_64__) && defined(__unix__) && !defined(__CYGWIN__)

#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

/* The kind of each instruction (3 is scalar, 1 packed), and its opcode. */
typedef enum {
    LOAD = 0x310,
    STORE = 0x311,
    SQRT = 0x351,
    ADD = 0x358,
    MULTIPLY = 0x359,
    SUBTRACT = 0x35c,
    MIN = 0x35d,
    DIVIDE = 0x35e,
    MAX = 0x35f,
    COMPARE = 0x3c2,
    MOVE = 0x128,
    AND = 0x154,
    AND_NOT = 0x155,
    OR = 0x156,
} sse;
enum { IF_EQUAL, IF_LESS, IF_LESS_EQUAL, IF_UNORDERED, IF_UNEQUAL };

/* Values live in xmm0 to xmm13; the last two are scratch. */
enum { HOMES = 14, SCRATCH = 14, SPARE = 15 };
/* Constants at the start of the buffer, 16 bytes each. */
enum { ZERO, ONE, MAGNITUDE, POOL_SIZE = 64 };
/* An operation with all its spills fits in this many bytes. */
enum { OPERATION_SIZE = 256, MAX_TERMS = 1 << 24 };

typedef struct {
    int uses;    /* still to come */
    int8_t home; /* one more than its xmm register; 0 if it is only in memory */
    bool unsaved, is_result;
} value;

/* The latest call of a function of one operand. The parts of a model that are at rest repeat it. */
typedef struct {
    double operand, result;
} memo;

typedef struct {
    const epi_tape *tape;
    uint8_t *start, *at;
    value *values; /* by term */
    memo *memos;   /* rbp points here */
    int memo_count;
    epi_term tenant[HOMES];
    int64_t touched[HOMES], clock;
} emitter;

typedef struct {
    void *start;
    size_t size;
} mapping;

static void put(emitter *e, const void *bytes, size_t size) {
    memcpy(e->at, bytes, size);
    e->at += size;
}

static void byte(emitter *e, unsigned b) { *e->at++ = (uint8_t)b; }

/* An instruction whose result goes to `to`. Its last operand follows from `mode` and `other`. */
static void encode(emitter *e, sse op, int to, int first, int mode, int other) {
    const unsigned is_low = to < 8 ? 0x80 : 0;
    const unsigned source = op == LOAD || op == STORE || op == MOVE ? 0 : (unsigned)first;
    const unsigned rest = (15 - source) << 3 | op >> 8;
    if (other < 8) {
        byte(e, 0xc5);
        byte(e, is_low | rest);
    } else {
        byte(e, 0xc4);
        byte(e, is_low | 0x41);
        byte(e, rest);
    }
    byte(e, op & 0xff);
    byte(e, mode << 6 | (to & 7) << 3 | (other & 7));
}

static void with_xmm(emitter *e, sse op, int xmm, int other) { encode(e, op, xmm, xmm, 3, other); }

/* rbx points 16 registers into the array, so that the first 32 have one-byte offsets. */
static void with_memory(emitter *e, sse op, int to, int first, epi_term term) {
    const int32_t offset = 8 * (epi_tape_register(e->tape, term) - 16);
    encode(e, op, to, first, offset < 128 ? 1 : 2, 3);
    put(e, &offset, offset < 128 ? 1 : 4);
}

static void with_pool(emitter *e, sse op, int xmm, ptrdiff_t constant) {
    encode(e, op, xmm, xmm, 0, 5);
    const int32_t offset = (int32_t)(e->start + 16 * constant - (e->at + 4 + (op == COMPARE)));
    put(e, &offset, 4);
}

/* For scalar instructions only: the packed ones would read 16 bytes. */
static void combine(emitter *e, sse op, int to, int first, epi_term term) {
    const int home = e->values[term].home - 1;
    if (home < 0) {
        with_memory(e, op, to, first, term);
        return;
    }
    e->touched[home] = e->clock;
    encode(e, op == LOAD ? MOVE : op, to, first, 3, home);
}

static void with_term(emitter *e, sse op, int xmm, epi_term term) {
    combine(e, op, xmm, xmm, term);
}

static void save(emitter *e, int xmm) {
    value *v = &e->values[e->tenant[xmm]];
    if (v->unsaved) with_memory(e, STORE, xmm, xmm, e->tenant[xmm]);
    v->unsaved = false;
}

static void vacate(emitter *e, int xmm) {
    e->values[e->tenant[xmm]].home = 0;
    e->tenant[xmm] = 0;
}

/* A free register, made by spilling the one that has been idle longest if need be. */
static int free_xmm(emitter *e) {
    int oldest = 0;
    for (int xmm = 0; xmm < HOMES; xmm++) {
        if (!e->tenant[xmm]) return xmm;
        if (e->touched[xmm] < e->touched[oldest]) oldest = xmm;
    }
    save(e, oldest);
    vacate(e, oldest);
    return oldest;
}

static bool is_expendable(const emitter *e, epi_term term) {
    return e->values[term].home && e->values[term].uses == 1;
}

/* A register that holds the term and may be overwritten. */
static int take(emitter *e, epi_term term) {
    if (is_expendable(e, term)) return e->values[term].home - 1;
    const int xmm = free_xmm(e);
    with_term(e, LOAD, xmm, term);
    return xmm;
}

static void settle(emitter *e, epi_term term, int xmm) {
    e->values[term].home = (int8_t)(xmm + 1);
    e->tenant[xmm] = term;
    e->touched[xmm] = e->clock;
}

/* The register of a term, which is loaded if need be and stays for later uses. */
static int fetch(emitter *e, epi_term term) {
    const int home = e->values[term].home - 1, xmm = home < 0 ? free_xmm(e) : home;
    if (home < 0) with_term(e, LOAD, xmm, term);
    settle(e, term, xmm);
    return xmm;
}

static int binary(emitter *e, sse op, epi_term a, epi_term b) {
    const bool swap = (op == ADD || op == MULTIPLY) && !e->values[a].home && e->values[b].home;
    const epi_term first = swap ? b : a, second = swap ? a : b;
    const int source = fetch(e, first);
    if (e->values[second].home || e->values[second].uses > 1) fetch(e, second);
    const int to = is_expendable(e, first)    ? source
                   : is_expendable(e, second) ? e->values[second].home - 1
                                              : free_xmm(e);
    combine(e, op, to, source, second);
    return to;
}

/* Finishes a comparison, and turns its mask into 0 or 1. */
static int truth(emitter *e, int xmm, unsigned predicate) {
    byte(e, predicate);
    with_pool(e, AND, xmm, ONE);
    return xmm;
}

/* The instructions prefer their second operand in a tie or with a NaN, so both orders are merged.
 */
static int extremum(emitter *e, sse op, epi_term a, epi_term b) {
    with_term(e, LOAD, SPARE, a);
    with_term(e, COMPARE, SPARE, b);
    byte(e, IF_UNORDERED);
    with_term(e, LOAD, SCRATCH, b);
    with_term(e, op, SCRATCH, a);
    const int xmm = binary(e, op, a, b);
    with_xmm(e, op == MIN ? OR : AND, xmm, SCRATCH);
    with_xmm(e, OR, xmm, SPARE);
    return xmm;
}

static int choose(emitter *e, const epi_term *operands) {
    const int xmm = take(e, operands[0]);
    with_pool(e, COMPARE, xmm, ZERO);
    byte(e, IF_UNEQUAL);
    with_term(e, LOAD, SCRATCH, operands[1]);
    double otherwise;
    if (epi_tape_is_constant(e->tape, operands[2], &otherwise) && otherwise == 0 &&
        !signbit(otherwise)) {
        with_xmm(e, AND, xmm, SCRATCH);
        return xmm;
    }
    with_term(e, LOAD, SPARE, operands[2]);
    with_xmm(e, AND, SCRATCH, xmm);
    with_xmm(e, AND_NOT, xmm, SPARE);
    with_xmm(e, OR, xmm, SCRATCH);
    return xmm;
}

static uintptr_t function_of(epi_opcode op) {
    static double (*const dyadic[])(double, double) = {[EPI_OP_FMOD] = fmod,
                                                       [EPI_OP_POW] = epi_op_pow,
                                                       [EPI_OP_ATAN2] = atan2,
                                                       [EPI_OP_HYPOT] = hypot};
    return op < EPI_OP_ADD ? (uintptr_t)epi_op_functions[op] : (uintptr_t)dyadic[op];
}

static void call_function(emitter *e, epi_opcode op) {
    const uintptr_t address = function_of(op);
    put(e, "\x48\xb8", 2); /* mov rax, address */
    put(e, &address, 8);
    put(e, "\xff\xd0", 2); /* call rax */
}

static void with_memo(emitter *e, const char *instruction, const double *member) {
    const int32_t offset = (int32_t)((const char *)member - (const char *)e->memos);
    put(e, instruction, strlen(instruction));
    put(e, &offset, 4);
}

static void call_unless_repeated(emitter *e, epi_opcode op) {
    memo *m = &e->memos[e->memo_count++];
    *m = (memo){0, epi_op_value(op, 0, 0, 0)};
    put(e, "\x66\x48\x0f\x7e\xc0", 5);         /* movq rax, xmm0 */
    with_memo(e, "\x48\x3b\x85", &m->operand); /* cmp rax, operand */
    put(e, "\x74", 2);                         /* je */
    uint8_t *skipped = e->at;
    with_memo(e, "\x48\x89\x85", &m->operand); /* mov operand, rax */
    call_function(e, op);
    with_memo(e, "\xf2\x0f\x11\x85", &m->result); /* movsd result, xmm0 */
    skipped[-1] = (uint8_t)(e->at - skipped);
    with_memo(e, "\xf2\x0f\x10\x85", &m->result); /* movsd xmm0, result */
}

/* A call may overwrite every xmm register. */
static int call(emitter *e, epi_opcode op, epi_term a, epi_term b) {
    for (int xmm = 0; xmm < HOMES; xmm++) {
        const epi_term term = e->tenant[xmm];
        if (e->values[term].uses > (term == a) + (term == b)) save(e, xmm);
    }
    if (b) with_term(e, LOAD, SCRATCH, b);
    with_term(e, LOAD, 0, a);
    if (b) with_xmm(e, MOVE, 1, SCRATCH);
    for (int xmm = 0; xmm < HOMES; xmm++) vacate(e, xmm);
    if (b)
        call_function(e, op);
    else
        call_unless_repeated(e, op);
    return 0;
}

static int unary(emitter *e, epi_opcode op, epi_term a) {
    const int xmm = take(e, a);
    if (op == EPI_OP_SQRT) with_xmm(e, SQRT, xmm, xmm);
    if (op == EPI_OP_ABS) with_pool(e, AND, xmm, MAGNITUDE);
    if (op != EPI_OP_NOT) return xmm;
    with_pool(e, COMPARE, xmm, ZERO);
    return truth(e, xmm, IF_EQUAL);
}

/* Returns the register of the result. */
static int compute(emitter *e, const epi_tape_node *node) {
    const epi_term a = node->operands[0], b = node->operands[1];
    switch (node->op) {
    case EPI_OP_ABS:
    case EPI_OP_SQRT:
    case EPI_OP_NOT: return unary(e, node->op, a);
    case EPI_OP_ADD: return binary(e, ADD, a, b);
    case EPI_OP_SUBTRACT: return binary(e, SUBTRACT, a, b);
    case EPI_OP_MULTIPLY:
    case EPI_OP_AND: return binary(e, MULTIPLY, a, b);
    case EPI_OP_DIVIDE: return binary(e, DIVIDE, a, b);
    case EPI_OP_OR: return binary(e, MAX, a, b);
    case EPI_OP_MIN: return extremum(e, MIN, a, b);
    case EPI_OP_MAX: return extremum(e, MAX, a, b);
    case EPI_OP_LESS: return truth(e, binary(e, COMPARE, a, b), IF_LESS);
    case EPI_OP_LESS_EQUAL: return truth(e, binary(e, COMPARE, a, b), IF_LESS_EQUAL);
    case EPI_OP_EQUAL: return truth(e, binary(e, COMPARE, a, b), IF_EQUAL);
    case EPI_OP_SELECT: return choose(e, node->operands);
    default: return call(e, node->op, a, b);
    }
}

static void emit_term(emitter *e, epi_term term) {
    const epi_tape_node *node = epi_tape_at(e->tape, term);
    e->clock++;
    const int xmm = compute(e, node);
    for (int k = 0; k < 3; k++) {
        value *operand = &e->values[node->operands[k]];
        if (--operand->uses == 0 && operand->home) vacate(e, operand->home - 1);
    }
    value *v = &e->values[term];
    settle(e, term, xmm);
    v->unsaved = true;
    if (v->is_result) save(e, xmm);
    if (!v->uses) vacate(e, xmm);
}

static void emit_program(emitter *e, epi_program *program) {
    const int size =
        epi_tape_walk(program->tape, program->results, program->result_count, program->ends);
    const epi_term *cone = program->tape->walk.order;
    for (int i = 0; i < program->result_count; i++) e->values[program->results[i]].is_result = true;
    for (int i = 0; i < size; i++)
        for (int k = 0; k < 3; k++) e->values[epi_tape_at(e->tape, cone[i])->operands[k]].uses++;

    const uint64_t pool[POOL_SIZE / 8] = {[2 * ONE] = UINT64_C(0x3ff) << 52,
                                          [2 * MAGNITUDE] = INT64_MAX};
    put(e, pool, sizeof pool);
    put(e, "\xf3\x0f\x1e\xfa\x53\x55\x50", 7); /* endbr64; push rbx, rbp and, to align, rax */
    put(e, "\x48\xbd", 2);                     /* mov rbp, memos */
    put(e, (const void *)&e->memos, 8);
    put(e, "\x48\x8d\x9f\x80\x00\x00\x00", 7); /* lea rbx, [rdi + 128] */
    for (int i = 0; i < size; i++)
        if (!epi_ends_walk(epi_tape_at(e->tape, cone[i]), program->ends)) emit_term(e, cone[i]);
    put(e, "\x58\x5d\x5b\xc3", 4); /* pop rax, rbp and rbx; ret */
}

static void unmap(void *resource) {
    const mapping *m = resource;
    if (m->start) munmap(m->start, m->size);
}

/* Pages that are never touched cost nothing, so the size can be generous. */
static void *map_code(epi_tape *tape, size_t size) {
    mapping *m = EPI_TAPE_NEW(tape, mapping, 1);
    epi_arena *previous = epi_use_arena(tape->cx, tape->arena);
    epi_defer(tape->cx, unmap, m);
    epi_use_arena(tape->cx, previous);
    void *start = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (start != MAP_FAILED) *m = (mapping){start, size};
    return m->start;
}

static int count_unary(const epi_program *program) {
    int count = 0;
    for (int k = 0; k < program->batch_count; k++)
        if (program->batches[k].op < EPI_OP_ADD)
            count += program->batches[k].end - (k ? program->batches[k - 1].end : 0);
    return count;
}

bool epi_program_translate(epi_program *program) {
    epi_tape *tape = program->tape;
    const size_t size = POOL_SIZE + ((size_t)program->length + 1) * OPERATION_SIZE;
    if (!__builtin_cpu_supports("avx") || epi_tape_size(tape) > MAX_TERMS || size > INT32_MAX)
        return false;
    emitter e = {.tape = tape, .start = map_code(tape, size)};
    e.memos = EPI_TAPE_NEW(tape, memo, count_unary(program));
    e.at = e.start;
    if (e.start) e.values = calloc((size_t)epi_tape_size(tape), sizeof *e.values);
    if (!e.values) return false;
    emit_program(&e, program);
    free(e.values);
    if (mprotect(e.start, size, PROT_READ | PROT_EXEC) != 0) return false;
    const void *entry = e.start + POOL_SIZE;
    memcpy((void *)&program->native, (const void *)&entry, sizeof entry);
    return true;
}

#else

bool epi_program_translate(epi_program *program) { return false; }

#endif
