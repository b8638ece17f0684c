/* Building the graph of terms, and walking it. */
#include "kernel/tape/internal.h"

#include "kernel/base/simd.h"

#include <assert.h>
#include <string.h>

enum { FIRST_SIZE = 64, DEEPEST = (1 << 24) - 1 };

typedef struct epi_tape_entry {
    epi_term term;
    uint32_t hash;
} entry;

/* Pages that are never written cost nothing. */
static void *uninitialised(epi_tape *tape, epi_arena *arena, size_t size) {
    epi_arena *previous = epi_use_arena(tape->cx, arena);
    void *block = epi_alloc(tape->cx, size);
    epi_use_arena(tape->cx, previous);
    return block;
}

void *epi_tape_alloc(epi_tape *tape, size_t count, size_t size) {
    epi_arena *previous = epi_use_arena(tape->cx, tape->arena);
    void *block = epi_alloc_zeroed(tape->cx, count, size);
    epi_use_arena(tape->cx, previous);
    return block;
}

void epi_tape_reserve(epi_tape *tape, int count) {
    const size_t used = (size_t)tape->nodes.count;
    size_t room = used + (size_t)count;
    if (room <= (size_t)tape->nodes.capacity) return;
    room = room < 4 * used ? 4 * used : 2 * room;
    if (room > INT32_MAX) epi_raise(tape->cx, "out of memory");
    epi_tape_node *nodes = uninitialised(tape, tape->arena, room * sizeof *nodes);
    epi_first_users *users = uninitialised(tape, &tape->index, room * sizeof *users);
    if (used) memcpy(nodes, tape->nodes.items, used * sizeof *nodes);
    if (used) memcpy(users, tape->users, used * sizeof *users);
    tape->nodes = (epi_tape_nodes){nodes, (int)used, (int)room};
    tape->users = users;
}

static inline epi_term append(epi_tape *tape, const epi_tape_node *node) {
    assert(!tape->registers);
    tape->nodes.items[tape->nodes.count] = *node;
    tape->users[tape->nodes.count] = (epi_first_users){0};
    return tape->nodes.count++;
}

static inline void make_room(epi_tape *tape) {
    if (tape->nodes.count == tape->nodes.capacity) epi_tape_reserve(tape, 1);
}

static void grow_table(epi_tape *tape) {
    const size_t size = tape->table_size ? 4 * tape->table_size : FIRST_SIZE;
    entry *table = uninitialised(tape, &tape->index, size * sizeof *table);
    memset(table, 0, size * sizeof *table);
    for (size_t old = 0; old < tape->table_size; old++) {
        if (!tape->table[old].term) continue;
        size_t i = tape->table[old].hash;
        while (table[i & (size - 1)].term) i++;
        table[i & (size - 1)] = tape->table[old];
    }
    tape->table = table;
    tape->table_size = size;
}

static void free_index(void *tape) { epi_arena_free(&((epi_tape *)tape)->index); }

epi_tape *epi_tape_new(epi_ctx *cx) {
    epi_tape *tape = EPI_NEW(cx, epi_tape, 1);
    *tape = (epi_tape){.cx = cx, .arena = cx->arena};
    epi_defer(cx, free_index, tape);
    epi_tape_reserve(tape, FIRST_SIZE / 2);
    append(tape, &(epi_tape_node){.op = EPI_OP_HELD});
    return tape;
}

static inline bool is_equal(const epi_tape *tape, epi_term term, const epi_tape_node *node) {
    const epi_tape_node *other = epi_tape_at(tape, term);
    return !memcmp(other->operands, node->operands, sizeof node->operands) &&
           other->op == node->op && epi_bits_of(other->value) == epi_bits_of(node->value);
}

