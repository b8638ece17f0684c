/* Building, rewriting and differentiating terms.
 *
 * The front end's own operations are terms too, with their numbers as constant operands, so that
 * the tape shares repeats and finds what depends on what. */
#include "kernel/equations/compiler.h"

typedef struct {
    epi_eq_compiler c;
    void (*body)(epi_eq_compiler *c, void *arg);
    void *arg;
} job;

static void start(void *arg) {
    job *j = arg;
    epi_eq_compiler *c = &j->c;
    c->tape = epi_tape_new(c->cx);
    c->moving = epi_tape_leaf(c->tape, EPI_OP_STATE);
    c->fixed = epi_tape_leaf(c->tape, EPI_OP_HELD);
    c->zero = epi_eq_constant(c, 0);
    c->one = epi_eq_constant(c, 1);
    j->body(c, j->arg);
}

void epi_eq_with_compiler(epi_eq_system *s, bool is_sketch,
                          void (*body)(epi_eq_compiler *c, void *arg), void *arg) {
    epi_arena scratch = {0};
    job j = {
        {s, s->plan, s->cx, epi_use_arena(s->cx, &scratch), .is_sketch = is_sketch}, body, arg};
    const bool done = epi_try(s->cx, start, &j);
    epi_use_arena(s->cx, j.c.lasting);
    epi_arena_free(&scratch);
    if (!done) epi_reraise(s->cx);
}

void *epi_eq_keep(epi_eq_compiler *c, size_t count, size_t size) {
    epi_arena *scratch = epi_use_arena(c->cx, c->lasting);
    void *block = epi_alloc_zeroed(c->cx, count, size);
    epi_use_arena(c->cx, scratch);
    return block;
}

epi_term epi_eq_special(epi_eq_compiler *c, int op, epi_term operand, int index, int element) {
    if (!operand) operand = op == EPI_EQ_PARAM ? c->fixed : c->moving;
    return epi_tape_op(c->tape, (epi_opcode)op, operand, epi_eq_constant(c, index),
                       epi_eq_constant(c, element));
}

int epi_eq_index_of(const epi_eq_compiler *c, epi_term special) {
    return (int)epi_tape_at(c->tape, epi_tape_at(c->tape, special)->operands[1])->value;
}

int epi_eq_element_of(const epi_eq_compiler *c, epi_term special) {
    return (int)epi_tape_at(c->tape, epi_tape_at(c->tape, special)->operands[2])->value;
}

epi_term epi_eq_pair(epi_eq_compiler *c, epi_term first, epi_term rest) {
    return epi_eq_op(c, (epi_opcode)EPI_EQ_PAIR, first, rest ? rest : c->moving);
}

static bool is_special(int op) { return op >= EPI_OP_COUNT && op != EPI_EQ_PAIR; }

/* Also makes room in the map for all of it. */
static int cone_of(epi_eq_compiler *c, const epi_term *terms, int count, const epi_term **cone) {
    if (c->map_size < epi_tape_size(c->tape)) {
        c->map_size = epi_tape_size(c->tape) / 2 * 3 + 2;
        c->map = EPI_NEW(c->cx, epi_term, c->map_size);
    }
    epi_poll(c->cx);
    return epi_tape_cone(c->tape, terms, count, cone);
}

void epi_eq_rewrite(epi_eq_compiler *c, epi_term *terms, int count, epi_eq_replacer *replace,
                    void *user) {
    const epi_term *cone;
    const int size = cone_of(c, terms, count, &cone);
    epi_term *map = c->map;
    for (int i = 0; i < size; i++) {
        const epi_tape_node node = *epi_tape_at(c->tape, cone[i]);
        const epi_term *x = node.operands, y[3] = {map[x[0]], map[x[1]], map[x[2]]};
        epi_term result = is_special((int)node.op) ? replace(c, cone[i], user) : 0;
        if (!result && memcmp(x, y, sizeof y) != 0)
            result = epi_tape_op(c->tape, node.op, y[0], y[1], y[2]);
        map[cone[i]] = result ? result : cone[i];
    }
    for (int i = 0; i < count; i++) terms[i] = map[terms[i]];
}

