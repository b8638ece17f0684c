/* The scalar functions of the expression language, on symbolic values. */
#include "kernel/lower/symbolic.h"

static epi_term both(epi_tape *t, epi_opcode op, epi_term a, epi_term b) {
    return epi_tape_op(t, op, a, b, 0);
}

static epi_term pick(epi_tape *t, epi_term condition, epi_term a, epi_term b) {
    return epi_tape_op(t, EPI_OP_SELECT, condition, a, b);
}

static epi_term scaled(epi_tape *t, epi_term x, double factor) {
    return epi_term_with(t, EPI_OP_MULTIPLY, x, factor);
}

static epi_term is_negative(epi_tape *t, epi_term x) { return epi_term_with(t, EPI_OP_LESS, x, 0); }

static epi_term is_nan(epi_tape *t, epi_term x) {
    return epi_term_of(t, EPI_OP_NOT, both(t, EPI_OP_EQUAL, x, x));
}

static epi_term is_infinite(epi_tape *t, epi_term x) {
    return epi_term_with(t, EPI_OP_EQUAL, epi_term_of(t, EPI_OP_ABS, x), INFINITY);
}

static epi_term ceiling(epi_tape *t, epi_term x) {
    return scaled(t, epi_term_of(t, EPI_OP_FLOOR, scaled(t, x, -1)), -1);
}

/* Halves go up. */
static epi_term nearest(epi_tape *t, epi_term x) {
    const epi_term below = epi_term_of(t, EPI_OP_FLOOR, x);
    const epi_term up =
        both(t, EPI_OP_LESS_EQUAL, epi_tape_constant(t, 0.5), both(t, EPI_OP_SUBTRACT, x, below));
    return both(t, EPI_OP_ADD, below, up);
}

static epi_term nearest_even(epi_tape *t, epi_term x) {
    const epi_term up = nearest(t, x);
    const epi_term tie = epi_term_with(t, EPI_OP_EQUAL, both(t, EPI_OP_SUBTRACT, up, x), 0.5);
    const epi_term even = scaled(t, epi_term_of(t, EPI_OP_FLOOR, scaled(t, up, 0.5)), 2);
    const epi_term whole = pick(t, tie, even, up);
    return pick(t, epi_term_with(t, EPI_OP_EQUAL, whole, 0), scaled(t, x, 0), whole);
}

static epi_term nearest_int(epi_tape *t, epi_term x) {
    const epi_term low = epi_term_with(t, EPI_OP_MIN, nearest(t, x), INT32_MAX);
    return pick(t, is_nan(t, x), epi_tape_constant(t, 0),
                epi_term_with(t, EPI_OP_MAX, low, INT32_MIN));
}

static epi_term sgn(epi_tape *t, epi_term x) {
    return pick(t, is_negative(t, x), epi_tape_constant(t, -1), epi_tape_constant(t, 1));
}

static epi_term signum(epi_tape *t, epi_term x) {
    const epi_term positive = both(t, EPI_OP_LESS, epi_tape_constant(t, 0), x);
    return pick(t, both(t, EPI_OP_OR, positive, is_negative(t, x)), sgn(t, x), x);
}

static epi_term log_10(epi_tape *t, epi_term x) {
    return scaled(t, epi_term_of(t, EPI_OP_LOG, x), 1 / log(10));
}

static epi_term log_2(epi_tape *t, epi_term x) {
    return scaled(t, epi_term_of(t, EPI_OP_LOG, x), 1 / log(2));
}

static epi_term hyperbolic(epi_tape *t, epi_opcode op, epi_term x) {
    const epi_term rising = epi_term_of(t, EPI_OP_EXP, x);
    return scaled(t, both(t, op, rising, epi_term_of(t, EPI_OP_EXP, scaled(t, x, -1))), 0.5);
}

static epi_term sine_h(epi_tape *t, epi_term x) { return hyperbolic(t, EPI_OP_SUBTRACT, x); }
static epi_term cosine_h(epi_tape *t, epi_term x) { return hyperbolic(t, EPI_OP_ADD, x); }

static epi_term area_sine_h(epi_tape *t, epi_term x) {
    const epi_term square = epi_term_with(t, EPI_OP_ADD, both(t, EPI_OP_MULTIPLY, x, x), 1);
    const epi_term sum =
        both(t, EPI_OP_ADD, epi_term_of(t, EPI_OP_ABS, x), epi_term_of(t, EPI_OP_SQRT, square));
    return both(t, EPI_OP_MULTIPLY, sgn(t, x), epi_term_of(t, EPI_OP_LOG, sum));
}

static epi_term sinc(epi_tape *t, epi_term x) {
    return pick(t, epi_term_with(t, EPI_OP_EQUAL, x, 0), epi_tape_constant(t, 1),
                both(t, EPI_OP_DIVIDE, epi_term_of(t, EPI_OP_SIN, x), x));
}

static epi_term to_degrees(epi_tape *t, epi_term x) { return scaled(t, x, 180 / M_PI); }
static epi_term to_radians(epi_tape *t, epi_term x) { return scaled(t, x, M_PI / 180); }

