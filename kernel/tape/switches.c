/* Copying a tape with its discontinuities frozen. */
#include "kernel/tape/switches.h"

#include "kernel/tape/sums.h"

/* A term in both versions. */
typedef struct {
    epi_term frozen, live;
} pair;

typedef struct {
    epi_ctx *cx;
    epi_smoothed out;
    epi_term origin;
} copier;

static pair constant(copier *c, double value) {
    const epi_term term = epi_tape_constant(c->out.tape, value);
    return (pair){term, term};
}

static pair ternary(copier *c, epi_opcode op, pair x, pair y, pair z) {
    const epi_term frozen = epi_tape_op(c->out.tape, op, x.frozen, y.frozen, z.frozen);
    if (x.live == x.frozen && y.live == y.frozen && z.live == z.frozen)
        return (pair){frozen, frozen};
    return (pair){frozen, epi_tape_op(c->out.tape, op, x.live, y.live, z.live)};
}

static pair plain(copier *c, epi_opcode op, pair x, pair y) {
    return ternary(c, op, x, y, (pair){0});
}

static bool varies(const copier *c, pair x) { return epi_tape_at(c->out.tape, x.frozen)->varies; }

/* Watches how x compares with y. */
static void add_guard(copier *c, pair result, epi_opcode op, pair x, pair y) {
    const epi_term guard = epi_tape_op(c->out.tape, EPI_OP_SUBTRACT, x.frozen, y.frozen, 0);
    EPI_APPEND(c->cx, c->out.switches,
               (epi_switch){result.frozen, result.live, guard, .op = op, .origin = c->origin});
}

/* A comparison or a floor. */
static pair jump(copier *c, epi_opcode op, pair x, pair y) {
    if (!varies(c, x) && !varies(c, y)) return plain(c, op, x, y);
    const epi_term live = epi_tape_op(c->out.tape, op, x.live, y.live, 0);
    const pair result = {epi_tape_leaf(c->out.tape, EPI_OP_HELD), live};
    if (op == EPI_OP_FLOOR) {
        add_guard(c, result, EPI_OP_LESS, x, result);
        add_guard(c, result, EPI_OP_LESS, x, plain(c, EPI_OP_ADD, result, constant(c, 1)));
    } else {
        add_guard(c, result, op, x, y);
    }
    return result;
}

static pair sign(copier *c, pair x) {
    const pair negative = jump(c, EPI_OP_LESS, x, constant(c, 0));
    return ternary(c, EPI_OP_SELECT, negative, constant(c, -1), constant(c, 1));
}

/* x - n y. A fixed y is split in halves whose products are exact (Cody and Waite). */
static pair reduce(copier *c, pair x, pair n, pair y) {
    if (varies(c, y)) return plain(c, EPI_OP_SUBTRACT, x, plain(c, EPI_OP_MULTIPLY, n, y));
    const pair spread = plain(c, EPI_OP_MULTIPLY, y, constant(c, 0x1p27 + 1));
    const pair high = plain(c, EPI_OP_SUBTRACT, spread, plain(c, EPI_OP_SUBTRACT, spread, y));
    const pair low = plain(c, EPI_OP_SUBTRACT, y, high);
    const pair most = plain(c, EPI_OP_SUBTRACT, x, plain(c, EPI_OP_MULTIPLY, n, high));
    return plain(c, EPI_OP_SUBTRACT, most, plain(c, EPI_OP_MULTIPLY, n, low));
}

/* The copy must agree with the true remainder, which is exact: 0.5/0.1 rounds to 5, but 0.5 % 0.1
 * is just short of 0.1. */
static pair modulo(copier *c, pair x, pair y) {
    const pair direction = sign(c, x), size = plain(c, EPI_OP_MULTIPLY, direction, x);
    const pair unit = plain(c, EPI_OP_MULTIPLY, sign(c, y), y);
    const pair filled = plain(c, EPI_OP_SUBTRACT, size, plain(c, EPI_OP_FMOD, size, unit));
    const pair ratio =
        plain(c, EPI_OP_ADD, plain(c, EPI_OP_DIVIDE, filled, unit), constant(c, 0.5));
    const pair count = {epi_tape_leaf(c->out.tape, EPI_OP_HELD),
                        plain(c, EPI_OP_FLOOR, ratio, (pair){0}).live};
    const pair rest = reduce(c, size, count, unit);
    add_guard(c, count, EPI_OP_LESS, rest, constant(c, 0));
    add_guard(c, count, EPI_OP_LESS,
              reduce(c, size, plain(c, EPI_OP_ADD, count, constant(c, 1)), unit), constant(c, 0));
    return plain(c, EPI_OP_MULTIPLY, direction, rest);
}