static inline epi_term share_in_table(epi_tape *tape, const epi_tape_node *node) {
    if (2 * tape->table_count >= tape->table_size) grow_table(tape);
    const uint64_t odd = UINT64_C(0x9e3779b97f4a7c15), bits = epi_bits_of(node->value);
    const epi_term *x = node->operands;
    uint64_t mixed = (bits ^ bits >> 32 ^ (uint64_t)x[0] << 32 ^ (uint64_t)x[1]) * odd;
    mixed = (mixed ^ mixed >> 32 ^ (uint64_t)x[2] << 6 ^ node->op) * odd;
    const uint32_t hash = (uint32_t)(mixed >> 32);
    for (size_t i = hash;; i++) {
        entry *e = &tape->table[i & (tape->table_size - 1)];
        if (e->term && (e->hash != hash || !is_equal(tape, e->term, node))) continue;
        if (e->term) return e->term;
        tape->table_count++;
        *e = (entry){append(tape, node), hash};
        return e->term;
    }
}

static inline epi_term share(epi_tape *tape, const epi_tape_node *node) {
    make_room(tape);
    for (int k = 2; k >= 0; k--) {
        epi_term *users = tape->users[node->operands[k]].terms;
        for (int i = 0; node->operands[k] && i < EPI_COUNT(tape->users->terms); i++) {
            if (!users[i]) return users[i] = append(tape, node);
            if (is_equal(tape, users[i], node)) return users[i];
        }
    }
    return share_in_table(tape, node);
}

epi_tape *epi_tape_fork(epi_ctx *cx, const epi_tape *tape) {
    epi_tape *fork = epi_tape_new(cx);
    epi_tape_reserve(fork, tape->nodes.count);
    fork->time = tape->time;
    for (epi_term term = 1; term < tape->nodes.count; term++) {
        const epi_tape_node *node = epi_tape_at(tape, term);
        if ((node->op != EPI_OP_CONSTANT && epi_op_is_leaf(node->op)) || share(fork, node) != term)
            append(fork, node);
    }
    return fork;
}

/* The room that is left passes to the new tape, so the old one moves if it grows after all. */
epi_tape *epi_tape_continue(epi_ctx *cx, epi_tape *tape) {
    epi_tape *next = epi_tape_new(cx);
    next->nodes = tape->nodes;
    next->time = tape->time;
    tape->nodes.capacity = tape->nodes.count;
    epi_arena *previous = epi_use_arena(cx, &next->index);
    next->users = EPI_NEW(cx, epi_first_users, next->nodes.capacity);
    epi_use_arena(cx, previous);
    return next;
}

bool epi_tape_is_smooth(const epi_tape *tape) {
    for (epi_term term = 1; term < tape->nodes.count; term++) {
        const epi_tape_node *node = epi_tape_at(tape, term);
        if (node->is_rolled ||
            (node->varies && (epi_op_switches(node->op) || node->op == EPI_OP_TICKS)))
            return false;
    }
    return true;
}

epi_term epi_tape_constant(epi_tape *tape, double value) {
    make_room(tape);
    return share_in_table(tape, &(epi_tape_node){.op = EPI_OP_CONSTANT, .value = value});
}

epi_term epi_tape_leaf(epi_tape *tape, epi_opcode op) {
    if (op == EPI_OP_TIME && tape->time) return tape->time;
    make_room(tape);
    const epi_term term = append(tape, &(epi_tape_node){.op = op, .varies = op != EPI_OP_HELD});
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
    const epi_tape_node *x = epi_tape_at(tape, a), *y = epi_tape_at(tape, b),
                        *z = epi_tape_at(tape, c);
    const bool is_rolled =
        x->is_rolled || y->is_rolled || z->is_rolled || op == EPI_OP_ROW || op == EPI_OP_SUM;
    if (!is_rolled && x->op == EPI_OP_CONSTANT && (!b || y->op == EPI_OP_CONSTANT) &&
        (!c || z->op == EPI_OP_CONSTANT))
        return epi_tape_constant(tape, epi_op_value(op, x->value, y->value, z->value));
    unsigned level = x->level > y->level ? x->level : y->level;
    if (z->level > level) level = z->level;
    if (level == DEEPEST) epi_raise(tape->cx, "a formula is more than %d operations deep", DEEPEST);
    epi_tape_node node = {{swap ? b : a, swap ? a : b, c},
                          op,
                          x->varies || y->varies || z->varies,
                          .level = level + 1};
    const epi_term other = is_rolled ? epi_tape_roll(tape, &node) : 0;
    return other ? other : share(tape, &node);
}

