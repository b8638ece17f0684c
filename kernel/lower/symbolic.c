/* The operators of the expression language, on symbolic values. */
#include "kernel/lower/symbolic.h"

#include "kernel/tape/calculator.h"
#include "kernel/tape/graph.h"

/* How far below a term to look for a bound on it, and the largest power to multiply out. */
enum { BOUND_DEPTH = 5, MAX_POWER = 64 };

epi_symbolic epi_symbolic_constant(epi_tape *tape, epi_value v) {
    switch (v.kind) {
    case EPI_ABSENT: return (epi_symbolic){EPI_ABSENT};
    case EPI_BOOL:
    case EPI_INT: return (epi_symbolic){v.kind, epi_tape_constant(tape, (double)v.integer)};
    case EPI_DOUBLE: return (epi_symbolic){v.kind, epi_tape_constant(tape, v.real)};
    case EPI_RECORD: return epi_symbolic_constant_record(tape, v);
    default: break;
    }
    epi_term *terms;
    const epi_symbolic w = epi_symbolic_like(tape, v, &terms);
    for (int i = 0; w.array && i < w.array->count; i++)
        terms[i] = epi_symbolic_constant(tape, v.box->items[i]).term;
    return w;
}

epi_symbolic epi_symbolic_convert(epi_symbolic w, const epi_type *type) {
    if (w.array && type) return epi_symbolic_convert_elements(w, type);
    if (!w.term || !type || type->kind == w.kind) return w;
    if (type->kind == EPI_UNKNOWN || type->kind == EPI_SCALAR || type->kind == EPI_GENERAL)
        return w;
    if (w.kind == EPI_INT && type->kind == EPI_DOUBLE) return (epi_symbolic){EPI_DOUBLE, w.term};
    return epi_symbolic_unknown();
}

/* A bound on the magnitude of a term. */
static double magnitude(const epi_tape *tape, epi_term term, int depth) {
    const epi_tape_node *node = epi_tape_at(tape, term);
    const epi_term *x = node->operands;
    if (node->op == EPI_OP_CONSTANT) return fabs(node->value);
    if (depth-- == 0) return INFINITY;
    switch (node->op) {
    case EPI_OP_ABS: return magnitude(tape, x[0], depth);
    case EPI_OP_ADD:
    case EPI_OP_SUBTRACT: return magnitude(tape, x[0], depth) + magnitude(tape, x[1], depth);
    case EPI_OP_MULTIPLY: return magnitude(tape, x[0], depth) * magnitude(tape, x[1], depth);
    case EPI_OP_SELECT: return fmax(magnitude(tape, x[1], depth), magnitude(tape, x[2], depth));
    default: return INFINITY;
    }
}

static double int_magnitude(const epi_tape *tape, epi_term term) {
    return fmin(magnitude(tape, term, BOUND_DEPTH), 0x1p31);
}

/* The int that a whole number of at most this magnitude wraps to, never a negative zero. */
static epi_symbolic wrap(epi_tape *tape, epi_term whole, double bound) {
    if (bound >= 0x1p52) return epi_symbolic_unknown();
    whole = epi_term_with(tape, EPI_OP_ADD, whole, 0);
    if (bound < 0x1p31) return (epi_symbolic){EPI_INT, whole};
    const epi_term shifted = epi_term_with(tape, EPI_OP_ADD, whole, 0x1p31);
    const epi_term turns =
        epi_term_of(tape, EPI_OP_FLOOR, epi_term_with(tape, EPI_OP_MULTIPLY, shifted, 0x1p-32));
    const epi_term excess = epi_term_with(tape, EPI_OP_MULTIPLY, turns, 0x1p32);
    return (epi_symbolic){EPI_INT, epi_tape_op(tape, EPI_OP_SUBTRACT, whole, excess, 0)};
}

static epi_symbolic wrapping(epi_tape *tape, epi_opcode op, epi_term a, epi_term b) {
    const double left = int_magnitude(tape, a), right = int_magnitude(tape, b);
    if (op != EPI_OP_DIVIDE && op != EPI_OP_FMOD)
        return wrap(tape, epi_tape_op(tape, op, a, b, 0),
                    op == EPI_OP_MULTIPLY ? left * right : left + right);
    if (!epi_is_safe_divisor(tape, b)) return epi_symbolic_unknown();
    const epi_term rest = epi_tape_op(tape, EPI_OP_FMOD, a, b, 0);
    if (op == EPI_OP_FMOD) return wrap(tape, rest, right - 1);
    const epi_term multiple = epi_tape_op(tape, EPI_OP_SUBTRACT, a, rest, 0);
    return wrap(tape, epi_tape_op(tape, op, multiple, b, 0), left / right);
}

