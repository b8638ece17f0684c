/* Building, rewriting and differentiating terms.
 *
 * The front end's own operations are terms too, with their numbers as constant operands, so that
 * the tape shares repeats and finds what depends on what. */
#include "kernel/equations/compiler.h"
#include "kernel/tape/derivative.h"

typedef struct {
    epi_eq_compiler c;
    void (*body)(epi_eq_compiler *c, void *arg);
    void *arg;
} job;

static void start(void *arg) {
    job *j = arg;
    epi_eq_compiler *c = &j->c;
    c->tape = epi_tape_new(c->cx);
    epi_tape_keep_sums(c->tape, EPI_KEEP_ALL_SUMS);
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
    return epi_tape_any_cone(c->tape, terms, count, cone);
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

static bool is_stepwise(epi_opcode op) {
    return op == EPI_OP_FLOOR || op == EPI_OP_NOT || (op >= EPI_OP_LESS && op <= EPI_OP_OR);
}

/* In the map, 0 is a derivative that is always zero. */
epi_term epi_eq_derivative(epi_eq_compiler *c, epi_term term, epi_eq_replacer *seed, void *user) {
    enum { NOT_KNOWN = -1 };
    term = epi_tape_unroll(c->tape, term);
    const epi_term *cone;
    const int size = cone_of(c, &term, 1, &cone);
    epi_term *map = c->map;
    for (int i = 0; i < size; i++) {
        const epi_tape_node node = *epi_tape_at(c->tape, cone[i]);
        const epi_term *x = node.operands;
        const int op = (int)node.op;
        const bool is_steady = !map[x[0]] && !map[x[1]] && !map[x[2]];
        if (is_special(op) && op < EPI_EQ_SOLUTION) {
            const epi_term given = is_steady ? seed(c, cone[i], user) : 0;
            map[cone[i]] = !given ? NOT_KNOWN : given == c->zero ? 0 : given;
        } else if (is_steady || is_stepwise(node.op) || op == EPI_EQ_FAULT) {
            map[cone[i]] = 0;
        } else if (op >= EPI_OP_COUNT || map[x[0]] < 0 || map[x[1]] < 0 || map[x[2]] < 0) {
            map[cone[i]] = NOT_KNOWN;
        } else {
            map[cone[i]] = epi_tape_chain_rule(c->tape, cone[i], map);
        }
    }
    return map[term] < 0 ? 0 : map[term] ? map[term] : c->zero;
}
