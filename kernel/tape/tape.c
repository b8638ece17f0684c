/* Building the graph of terms, and walking it. */
#include "kernel/tape/internal.h"

#include "kernel/base/simd.h"

#include <assert.h>
#include <string.h>

enum { FIRST_TABLE_SIZE = 64 };

void *epi_tape_alloc(epi_tape *tape, size_t count, size_t size) {
    epi_arena *previous = epi_use_arena(tape->cx, tape->arena);
    void *block = epi_alloc_zeroed(tape->cx, count, size);
    epi_use_arena(tape->cx, previous);
    return block;
}

static epi_term append(epi_tape *tape, epi_tape_node node) {
    assert(!tape->registers);
    epi_arena *previous = epi_use_arena(tape->cx, tape->arena);
    EPI_APPEND(tape->cx, tape->nodes, node);
    epi_use_arena(tape->cx, previous);
    return tape->nodes.count - 1;
}

epi_tape *epi_tape_new(epi_ctx *cx) {
    epi_tape *tape = EPI_NEW(cx, epi_tape, 1);
    *tape = (epi_tape){.cx = cx, .arena = cx->arena, .table_size = FIRST_TABLE_SIZE};
    tape->table = EPI_NEW(cx, epi_term, FIRST_TABLE_SIZE);
    append(tape, (epi_tape_node){EPI_OP_HELD});
    return tape;
}

epi_tape *epi_tape_fork(epi_ctx *cx, const epi_tape *tape) {
    const int count = tape->nodes.count;
    epi_tape *fork = EPI_NEW(cx, epi_tape, 1);
    *fork = (epi_tape){cx,
                       cx->arena,
                       {EPI_NEW(cx, epi_tape_node, count), count, count},
                       EPI_NEW(cx, epi_term, tape->table_size),
                       tape->table_size,
                       tape->time};
    memcpy(fork->nodes.items, tape->nodes.items, (size_t)count * sizeof *tape->nodes.items);
    memcpy(fork->table, tape->table, tape->table_size * sizeof *tape->table);
    return fork;
}

const epi_tape_node *epi_tape_at(const epi_tape *tape, epi_term term) {
    return &tape->nodes.items[term];
}

int epi_tape_size(const epi_tape *tape) { return tape->nodes.count; }

static size_t hash_of(const epi_tape_node *node) {
    uint64_t hash = epi_bits_of(node->value) ^ node->op;
    for (int i = 0; i < 3; i++)
        hash = (hash ^ hash >> 32 ^ (uint64_t)node->operands[i]) * UINT64_C(0x9e3779b97f4a7c15);
    return hash >> 32;
}

/* The entry that holds a term equal to `node`, or the free one where it belongs. */
static epi_term *entry_for(const epi_tape *tape, const epi_tape_node *node) {
    for (size_t i = hash_of(node);; i++) {
        epi_term *entry = &tape->table[i & (tape->table_size - 1)];
        const epi_tape_node *other = epi_tape_at(tape, *entry);
        if (!*entry ||
            (other->op == node->op && epi_bits_of(other->value) == epi_bits_of(node->value) &&
             !memcmp(other->operands, node->operands, sizeof node->operands)))
            return entry;
    }
}

/* In the order of the nodes, and without comparing any, which saves most of the cache misses. */
static void grow_table(epi_tape *tape) {
    tape->table_size *= 4;
    tape->table = EPI_TAPE_NEW(tape, epi_term, tape->table_size);
    for (epi_term term = 1; term < tape->nodes.count; term++) {
        const epi_tape_node *node = epi_tape_at(tape, term);
        if (node->op != EPI_OP_CONSTANT && epi_op_is_leaf(node->op)) continue;
        size_t i = hash_of(node);
        while (tape->table[i & (tape->table_size - 1)]) i++;
        tape->table[i & (tape->table_size - 1)] = term;
    }
}

static epi_term share(epi_tape *tape, epi_tape_node node) {
    if (2 * (size_t)tape->nodes.count > tape->table_size) grow_table(tape);
    epi_term *entry = entry_for(tape, &node);
    if (!*entry) *entry = append(tape, node);
    return *entry;
}