epi_ints epi_eq_find_all(epi_eq_compiler *c, epi_term term, int op) {
    const epi_term *cone;
    const int size = cone_of(c, &term, 1, &cone);
    epi_ints found = {0};
    for (int i = 0; i < size; i++)
        if (epi_eq_op_of(c, cone[i]) == op) EPI_APPEND(c->cx, found, cone[i]);
    return found;
}

bool epi_eq_is_linear(epi_eq_compiler *c, epi_term term, epi_eq_replacer *is_unknown, void *user) {
    const epi_term *cone;
    const int size = cone_of(c, &term, 1, &cone);
    epi_term *depends = c->map;
    for (int i = 0; i < size; i++) {
        const epi_tape_node *node = epi_tape_at(c->tape, cone[i]);
        const bool a = depends[node->operands[0]], b = depends[node->operands[1]];
        depends[cone[i]] = a || b || depends[node->operands[2]];
        const bool is_linear = node->op == EPI_OP_ADD || node->op == EPI_OP_SUBTRACT ||
                               (node->op == EPI_OP_MULTIPLY && !(a && b)) ||
                               (node->op == EPI_OP_DIVIDE && !b) ||
                               (node->op == EPI_OP_SELECT && !a);
        if (depends[cone[i]] && !is_linear) return false;
        if (is_special((int)node->op)) depends[cone[i]] = is_unknown(c, cone[i], user) != 0;
    }
    return true;
}

/* Derivatives. Products with an exact zero are dropped, so that independence shows. */

static epi_term plus(epi_eq_compiler *c, epi_term a, epi_term b) {
    return a == c->zero ? b : b == c->zero ? a : epi_eq_op(c, EPI_OP_ADD, a, b);
}

static epi_term minus(epi_eq_compiler *c, epi_term a, epi_term b) {
    return epi_eq_op(c, EPI_OP_SUBTRACT, a, b);
}

static epi_term times(epi_eq_compiler *c, epi_term a, epi_term b) {
    return a == c->zero || b == c->zero ? c->zero : epi_eq_op(c, EPI_OP_MULTIPLY, a, b);
}

static epi_term over(epi_eq_compiler *c, epi_term a, epi_term b) {
    return a == c->zero ? a : epi_eq_op(c, EPI_OP_DIVIDE, a, b);
}

static epi_term of(epi_eq_compiler *c, epi_opcode op, epi_term a) { return epi_eq_op(c, op, a, 0); }

/* The slope of y = op(x). */
static epi_term slope(epi_eq_compiler *c, epi_opcode op, epi_term x, epi_term y) {
    const epi_term one = c->one;
    switch (op) {
    case EPI_OP_ABS:
        return epi_eq_select(c, epi_eq_op(c, EPI_OP_LESS, x, c->zero), epi_eq_constant(c, -1), one);
    case EPI_OP_SQRT: return over(c, epi_eq_constant(c, 0.5), y);
    case EPI_OP_CBRT: return over(c, epi_eq_constant(c, 1.0 / 3), times(c, y, y));
    case EPI_OP_EXP: return y;
    case EPI_OP_EXPM1: return plus(c, y, one);
    case EPI_OP_LOG: return over(c, one, x);
    case EPI_OP_LOG1P: return over(c, one, plus(c, one, x));
    case EPI_OP_LOG2: return over(c, epi_eq_constant(c, M_LOG2E), x);
    case EPI_OP_LOG10: return over(c, epi_eq_constant(c, M_LOG10E), x);
    case EPI_OP_SIN: return of(c, EPI_OP_COS, x);
    case EPI_OP_COS: return minus(c, c->zero, of(c, EPI_OP_SIN, x));
    case EPI_OP_TAN: return plus(c, one, times(c, y, y));
    case EPI_OP_ASIN: return over(c, one, of(c, EPI_OP_SQRT, minus(c, one, times(c, x, x))));
    case EPI_OP_ACOS: return minus(c, c->zero, slope(c, EPI_OP_ASIN, x, 0));
    case EPI_OP_ATAN: return over(c, one, plus(c, one, times(c, x, x)));
    case EPI_OP_SINH: return of(c, EPI_OP_COSH, x);
    case EPI_OP_COSH: return of(c, EPI_OP_SINH, x);
    case EPI_OP_TANH: return minus(c, one, times(c, y, y));
    case EPI_OP_ASINH: return over(c, one, epi_eq_op(c, EPI_OP_HYPOT, x, one));
    case EPI_OP_ACOSH: return over(c, one, of(c, EPI_OP_SQRT, minus(c, times(c, x, x), one)));
    case EPI_OP_ATANH: return over(c, one, minus(c, one, times(c, x, x)));
    default: return c->zero;
    }
}

