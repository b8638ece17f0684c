/* The partial derivatives of each operation, and the chain rule in both directions. */
#include "kernel/tape/derivative.h"

#include "kernel/tape/internal.h"

#include <stdlib.h>

static epi_term op(epi_tape *t, epi_opcode opcode, epi_term a, epi_term b) {
    return epi_tape_op(t, opcode, a, b, 0);
}

static epi_term number(epi_tape *t, double x) { return epi_tape_constant(t, x); }

static bool is_zero(const epi_tape *t, epi_term term) {
    double x;
    return !term || (epi_tape_is_constant(t, term, &x) && x == 0);
}

static epi_term choose(epi_tape *t, epi_term condition, epi_term a, epi_term b) {
    if (is_zero(t, a) && is_zero(t, b)) return 0;
    return epi_tape_op(t, EPI_OP_SELECT, condition, a ? a : number(t, 0), b ? b : number(t, 0));
}

epi_term epi_tape_plus(epi_tape *t, epi_term a, epi_term b) {
    if (is_zero(t, a)) return is_zero(t, b) ? 0 : b;
    if (is_zero(t, b)) return a;
    const epi_term sum = op(t, EPI_OP_ADD, a, b);
    return is_zero(t, sum) ? 0 : sum;
}

epi_term epi_tape_times(epi_tape *t, epi_term a, epi_term b) {
    return is_zero(t, a) || is_zero(t, b) ? 0 : op(t, EPI_OP_MULTIPLY, a, b);
}

static epi_term over(epi_tape *t, double x, epi_term a) {
    return op(t, EPI_OP_DIVIDE, number(t, x), a);
}

static epi_term scaled(epi_tape *t, double x, epi_term a) {
    return op(t, EPI_OP_MULTIPLY, number(t, x), a);
}

/* c + k a² */
static epi_term quadratic(epi_tape *t, double c, double k, epi_term a) {
    return op(t, EPI_OP_ADD, number(t, c), scaled(t, k, op(t, EPI_OP_MULTIPLY, a, a)));
}

static epi_term over_root(epi_tape *t, double x, epi_term a) {
    return over(t, x, op(t, EPI_OP_SQRT, a, 0));
}

/* Of f, which is a function of a. */
static epi_term slope(epi_tape *t, epi_opcode opcode, epi_term f, epi_term a) {
    switch (opcode) {
    case EPI_OP_ABS:
        return choose(t, op(t, EPI_OP_LESS, a, number(t, 0)), number(t, -1), number(t, 1));
    case EPI_OP_SQRT: return over(t, 0.5, f);
    case EPI_OP_CBRT: return over(t, 1.0 / 3, op(t, EPI_OP_MULTIPLY, f, f));
    case EPI_OP_EXP: return f;
    case EPI_OP_EXPM1: return op(t, EPI_OP_EXP, a, 0);
    case EPI_OP_LOG: return over(t, 1, a);
    case EPI_OP_LOG2: return over(t, M_LOG2E, a);
    case EPI_OP_LOG10: return over(t, M_LOG10E, a);
    case EPI_OP_LOG1P: return over(t, 1, op(t, EPI_OP_ADD, a, number(t, 1)));
    case EPI_OP_SIN: return op(t, EPI_OP_COS, a, 0);
    case EPI_OP_COS: return scaled(t, -1, op(t, EPI_OP_SIN, a, 0));
    case EPI_OP_TAN: return quadratic(t, 1, 1, f);
    case EPI_OP_ASIN: return over_root(t, 1, quadratic(t, 1, -1, a));
    case EPI_OP_ACOS: return over_root(t, -1, quadratic(t, 1, -1, a));
    case EPI_OP_ATAN: return over(t, 1, quadratic(t, 1, 1, a));
    case EPI_OP_SINH: return op(t, EPI_OP_COSH, a, 0);
    case EPI_OP_COSH: return op(t, EPI_OP_SINH, a, 0);
    case EPI_OP_TANH: return quadratic(t, 1, -1, f);
    case EPI_OP_ASINH: return over_root(t, 1, quadratic(t, 1, 1, a));
    case EPI_OP_ACOSH: return over_root(t, 1, quadratic(t, -1, 1, a));
    case EPI_OP_ATANH: return over(t, 1, quadratic(t, 1, -1, a));
    default: return 0;
    }
}

static epi_term power_partial(epi_tape *t, epi_term f, epi_term a, epi_term b, int k) {
    if (k) return op(t, EPI_OP_MULTIPLY, f, op(t, EPI_OP_LOG, a, 0));
    const epi_term less = op(t, EPI_OP_SUBTRACT, b, number(t, 1));
    return epi_tape_times(t, b, less == number(t, 1) ? a : op(t, EPI_OP_POW, a, less));
}