/* An ordinary int that overflows becomes a double, which on the tape it is already. */
static epi_symbolic arithmetic(epi_tape *tape, epi_dialect dialect, epi_opcode op, epi_symbolic a,
                               epi_symbolic b) {
    const bool are_ints = a.kind == EPI_INT && b.kind == EPI_INT;
    if (are_ints && dialect == EPI_DIALECT_PTOLEMY) return wrapping(tape, op, a.term, b.term);
    if (are_ints && op == EPI_OP_FMOD && !epi_is_safe_divisor(tape, b.term))
        return epi_symbolic_unknown();
    const epi_term term = epi_tape_op(tape, op, a.term, b.term, 0);
    if (!are_ints || op == EPI_OP_DIVIDE) return (epi_symbolic){EPI_DOUBLE, term};
    return (epi_symbolic){EPI_INT, epi_term_with(tape, EPI_OP_ADD, term, 0)};
}

epi_term epi_term_power(epi_tape *tape, epi_term base, epi_term exponent) {
    double n;
    if (!epi_tape_is_constant(tape, exponent, &n) || !epi_is_small_power(n))
        return epi_tape_op(tape, EPI_OP_POW, base, exponent, 0);
    epi_term product = base;
    for (int i = 1; i < (int)n; i++) product = epi_tape_op(tape, EPI_OP_MULTIPLY, product, base, 0);
    return product;
}

/* For an int that is not constant: all the products are there, and its bits choose among them. */
static epi_term power_by_bits(epi_tape *tape, epi_term base, epi_term exponent) {
    epi_term product = epi_tape_constant(tape, 1), square = base, rest = exponent;
    for (int bits = EPI_MOST_SQUARED; bits; bits >>= 1) {
        const epi_term half = epi_term_with(tape, EPI_OP_MULTIPLY, rest, 0.5);
        rest = epi_term_of(tape, EPI_OP_FLOOR, half);
        product = epi_tape_op(tape, EPI_OP_SELECT, epi_tape_op(tape, EPI_OP_LESS, rest, half, 0),
                              epi_tape_op(tape, EPI_OP_MULTIPLY, product, square, 0), product);
        if (bits > 1) square = epi_tape_op(tape, EPI_OP_MULTIPLY, square, square, 0);
    }
    const epi_term is_other = epi_tape_op(
        tape, EPI_OP_OR, epi_term_with(tape, EPI_OP_LESS, exponent, EPI_LEAST_SQUARED),
        epi_tape_op(tape, EPI_OP_LESS, epi_tape_constant(tape, EPI_MOST_SQUARED), exponent, 0), 0);
    return epi_tape_op(tape, EPI_OP_SELECT, is_other, epi_term_power(tape, base, exponent),
                       product);
}

static epi_term int_power(epi_tape *tape, epi_term base, epi_term exponent) {
    double n;
    if (!epi_tape_is_constant(tape, exponent, &n)) return power_by_bits(tape, base, exponent);
    if (n < EPI_LEAST_SQUARED || n > EPI_MOST_SQUARED) return epi_term_power(tape, base, exponent);
    epi_term product = epi_tape_constant(tape, 1), square = base;
    for (int bits = (int)n; bits; bits >>= 1) {
        if (bits & 1) product = epi_tape_op(tape, EPI_OP_MULTIPLY, product, square, 0);
        if (bits > 1) square = epi_tape_op(tape, EPI_OP_MULTIPLY, square, square, 0);
    }
    return product;
}

static epi_symbolic ordinary_power(epi_tape *tape, epi_symbolic base, epi_symbolic exponent) {
    double n;
    const bool is_natural =
        exponent.kind == EPI_INT && epi_tape_is_constant(tape, exponent.term, &n) && n >= 0;
    return (epi_symbolic){
        is_natural ? base.kind : EPI_DOUBLE,
        (exponent.kind == EPI_INT ? int_power : epi_term_power)(tape, base.term, exponent.term)};
}

static epi_symbolic repeated_product(epi_tape *tape, epi_symbolic base, epi_symbolic exponent) {
    double n;
    if (exponent.kind != EPI_INT || !epi_tape_is_constant(tape, exponent.term, &n) ||
        fabs(n) > MAX_POWER)
        return epi_symbolic_unknown();
    const epi_symbolic one = {base.kind, epi_tape_constant(tape, 1)};
    epi_symbolic product = n == 0 ? one : base;
    for (int i = 1; i < (int)fabs(n); i++)
        product = epi_symbolic_binary_in(tape, EPI_DIALECT_PTOLEMY, EPI_MULTIPLY, product, base);
    return n < 0 ? epi_symbolic_binary_in(tape, EPI_DIALECT_PTOLEMY, EPI_DIVIDE, one, product)
                 : product;
}