static epi_term chain_rule(epi_eq_compiler *c, epi_term y, const epi_term *d) {
    const epi_tape_node node = *epi_tape_at(c->tape, y);
    const epi_term a = node.operands[0], b = node.operands[1];
    if (!b) return times(c, slope(c, node.op, a, y), d[0]);
    switch (node.op) {
    case EPI_OP_ADD: return plus(c, d[0], d[1]);
    case EPI_OP_SUBTRACT: return minus(c, d[0], d[1]);
    case EPI_OP_MULTIPLY: return plus(c, times(c, d[0], b), times(c, a, d[1]));
    case EPI_OP_DIVIDE: return over(c, minus(c, d[0], times(c, y, d[1])), b);
    case EPI_OP_FMOD: return minus(c, d[0], times(c, over(c, minus(c, a, y), b), d[1]));
    case EPI_OP_POW:
        return plus(c,
                    times(c, times(c, b, epi_eq_op(c, EPI_OP_POW, a, minus(c, b, c->one))), d[0]),
                    times(c, times(c, y, of(c, EPI_OP_LOG, a)), d[1]));
    case EPI_OP_ATAN2:
        return over(c, minus(c, times(c, b, d[0]), times(c, a, d[1])),
                    plus(c, times(c, a, a), times(c, b, b)));
    case EPI_OP_HYPOT: return over(c, plus(c, times(c, a, d[0]), times(c, b, d[1])), y);
    case EPI_OP_MIN: return epi_eq_select(c, epi_eq_op(c, EPI_OP_LESS, b, a), d[1], d[0]);
    case EPI_OP_MAX: return epi_eq_select(c, epi_eq_op(c, EPI_OP_LESS, a, b), d[1], d[0]);
    case EPI_OP_SELECT: return epi_eq_select(c, a, d[1], d[2]);
    default: return c->zero;
    }
}

static bool is_stepwise(epi_opcode op) {
    return op == EPI_OP_FLOOR || op == EPI_OP_NOT || (op >= EPI_OP_LESS && op <= EPI_OP_OR);
}

epi_term epi_eq_derivative(epi_eq_compiler *c, epi_term term, epi_eq_replacer *seed, void *user) {
    const epi_term *cone;
    const int size = cone_of(c, &term, 1, &cone);
    epi_term *map = c->map;
    for (int i = 0; i < size; i++) {
        const epi_tape_node node = *epi_tape_at(c->tape, cone[i]);
        const int op = (int)node.op;
        epi_term d[3];
        for (int k = 0; k < 3; k++) d[k] = node.operands[k] ? map[node.operands[k]] : c->zero;
        const bool is_steady = d[0] == c->zero && d[1] == c->zero && d[2] == c->zero;
        if (is_special(op) && op < EPI_EQ_SOLUTION)
            map[cone[i]] = seed(c, cone[i], user);
        else if (is_steady || is_stepwise(node.op) || op == EPI_EQ_FAULT)
            map[cone[i]] = c->zero;
        else
            map[cone[i]] =
                op < EPI_OP_COUNT && d[0] && d[1] && d[2] ? chain_rule(c, cone[i], d) : 0;
    }
    return map[term];
}