static pair copy_operation(copier *c, epi_opcode op, pair x, pair y, pair z) {
    if (!varies(c, x) && !varies(c, y)) return ternary(c, op, x, y, z);
    switch (op) {
    case EPI_OP_FLOOR:
    case EPI_OP_LESS:
    case EPI_OP_LESS_EQUAL:
    case EPI_OP_EQUAL: return jump(c, op, x, y);
    case EPI_OP_TICKS: return x;
    case EPI_OP_ABS: return plain(c, EPI_OP_MULTIPLY, sign(c, x), x);
    case EPI_OP_MIN: return ternary(c, EPI_OP_SELECT, jump(c, EPI_OP_LESS, y, x), y, x);
    case EPI_OP_MAX: return ternary(c, EPI_OP_SELECT, jump(c, EPI_OP_LESS, x, y), y, x);
    case EPI_OP_FMOD: return modulo(c, x, y);
    default: return ternary(c, op, x, y, z);
    }
}

static pair copy_term(copier *c, const epi_tape_node *node) {
    if (node->op == EPI_OP_CONSTANT) return constant(c, node->value);
    if (epi_op_is_leaf(node->op)) {
        const epi_term leaf = epi_tape_leaf(c->out.tape, node->op);
        return (pair){leaf, leaf};
    }
    pair x[3];
    for (int k = 0; k < 3; k++)
        x[k] = (pair){c->out.frozen[node->operands[k]], c->out.live[node->operands[k]]};
    return copy_operation(c, node->op, x[0], x[1], x[2]);
}

/* The condition on which an operation looks at its operand k, or 0 if it always does. */
static epi_term condition_of(const epi_smoothed *s, const epi_tape_node *node, int k) {
    const epi_term first = s->frozen[node->operands[0]];
    if (k == 0 || node->op < EPI_OP_AND || node->op > EPI_OP_SELECT || epi_is_wide(node)) return 0;
    return node->op == EPI_OP_OR || k == 2 ? epi_tape_op(s->tape, EPI_OP_NOT, first, 0, 0) : first;
}

/* Passes "its value matters now" from the roots down to the switches. */
static void find_needs(copier *c, const epi_tape *original, const epi_term *roots, int count) {
    epi_tape *tape = c->out.tape;
    epi_term *needed = EPI_NEW(c->cx, epi_term, epi_tape_size(original));
    for (int i = 0; i < count; i++) needed[roots[i]] = epi_tape_constant(tape, 1);
    for (epi_term term = epi_tape_size(original) - 1; term > 0; term--) {
        const epi_tape_node *node = epi_tape_at(original, term);
        for (int k = 0; k < 3 && needed[term] && node->operands[k]; k++) {
            if (!epi_tape_at(original, node->operands[k])->varies) continue;
            const epi_term condition = condition_of(&c->out, node, k);
            const epi_term here = condition
                                      ? epi_tape_op(tape, EPI_OP_AND, needed[term], condition, 0)
                                      : needed[term];
            epi_term *all = &needed[node->operands[k]];
            *all = *all ? epi_tape_op(tape, EPI_OP_OR, *all, here, 0) : here;
        }
    }
    for (int i = 0; i < c->out.switches.count; i++)
        c->out.switches.items[i].needed = needed[c->out.switches.items[i].origin];
}

/* Terms that nothing needs would lie among the registers of those that do the work. */
static bool can_borrow(const epi_tape *original, const bool *wanted) {
    enum { LONG_TAPE = 4096, TERMS_PER_IDLE_ONE = 64 };
    const int size = epi_tape_size(original);
    int idle = 0;
    for (epi_term term = 1; term < size; term++) idle += !wanted[term];
    return size > LONG_TAPE && idle < size / TERMS_PER_IDLE_ONE && epi_tape_is_smooth(original);
}

static bool is_kept(const epi_tape *original, const bool *wanted, epi_term term) {
    const epi_opcode op = epi_tape_at(original, term)->op;
    return wanted[term] || op == EPI_OP_STATE || op == EPI_OP_TIME;
}

epi_smoothed epi_tape_smooth(epi_ctx *cx, epi_tape *original, const epi_term *roots, int count) {
    const int size = epi_tape_size(original);
    epi_term *frozen = EPI_NEW(cx, epi_term, size);
    bool *wanted = EPI_NEW(cx, bool, size);
    for (int i = 0; i < count; i++) wanted[roots[i]] = true;
    for (epi_term term = size - 1; term > 0; term--)
        for (int k = 0; k < 3; k++)
            wanted[epi_tape_at(original, term)->operands[k]] |= wanted[term];
    if (can_borrow(original, wanted)) {
        for (epi_term term = 1; term < size; term++)
            if (is_kept(original, wanted, term)) frozen[term] = term;
        return (epi_smoothed){epi_tape_continue(cx, original), frozen, frozen};
    }
    copier c = {cx, {epi_tape_new(cx), frozen, EPI_NEW(cx, epi_term, size)}};
    epi_tape_reserve(c.out.tape, size);
    epi_tape_keep_sums(c.out.tape, EPI_KEEP_SMOOTH_SUMS);
    for (c.origin = 1; c.origin < size; c.origin++) {
        if (!is_kept(original, wanted, c.origin)) continue;
        const pair copy = copy_term(&c, epi_tape_at(original, c.origin));
        c.out.frozen[c.origin] = copy.frozen;
        c.out.live[c.origin] = copy.live;
    }
    if (c.out.switches.count) find_needs(&c, original, roots, count);
    return c.out;
}