epi_term epi_tape_constant(epi_tape *tape, double value) {
    return share(tape, (epi_tape_node){EPI_OP_CONSTANT, .value = value});
}

epi_term epi_tape_leaf(epi_tape *tape, epi_opcode op) {
    if (op == EPI_OP_TIME && tape->time) return tape->time;
    const epi_term term = append(tape, (epi_tape_node){op, .varies = op != EPI_OP_HELD});
    if (op == EPI_OP_TIME) tape->time = term;
    return term;
}

bool epi_tape_is_constant(const epi_tape *tape, epi_term term, double *value) {
    const epi_tape_node *node = epi_tape_at(tape, term);
    if (node->op != EPI_OP_CONSTANT) return false;
    if (value) *value = node->value;
    return true;
}

static bool is(const epi_tape *tape, epi_term term, double wanted) {
    double value;
    return epi_tape_is_constant(tape, term, &value) && epi_bits_of(value) == epi_bits_of(wanted);
}

/* The operand that is the result of a commutative operation with `a`, or 0. */
static epi_term absorb(const epi_tape *tape, epi_opcode op, epi_term a, epi_term b) {
    if (op == EPI_OP_MULTIPLY) return is(tape, a, 1) ? b : 0;
    if (a == b || is(tape, a, op == EPI_OP_AND)) return b;
    return is(tape, a, op == EPI_OP_OR) ? a : 0;
}

/* An existing term that always has the same bits as the operation, or 0. */
static epi_term simplify(const epi_tape *tape, epi_opcode op, epi_term a, epi_term b, epi_term c) {
    const epi_tape_node *first = epi_tape_at(tape, a);
    switch (op) {
    case EPI_OP_NOT: return first->op == EPI_OP_NOT ? first->operands[0] : 0;
    case EPI_OP_SUBTRACT: return is(tape, b, 0) ? a : 0;
    case EPI_OP_DIVIDE: return is(tape, b, 1) ? a : 0;
    case EPI_OP_MULTIPLY:
    case EPI_OP_AND:
    case EPI_OP_OR: {
        const epi_term same = absorb(tape, op, a, b);
        return same ? same : absorb(tape, op, b, a);
    }
    case EPI_OP_SELECT:
        if (first->op == EPI_OP_CONSTANT) return first->value != 0 ? b : c;
        return b == c ? b : 0;
    default: return 0;
    }
}

epi_term epi_tape_op(epi_tape *tape, epi_opcode op, epi_term a, epi_term b, epi_term c) {
    const epi_term same = simplify(tape, op, a, b, c);
    if (same) return same;
    const bool swap = (op == EPI_OP_ADD || op == EPI_OP_MULTIPLY) && a > b;
    epi_tape_node node = {op, {swap ? b : a, swap ? a : b, c}};
    double values[3] = {0};
    bool constant = true;
    for (int i = 0; i < 3 && node.operands[i]; i++) {
        const epi_tape_node *operand = epi_tape_at(tape, node.operands[i]);
        constant &= epi_tape_is_constant(tape, node.operands[i], &values[i]);
        node.varies |= operand->varies;
        if (operand->level >= node.level) node.level = operand->level + 1;
    }
    if (constant) return epi_tape_constant(tape, epi_op_value(op, values[0], values[1], values[2]));
    return share(tape, node);
}

/* Registers go by level after the states, so that like terms of like parts share cache lines. */
static int rank_of(const epi_tape *tape, epi_term term) {
    const epi_tape_node *node = epi_tape_at(tape, term);
    return node->op == EPI_OP_STATE ? 0 : 1 + node->level;
}