/* Of a term with respect to its operand k, other than for a choice. */
static epi_term partial(epi_tape *t, epi_term f, int k) {
    const epi_tape_node node = *epi_tape_at(t, f);
    const epi_term a = node.operands[0], b = node.operands[1];
    switch (node.op) {
    case EPI_OP_ADD: return number(t, 1);
    case EPI_OP_SUBTRACT: return number(t, k ? -1 : 1);
    case EPI_OP_MULTIPLY: return k ? a : b;
    case EPI_OP_DIVIDE: return k ? op(t, EPI_OP_MULTIPLY, f, over(t, -1, b)) : over(t, 1, b);
    case EPI_OP_FMOD:
        return k ? op(t, EPI_OP_DIVIDE, op(t, EPI_OP_SUBTRACT, f, a), b) : number(t, 1);
    case EPI_OP_POW: return power_partial(t, f, a, b, k);
    case EPI_OP_ATAN2:
        return op(t, EPI_OP_DIVIDE, k ? scaled(t, -1, a) : b,
                  op(t, EPI_OP_ADD, op(t, EPI_OP_MULTIPLY, a, a), op(t, EPI_OP_MULTIPLY, b, b)));
    case EPI_OP_HYPOT: return op(t, EPI_OP_DIVIDE, k ? b : a, f);
    default: return b ? 0 : slope(t, node.op, f, a);
    }
}

/* A factor that is zero in one branch stays so, even where the other factor is NaN there. */
static epi_term chain(epi_tape *t, epi_term factor, epi_term other) {
    const epi_tape_node node = *epi_tape_at(t, factor);
    const epi_term *x = node.operands;
    if (!other || node.op != EPI_OP_SELECT || !(is_zero(t, x[1]) || is_zero(t, x[2])))
        return epi_tape_times(t, factor, other);
    return choose(t, x[0], chain(t, x[1], other), chain(t, x[2], other));
}

/* `factor` times the derivative of a term with respect to its operand k. */
static epi_term through(epi_tape *t, epi_term f, int k, epi_term factor) {
    const epi_tape_node node = *epi_tape_at(t, f);
    const epi_term *x = node.operands;
    if (!factor) return 0;
    if (node.op == EPI_OP_SELECT) return choose(t, x[0], k == 1 ? factor : 0, k == 2 ? factor : 0);
    if (node.op != EPI_OP_MIN && node.op != EPI_OP_MAX) return chain(t, factor, partial(t, f, k));
    const int smaller = node.op == EPI_OP_MIN;
    return choose(t, op(t, EPI_OP_LESS, x[smaller], x[!smaller]), k ? factor : 0, k ? 0 : factor);
}

epi_term epi_tape_chain_rule(epi_tape *t, epi_term term, const epi_term *along) {
    const epi_tape_node node = *epi_tape_at(t, term);
    const epi_term *x = node.operands;
    if (node.op == EPI_OP_SELECT) return choose(t, x[0], along[x[1]], along[x[2]]);
    epi_term sum = 0;
    for (int k = 0; k < 2 && x[k]; k++)
        sum = epi_tape_plus(t, sum, through(t, term, k, along[x[k]]));
    return sum;
}

void epi_tape_tangent(epi_tape *t, epi_term (*along)(const void *user, epi_term leaf),
                      const void *user, epi_term *terms, int count) {
    for (int i = 0; i < count; i++) terms[i] = epi_tape_unroll(t, terms[i]);
    const epi_term *cone;
    const int size = epi_tape_cone(t, terms, count, &cone);
    epi_term *tangents = epi_tape_images(t);
    for (int i = 0; i < size; i++) {
        const epi_term sum = epi_op_is_leaf(epi_tape_at(t, cone[i])->op)
                                 ? along(user, cone[i])
                                 : epi_tape_chain_rule(t, cone[i], tangents);
        tangents[cone[i]] = is_zero(t, sum) ? 0 : sum;
    }
    for (int i = 0; i < count; i++) terms[i] = tangents[terms[i]];
}

static int by_value(const void *a, const void *b) { return *(const int *)a - *(const int *)b; }

/* Jacobians */

/* A term is large from this weight on. Rows may come to so many tapes, and terms, with no border.
 */
enum { LARGE = 48, MOST_TAPES = 8, MOST_FURTHER_TERMS = 10000 };

typedef struct {
    epi_ctx *cx;
    epi_tape *t;
    int size;
    int *columns;  /* by term, counted from 1 */
    bool *depends; /* by term: on one of the leaves */
    bool *reached; /* by term; all false between walks */
    epi_term *adjoints;
    epi_ints leaves, path, cone;
} differentiation;