static epi_symbolic test(epi_tape *tape, epi_opcode op, epi_symbolic a, epi_symbolic b) {
    return (epi_symbolic){EPI_BOOL, epi_tape_op(tape, op, a.term, b.term, 0)};
}

static epi_symbolic unequal(epi_tape *tape, epi_symbolic a, epi_symbolic b) {
    return epi_symbolic_unary(tape, EPI_LOGICAL_NOT, test(tape, EPI_OP_EQUAL, a, b));
}

static epi_symbolic on_booleans(epi_tape *tape, epi_operator op, epi_symbolic a, epi_symbolic b) {
    switch (op) {
    case EPI_ADD:
    case EPI_BIT_OR:
    case EPI_LOGICAL_OR: return test(tape, EPI_OP_OR, a, b);
    case EPI_MULTIPLY:
    case EPI_BIT_AND:
    case EPI_LOGICAL_AND: return test(tape, EPI_OP_AND, a, b);
    case EPI_EQUAL: return test(tape, EPI_OP_EQUAL, a, b);
    case EPI_BIT_XOR:
    case EPI_NOT_EQUAL: return unequal(tape, a, b);
    default: return epi_symbolic_unknown();
    }
}

epi_symbolic epi_symbolic_binary_in(epi_tape *tape, epi_dialect dialect, epi_operator op,
                                    epi_symbolic a, epi_symbolic b) {
    if (a.array || b.array) return epi_symbolic_on_elements(tape, dialect, op, a, b);
    if (a.kind == EPI_BOOL && b.kind == EPI_BOOL) return on_booleans(tape, op, a, b);
    if (!epi_symbolic_is_number(a) || !epi_symbolic_is_number(b)) return epi_symbolic_unknown();
    switch (op) {
    case EPI_ADD: return arithmetic(tape, dialect, EPI_OP_ADD, a, b);
    case EPI_SUBTRACT: return arithmetic(tape, dialect, EPI_OP_SUBTRACT, a, b);
    case EPI_MULTIPLY: return arithmetic(tape, dialect, EPI_OP_MULTIPLY, a, b);
    case EPI_DIVIDE: return arithmetic(tape, dialect, EPI_OP_DIVIDE, a, b);
    case EPI_MODULO: return arithmetic(tape, dialect, EPI_OP_FMOD, a, b);
    case EPI_POWER:
        return dialect == EPI_DIALECT_PLAIN ? ordinary_power(tape, a, b)
                                            : repeated_product(tape, a, b);
    case EPI_EQUAL: return test(tape, EPI_OP_EQUAL, a, b);
    case EPI_NOT_EQUAL: return unequal(tape, a, b);
    case EPI_LESS: return test(tape, EPI_OP_LESS, a, b);
    case EPI_LESS_EQUAL: return test(tape, EPI_OP_LESS_EQUAL, a, b);
    case EPI_GREATER: return test(tape, EPI_OP_LESS, b, a);
    case EPI_GREATER_EQUAL: return test(tape, EPI_OP_LESS_EQUAL, b, a);
    default: return epi_symbolic_unknown();
    }
}

epi_symbolic epi_symbolic_unary_in(epi_tape *tape, epi_dialect dialect, epi_operator op,
                                   epi_symbolic a) {
    if (op == EPI_NEGATE && (epi_symbolic_is_number(a) || a.array))
        return epi_symbolic_binary_in(tape, dialect, EPI_SUBTRACT,
                                      epi_symbolic_constant(tape, epi_int(0)), a);
    if (op == EPI_BIT_NOT && a.kind == EPI_INT)
        return epi_symbolic_binary_in(tape, dialect, EPI_SUBTRACT,
                                      epi_symbolic_constant(tape, epi_int(-1)), a);
    if (op != EPI_NEGATE && a.kind == EPI_BOOL)
        return (epi_symbolic){EPI_BOOL, epi_term_of(tape, EPI_OP_NOT, a.term)};
    return epi_symbolic_unknown();
}

epi_symbolic epi_symbolic_select(epi_tape *tape, epi_symbolic condition, epi_symbolic a,
                                 epi_symbolic b) {
    double truth;
    if (condition.kind != EPI_BOOL) return epi_symbolic_unknown();
    if (epi_tape_is_constant(tape, condition.term, &truth)) return truth != 0 ? a : b;
    if (a.kind != b.kind) return epi_symbolic_unknown();
    if (a.array) return epi_symbolic_select_elements(tape, condition, a, b);
    if (!a.term) return a;
    return (epi_symbolic){a.kind, epi_tape_op(tape, EPI_OP_SELECT, condition.term, a.term, b.term)};
}