double *epi_tape_seal(epi_tape *tape) {
    const int size = tape->nodes.count;
    epi_arena *previous = epi_use_arena(tape->cx, tape->arena);
    double *values = epi_new_lanes(tape->cx, (size_t)size, 1);
    epi_use_arena(tape->cx, previous);
    tape->registers = EPI_TAPE_NEW(tape, int, size);
    int ranks = 1;
    for (epi_term term = 1; term < size; term++)
        if (rank_of(tape, term) >= ranks) ranks = rank_of(tape, term) + 1;
    int *last = EPI_TAPE_NEW(tape, int, ranks);
    for (epi_term term = 1; term < size; term++) last[rank_of(tape, term)]++;
    for (int rank = 1; rank < ranks; rank++) last[rank] += last[rank - 1];
    for (epi_term term = size - 1; term > 0; term--) {
        tape->registers[term] = last[rank_of(tape, term)]--;
        values[tape->registers[term]] = epi_tape_at(tape, term)->value;
    }
    return values;
}

int epi_tape_register(const epi_tape *tape, epi_term term) { return tape->registers[term]; }

static void begin_walk(epi_tape *tape) {
    if (tape->walk.capacity < tape->nodes.count) {
        const int capacity = tape->registers ? tape->nodes.count : tape->nodes.capacity;
        tape->walk.stamps = EPI_TAPE_NEW(tape, uint64_t, capacity);
        tape->walk.stack = EPI_TAPE_NEW(tape, epi_term, capacity);
        tape->walk.order = EPI_TAPE_NEW(tape, epi_term, capacity);
        tape->walk.images = NULL;
        tape->walk.capacity = capacity;
    }
    tape->walk.stamps[0] = ++tape->walk.stamp;
}

static bool reach(epi_tape *tape, epi_term term) {
    if (tape->walk.stamps[term] == tape->walk.stamp) return false;
    tape->walk.stamps[term] = tape->walk.stamp;
    return true;
}

int epi_tape_walk(epi_tape *tape, const epi_term *results, int count, bool only_moving) {
    begin_walk(tape);
    epi_term *stack = tape->walk.stack;
    int found = 0;
    for (int i = 0; i < count; i++) {
        int depth = 0;
        if (reach(tape, results[i])) stack[depth++] = results[i];
        while (depth) {
            const epi_tape_node *node = epi_tape_at(tape, stack[depth - 1]);
            const epi_term *operands = node->operands;
            int k = epi_ends_walk(node, only_moving) ? 3 : 0;
            while (k < 3 && !reach(tape, operands[k])) k++;
            if (k < 3)
                stack[depth++] = operands[k];
            else
                tape->walk.order[found++] = stack[--depth];
        }
    }
    return found;
}

int epi_tape_cone(epi_tape *tape, const epi_term *results, int count, const epi_term **cone) {
    const int found = epi_tape_walk(tape, results, count, false);
    *cone = tape->walk.order;
    return found;
}

epi_term *epi_tape_images(epi_tape *tape) {
    if (!tape->walk.images) tape->walk.images = EPI_TAPE_NEW(tape, epi_term, tape->walk.capacity);
    return tape->walk.images;
}

void epi_tape_substitute(epi_tape *tape, const epi_replacements *list, epi_term *terms, int count) {
    const int size = epi_tape_walk(tape, terms, count, false), known = tape->nodes.count;
    epi_term *images = epi_tape_images(tape);
    const epi_term *cone = tape->walk.order;
    for (int i = 0; i < size; i++) images[cone[i]] = 0;
    for (int i = 0; i < list->count; i++)
        if (list->items[i].from < known) images[list->items[i].from] = list->items[i].to;
    for (int i = 0; i < size; i++) {
        const epi_tape_node node = tape->nodes.items[cone[i]];
        const epi_term *x = node.operands, to = images[cone[i]];
        const bool is_same = images[x[0]] == x[0] && images[x[1]] == x[1] && images[x[2]] == x[2];
        images[cone[i]] =
            to && to == x[0] ? images[to]
            : to             ? to
            : is_same        ? cone[i]
                             : epi_tape_op(tape, node.op, images[x[0]], images[x[1]], images[x[2]]);
    }
    for (int i = 0; i < count; i++) terms[i] = images[terms[i]];
}