/* Depth first, through what depends on the leaves, as far as those that have a column. */
static void find_cone(differentiation *d, epi_term root, bool opens_root) {
    d->cone.count = 0;
    if (d->depends[root]) EPI_APPEND(d->cx, d->path, root);
    while (d->path.count) {
        const epi_term top = d->path.items[d->path.count - 1];
        const epi_term *x = epi_tape_at(d->t, top)->operands;
        int k = d->columns[top] && !(opens_root && top == root) ? 3 : 0;
        while (k < 3 && (d->reached[x[k]] || !d->depends[x[k]])) k++;
        if (k < 3) {
            d->reached[x[k]] = true;
            EPI_APPEND(d->cx, d->path, x[k]);
        } else {
            EPI_APPEND(d->cx, d->cone, d->path.items[--d->path.count]);
        }
    }
    for (int i = 0; i < d->cone.count; i++) d->reached[d->cone.items[i]] = false;
}

static bool needs_border(differentiation *d, const epi_ints *rows) {
    int64_t budget = (int64_t)MOST_TAPES * d->size + MOST_FURTHER_TERMS;
    for (int row = 0; row < rows->count && budget >= 0; row++) {
        find_cone(d, rows->items[row], false);
        budget -= d->cone.count;
    }
    return budget < 0;
}

static void add_column(differentiation *d, epi_term term) {
    EPI_APPEND(d->cx, d->leaves, term);
    d->columns[term] = d->leaves.count;
}

static void choose_border(differentiation *d, const epi_ints *rows) {
    int *readers = EPI_NEW(d->cx, int, d->size), *weights = EPI_NEW(d->cx, int, d->size);
    for (int row = 0; row < rows->count; row++) readers[rows->items[row]]++;
    for (epi_term term = d->size - 1; term; term--)
        for (int k = 0; readers[term] && k < 3; k++)
            readers[epi_tape_at(d->t, term)->operands[k]]++;
    for (epi_term term = 1; term < d->size; term++) {
        if (!d->depends[term]) continue;
        const epi_term *x = epi_tape_at(d->t, term)->operands;
        const int weight = 1 + weights[x[0]] + weights[x[1]] + weights[x[2]];
        if (weight >= LARGE && readers[term] > 1) add_column(d, term);
        weights[term] = d->columns[term] ? 1 : weight < LARGE ? weight : LARGE;
    }
}

static void add_row(differentiation *d, epi_term root, bool opens_root, epi_term_matrix *m) {
    const int first = m->columns.count;
    epi_term *adjoints = d->adjoints;
    find_cone(d, root, opens_root);
    if (d->cone.count) adjoints[root] = number(d->t, 1);
    for (int i = d->cone.count; i-- > 0;) {
        const epi_term term = d->cone.items[i], adjoint = adjoints[term];
        const epi_tape_node node = *epi_tape_at(d->t, term);
        const bool is_leaf = d->columns[term] && !(opens_root && term == root);
        if (adjoint && is_leaf) EPI_APPEND(d->cx, m->columns, d->columns[term] - 1);
        if (!adjoint || is_leaf) continue;
        adjoints[term] = 0;
        for (int k = 0; k < 3; k++) {
            const epi_term x = node.operands[k];
            if (d->depends[x])
                adjoints[x] = epi_tape_plus(d->t, adjoints[x], through(d->t, term, k, adjoint));
        }
    }
    if (m->columns.count == first) return;
    qsort(m->columns.items + first, (size_t)(m->columns.count - first), sizeof(int), by_value);
    for (int i = first; i < m->columns.count; i++) {
        epi_term *adjoint = &adjoints[d->leaves.items[m->columns.items[i]]];
        EPI_APPEND(d->cx, m->entries, *adjoint);
        *adjoint = 0;
    }
}

int epi_tape_jacobian(epi_ctx *cx, epi_tape *t, const epi_ints *given, const epi_ints *leaves,
                      bool may_have_border, epi_term_matrix *m) {
    const epi_ints *rows = &(epi_ints){EPI_NEW(cx, int, given->count), given->count};
    for (int i = 0; i < rows->count; i++) rows->items[i] = epi_tape_unroll(t, given->items[i]);
    const int size = epi_tape_size(t);
    differentiation d = {cx,
                         t,
                         size,
                         EPI_NEW(cx, int, size),
                         EPI_NEW(cx, bool, size),
                         EPI_NEW(cx, bool, size),
                         EPI_NEW(cx, epi_term, size)};
    for (int j = 0; j < leaves->count; j++) add_column(&d, leaves->items[j]);
    for (epi_term term = 1; term < size; term++) {
        const epi_term *x = epi_tape_at(t, term)->operands;
        d.depends[term] = d.columns[term] || d.depends[x[0]] || d.depends[x[1]] || d.depends[x[2]];
    }
    if (may_have_border && needs_border(&d, rows)) choose_border(&d, rows);
    const int border = d.leaves.count - leaves->count;
    *m = (epi_term_matrix){EPI_NEW(cx, int, rows->count + border + 1)};
    for (int row = 0; row < rows->count + border; row++) {
        const int k = row - rows->count;
        add_row(&d, k < 0 ? rows->items[row] : d.leaves.items[leaves->count + k], k >= 0, m);
        m->first[row + 1] = m->columns.count;
    }
    return border;
}