#define AS_ARGUMENTS EPI_SCALAR /* an int if all arguments are, and else a double */

static const struct {
    const char *name;
    int arity;
    epi_kind result;
    epi_opcode op;
    epi_term (*formula)(epi_tape *t, epi_term x);
} functions[] = {
    {"abs", 1, AS_ARGUMENTS, EPI_OP_ABS},
    {"sqrt", 1, EPI_DOUBLE, EPI_OP_SQRT},
    {"cbrt", 1, EPI_DOUBLE, EPI_OP_CBRT},
    {"exp", 1, EPI_DOUBLE, EPI_OP_EXP},
    {"expm1", 1, EPI_DOUBLE, EPI_OP_EXPM1},
    {"log", 1, EPI_DOUBLE, EPI_OP_LOG},
    {"log1p", 1, EPI_DOUBLE, EPI_OP_LOG1P},
    {"sin", 1, EPI_DOUBLE, EPI_OP_SIN},
    {"cos", 1, EPI_DOUBLE, EPI_OP_COS},
    {"tan", 1, EPI_DOUBLE, EPI_OP_TAN},
    {"asin", 1, EPI_DOUBLE, EPI_OP_ASIN},
    {"acos", 1, EPI_DOUBLE, EPI_OP_ACOS},
    {"atan", 1, EPI_DOUBLE, EPI_OP_ATAN},
    {"floor", 1, EPI_DOUBLE, EPI_OP_FLOOR},
    {"pow", 2, EPI_DOUBLE, EPI_OP_POW},
    {"atan2", 2, EPI_DOUBLE, EPI_OP_ATAN2},
    {"hypot", 2, EPI_DOUBLE, EPI_OP_HYPOT},
    {"min", 2, AS_ARGUMENTS, EPI_OP_MIN},
    {"max", 2, AS_ARGUMENTS, EPI_OP_MAX},
    {"ceil", 1, EPI_DOUBLE, .formula = ceiling},
    {"rint", 1, EPI_DOUBLE, .formula = nearest_even},
    {"roundToInt", 1, EPI_INT, .formula = nearest_int},
    {"sgn", 1, EPI_INT, .formula = sgn},
    {"signum", 1, AS_ARGUMENTS, .formula = signum},
    {"log10", 1, EPI_DOUBLE, .formula = log_10},
    {"log2", 1, EPI_DOUBLE, .formula = log_2},
    {"sinh", 1, EPI_DOUBLE, .formula = sine_h},
    {"cosh", 1, EPI_DOUBLE, .formula = cosine_h},
    {"tanh", 1, EPI_DOUBLE, EPI_OP_TANH},
    {"asinh", 1, EPI_DOUBLE, .formula = area_sine_h},
    {"sinc", 1, EPI_DOUBLE, .formula = sinc},
    {"toDegrees", 1, EPI_DOUBLE, .formula = to_degrees},
    {"toRadians", 1, EPI_DOUBLE, .formula = to_radians},
    {"isNaN", 1, EPI_BOOL, .formula = is_nan},
    {"isInfinite", 1, EPI_BOOL, .formula = is_infinite},
};

static epi_symbolic within(epi_tape *t, const epi_symbolic *x) {
    const epi_term high = both(t, EPI_OP_ADD, x[0].term, x[2].term);
    const epi_term low = both(t, EPI_OP_SUBTRACT, x[0].term, x[2].term);
    const epi_term outside = both(t, EPI_OP_OR, both(t, EPI_OP_LESS, high, x[1].term),
                                  both(t, EPI_OP_LESS, x[1].term, low));
    return (epi_symbolic){EPI_BOOL, epi_term_of(t, EPI_OP_NOT, outside)};
}

epi_symbolic epi_symbolic_call(epi_tape *tape, const char *name, const epi_symbolic *arguments,
                               int count) {
    epi_kind common = EPI_INT;
    for (int i = 0; i < count; i++) {
        if (!epi_symbolic_is_number(arguments[i])) return epi_symbolic_unknown();
        if (arguments[i].kind == EPI_DOUBLE) common = EPI_DOUBLE;
    }
    if (count == 3 && epi_same(name, "within")) return within(tape, arguments);
    for (int i = 0; i < EPI_COUNT(functions); i++) {
        if (functions[i].arity != count || !epi_same(functions[i].name, name)) continue;
        const epi_symbolic x = arguments[0];
        if (functions[i].op == EPI_OP_ABS && common == EPI_INT) /* the least int is its own */
            return epi_symbolic_select(tape, (epi_symbolic){EPI_BOOL, is_negative(tape, x.term)},
                                       epi_symbolic_unary(tape, EPI_NEGATE, x), x);
        const epi_kind kind = functions[i].result == AS_ARGUMENTS ? common : functions[i].result;
        if (functions[i].formula) return (epi_symbolic){kind, functions[i].formula(tape, x.term)};
        return (epi_symbolic){
            kind, both(tape, functions[i].op, x.term, count > 1 ? arguments[1].term : 0)};
    }
    return epi_symbolic_unknown();
}