/* Registers go by level after the states, so that like terms of like parts share cache lines. */
static int rank_of(const epi_tape *tape, epi_term term) {
    const epi_tape_node *node = epi_tape_at(tape, term);
    return node->op == EPI_OP_STATE ? 0 : 1 + node->level;
}

double *epi_tape_seal(epi_tape *tape) {
    const int size = tape->nodes.count;
    free_index(tape);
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
    if (tape->walk.capacity >= tape->nodes.count) return;
    const int capacity = tape->registers ? tape->nodes.count : tape->nodes.capacity;
    tape->walk.reached = EPI_TAPE_NEW(tape, uint8_t, capacity);
    tape->walk.stack = uninitialised(tape, tape->arena, (size_t)capacity * sizeof(epi_term));
    tape->walk.order = uninitialised(tape, tape->arena, (size_t)capacity * sizeof(epi_term));
    tape->walk.images = NULL;
    tape->walk.capacity = capacity;
    tape->walk.reached[0] = true;
}

void epi_tape_rest(epi_tape *tape) {
    epi_discard(tape->walk.stack, (size_t)tape->walk.capacity * sizeof(epi_term));
    epi_discard(tape->walk.order, (size_t)tape->walk.capacity * sizeof(epi_term));
}

int epi_tape_walk(epi_tape *tape, const epi_term *results, int count, unsigned ends) {
    begin_walk(tape);
    const epi_tape_node *nodes = tape->nodes.items;
    epi_term *stack = tape->walk.stack, *order = tape->walk.order;
    uint8_t *reached = tape->walk.reached;
    int found = 0;
    for (int i = 0; i < count; i++) {
        if (reached[results[i]]) continue;
        int depth = 0;
        reached[stack[depth++] = results[i]] = true;
        while (depth) {
            const epi_tape_node *node = &nodes[stack[depth - 1]];
            const epi_term *x = node->operands;
            const epi_term next = !reached[x[0]] ? x[0] : !reached[x[1]] ? x[1] : x[2];
            if (reached[next] || epi_ends_walk(node, ends))
                order[found++] = stack[--depth];
            else
                reached[stack[depth++] = next] = true;
        }
    }
    for (int i = 0; i < found; i++) reached[order[i]] = false;
    return found;
}

int epi_tape_sweep(epi_tape *tape, const epi_term *results, int count, unsigned ends) {
    enum { MANY_RESULTS = 64, TERMS_PER_RESULT = 1024 };
    const int size = tape->nodes.count;
    if (count < MANY_RESULTS || count < size / TERMS_PER_RESULT)
        return epi_tape_walk(tape, results, count, ends);
    begin_walk(tape);
    uint8_t *reached = tape->walk.reached;
    for (int i = 0; i < count; i++) reached[results[i]] = true;
    for (epi_term term = size - 1; term; term--) {
        const epi_tape_node *node = &tape->nodes.items[term];
        if (!reached[term] || epi_ends_walk(node, ends)) continue;
        for (int k = 0; k < 3; k++) reached[node->operands[k]] = true;
    }
    int found = 0;
    for (epi_term term = 1; term < size; term++) {
        tape->walk.order[found] = term;
        found += reached[term];
        reached[term] = false;
    }
    return found;
}

int epi_tape_cone(epi_tape *tape, const epi_term *results, int count, const epi_term **cone) {
    const int found = epi_tape_walk(tape, results, count, 0);
    *cone = tape->walk.order;
    return found;
}

int epi_tape_any_cone(epi_tape *tape, const epi_term *results, int count, const epi_term **cone) {
    const int found = epi_tape_sweep(tape, results, count, 0);
    *cone = tape->walk.order;
    return found;
}

epi_term *epi_tape_images(epi_tape *tape) {
    if (!tape->walk.images) tape->walk.images = EPI_TAPE_NEW(tape, epi_term, tape->walk.capacity);
    return tape->walk.images;
}

void epi_tape_substitute(epi_tape *tape, const epi_replacements *list, epi_term *terms, int count) {
    const int size = epi_tape_walk(tape, terms, count, 0), known = tape->nodes.count;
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
