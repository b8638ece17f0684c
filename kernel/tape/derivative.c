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

/* New terms may be made while this is read, but no other cone. */
static int cone_of(epi_tape *t, epi_term term, const epi_term **cone) {
    return epi_tape_cone(t, &term, 1, cone);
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

/* By term: whether it depends on one of the leaves, which have a column that is counted from 1. */
static bool *find_dependents(epi_ctx *cx, const epi_tape *t, const int *columns) {
    bool *depends = EPI_NEW(cx, bool, epi_tape_size(t));
    for (epi_term term = 1; term < epi_tape_size(t); term++) {
        const epi_term *x = epi_tape_at(t, term)->operands;
        depends[term] = columns[term] || depends[x[0]] || depends[x[1]] || depends[x[2]];
    }
    return depends;
}

bool epi_tape_jacobian(epi_ctx *cx, epi_tape *t, const epi_ints *rows, const epi_ints *leaves,
                       int64_t budget, epi_term_matrix *m) {
    int *columns = EPI_NEW(cx, int, epi_tape_size(t));
    epi_term *adjoints = EPI_NEW(cx, epi_term, epi_tape_size(t));
    for (int j = 0; j < leaves->count; j++) columns[leaves->items[j]] = j + 1;
    const bool *depends = find_dependents(cx, t, columns);
    const epi_term *cone;
    for (int row = 0; row < rows->count; row++)
        if ((budget -= cone_of(t, rows->items[row], &cone)) < 0) return false;

    *m = (epi_term_matrix){EPI_NEW(cx, int, rows->count + 1)};
    for (int row = 0; row < rows->count; row++) {
        const int first = m->first[row];
        if (depends[rows->items[row]]) adjoints[rows->items[row]] = number(t, 1);
        for (int i = cone_of(t, rows->items[row], &cone); i-- > 0;) {
            const epi_term term = cone[i], adjoint = adjoints[term];
            const epi_tape_node node = *epi_tape_at(t, term);
            if (adjoint && columns[term]) EPI_APPEND(cx, m->columns, columns[term] - 1);
            if (!adjoint || columns[term]) continue;
            adjoints[term] = 0;
            for (int k = 0; k < 3; k++) {
                const epi_term x = node.operands[k];
                if (depends[x])
                    adjoints[x] = epi_tape_plus(t, adjoints[x], through(t, term, k, adjoint));
            }
        }
        m->first[row + 1] = m->columns.count;
        if (m->columns.count == first) continue;
        qsort(m->columns.items + first, (size_t)(m->columns.count - first), sizeof(int), by_value);
        for (int i = first; i < m->columns.count; i++) {
            epi_term *adjoint = &adjoints[leaves->items[m->columns.items[i]]];
            EPI_APPEND(cx, m->entries, *adjoint);
            *adjoint = 0;
        }
    }
    return true;
}
