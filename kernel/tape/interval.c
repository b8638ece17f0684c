/* Interval arithmetic for each operation and for its derivatives. */
#include "kernel/tape/interval.h"

#include "kernel/tape/graph.h"

static const epi_interval everything = {-INFINITY, INFINITY}, nothing = {NAN, NAN};

static epi_interval point(double x) { return (epi_interval){x, x}; }
static bool is_point(epi_interval a) { return a.low == a.high; }
static bool has_zero(epi_interval a) { return a.low <= 0 && a.high >= 0; }

/* These two ignore a NaN. */
static double least(double a, double b) { return a < b || isnan(b) ? a : b; }
static double most(double a, double b) { return a > b || isnan(b) ? a : b; }

static epi_interval hull(epi_interval a, epi_interval b) {
    return (epi_interval){least(a.low, b.low), most(a.high, b.high)};
}

static epi_interval between(double a, double b) { return hull(point(a), point(b)); }

static epi_interval clip(epi_interval a, double low, double high) {
    if (a.high < low || a.low > high) return nothing;
    return (epi_interval){most(a.low, low), least(a.high, high)};
}

static epi_interval add(epi_interval a, epi_interval b) {
    return (epi_interval){a.low + b.low, a.high + b.high};
}

static epi_interval negate(epi_interval a) { return (epi_interval){-a.high, -a.low}; }

static epi_interval magnitude(epi_interval a) {
    return (epi_interval){most(0, most(a.low, -a.high)), most(-a.low, a.high)};
}

static epi_interval square(epi_interval a) {
    a = magnitude(a);
    return (epi_interval){a.low * a.low, a.high * a.high};
}

/* For an operation that is monotonic in each operand. */
static inline epi_interval corners(epi_opcode op, epi_interval a, epi_interval b) {
    return hull(between(epi_op_apply(op, a.low, b.low, 0), epi_op_apply(op, a.low, b.high, 0)),
                between(epi_op_apply(op, a.high, b.low, 0), epi_op_apply(op, a.high, b.high, 0)));
}

static double lesser(double a, double b) { return a < b ? a : b; }
static double greater(double a, double b) { return a > b ? a : b; }

static epi_interval multiply_unbounded(epi_interval a, epi_interval b) {
    const epi_interval product = corners(EPI_OP_MULTIPLY, a, b);
    /* Zero times infinity is no corner, but zero times anything less is still zero. */
    return has_zero(a) || has_zero(b) ? hull(product, point(0)) : product;
}

static inline epi_interval multiply(epi_interval a, epi_interval b) {
    const double p = a.low * b.low, q = a.low * b.high, r = a.high * b.low, s = a.high * b.high;
    if (isnan((p + q) + (r + s))) return multiply_unbounded(a, b);
    return (epi_interval){lesser(lesser(p, q), lesser(r, s)),
                          greater(greater(p, q), greater(r, s))};
}

static epi_interval divide(epi_interval a, epi_interval b) {
    return has_zero(b) ? everything : corners(EPI_OP_DIVIDE, a, b);
}

static epi_interval reciprocal(epi_interval a) { return divide(point(1), a); }

static epi_interval monotonic(epi_opcode op, epi_interval a) {
    return between(epi_op_value(op, a.low, 0, 0), epi_op_value(op, a.high, 0, 0));
}

/* Whether the interval holds phase + k period for some whole k. */
static bool meets(epi_interval a, double phase, double period) {
    return !(ceil((a.low - phase) / period) > (a.high - phase) / period) || isinf(a.high - a.low);
}

static epi_interval sinusoid(epi_opcode op, epi_interval a) {
    const double peak = op == EPI_OP_SIN ? M_PI / 2 : 0;
    epi_interval result = monotonic(op, a);
    if (meets(a, peak, 2 * M_PI)) result.high = 1;
    if (meets(a, peak + M_PI, 2 * M_PI)) result.low = -1;
    return result;
}

static epi_interval power(epi_interval a, epi_interval b) {
    if (is_point(b) && b.low == floor(b.low)) {
        const bool is_even = isfinite(b.low) && b.low / 2 == floor(b.low / 2);
        if (is_even) a = magnitude(a);
        if (!is_even && b.low < 0 && has_zero(a)) return everything;
        return between(epi_op_pow(a.low, b.low), epi_op_pow(a.high, b.low));
    }
    if (a.low < 0 && ceil(b.low) <= b.high) return everything;
    if (isinf(b.high - b.low)) return everything;
    return a.high < 0 ? nothing : corners(EPI_OP_POW, magnitude(clip(a, 0, INFINITY)), b);
}

/* How often b goes into a, if that is the same throughout; otherwise NaN. */
static double quotient(epi_interval a, epi_interval b) {
    const epi_interval q = divide(a, b);
    return trunc(q.low) == trunc(q.high) ? trunc(q.low) : NAN;
}

static epi_interval modulo(epi_interval a, epi_interval b) {
    if (isfinite(quotient(a, b))) return corners(EPI_OP_FMOD, a, b);
    const double limit = magnitude(b).high;
    return (epi_interval){a.low < 0 ? -limit : 0, a.high > 0 ? limit : 0};
}

static bool meets_cut(epi_interval y, epi_interval x) { return has_zero(y) && x.low <= 0; }

static epi_interval truth(bool always, bool sometimes) { return (epi_interval){always, sometimes}; }

static inline epi_interval choose(epi_interval a, epi_interval b, epi_interval c) {
    return a.low != 0 ? b : a.high == 0 ? c : hull(b, c);
}

epi_interval epi_interval_apply(epi_opcode op, epi_interval a, epi_interval b, epi_interval c) {
    if ((op < EPI_OP_LESS && isnan(a.low)) ||
        (op >= EPI_OP_ADD && op < EPI_OP_LESS && isnan(b.low)))
        return nothing;
    switch (op) {
    case EPI_OP_ABS: return magnitude(a);
    case EPI_OP_SQRT:
    case EPI_OP_LOG2:
    case EPI_OP_LOG10:
    case EPI_OP_LOG: return monotonic(op, clip(a, 0, INFINITY));
    case EPI_OP_LOG1P: return monotonic(op, clip(a, -1, INFINITY));
    case EPI_OP_COSH: return monotonic(op, magnitude(a));
    case EPI_OP_ACOSH: return monotonic(op, clip(a, 1, INFINITY));
    case EPI_OP_ATANH:
    case EPI_OP_ASIN:
    case EPI_OP_ACOS: return monotonic(op, clip(a, -1, 1));
    case EPI_OP_SIN:
    case EPI_OP_COS: return sinusoid(op, a);
    case EPI_OP_TAN: return meets(a, M_PI / 2, M_PI) ? everything : monotonic(op, a);
    case EPI_OP_ADD: return add(a, b);
    case EPI_OP_SUBTRACT: return add(a, negate(b));
    case EPI_OP_MULTIPLY: return multiply(a, b);
    case EPI_OP_DIVIDE: return divide(a, b);
    case EPI_OP_FMOD: return modulo(a, b);
    case EPI_OP_POW: return power(a, b);
    case EPI_OP_ATAN2: return meets_cut(a, b) ? (epi_interval){-M_PI, M_PI} : corners(op, a, b);
    case EPI_OP_HYPOT: return corners(op, magnitude(a), magnitude(b));
    case EPI_OP_MIN:
    case EPI_OP_MAX:
    case EPI_OP_AND:
    case EPI_OP_OR: return corners(op, a, b);
    case EPI_OP_LESS: return truth(a.high < b.low, a.low < b.high);
    case EPI_OP_LESS_EQUAL: return truth(a.high <= b.low, a.low <= b.high);
    case EPI_OP_EQUAL:
        return truth(a.low == b.high && a.high == b.low, a.low <= b.high && b.low <= a.high);
    case EPI_OP_SELECT: return choose(a, b, c);
    default: return monotonic(op, a);
    }
}

static epi_interval unary_slope(epi_opcode op, epi_interval a, epi_interval f) {
    switch (op) {
    case EPI_OP_ABS: return (epi_interval){a.low >= 0 ? 1 : -1, a.high > 0 || a.low >= 0 ? 1 : -1};
    case EPI_OP_SQRT: return divide(point(0.5), f);
    case EPI_OP_CBRT: return divide(point(1.0 / 3), square(f));
    case EPI_OP_EXP: return f;
    case EPI_OP_EXPM1: return add(f, point(1));
    case EPI_OP_LOG: return reciprocal(a);
    case EPI_OP_LOG1P: return reciprocal(add(a, point(1)));
    case EPI_OP_LOG2: return divide(point(M_LOG2E), a);
    case EPI_OP_LOG10: return divide(point(M_LOG10E), a);
    case EPI_OP_SIN: return sinusoid(EPI_OP_COS, a);
    case EPI_OP_COS: return negate(sinusoid(EPI_OP_SIN, a));
    case EPI_OP_TAN: return add(square(f), point(1));
    case EPI_OP_ASIN:
    case EPI_OP_ACOS:
        return divide(point(op == EPI_OP_ASIN ? 1 : -1),
                      monotonic(EPI_OP_SQRT, clip(add(point(1), negate(square(a))), 0, 1)));
    case EPI_OP_ATAN: return reciprocal(add(square(a), point(1)));
    case EPI_OP_SINH: return monotonic(EPI_OP_COSH, magnitude(a));
    case EPI_OP_COSH: return monotonic(EPI_OP_SINH, a);
    case EPI_OP_ASINH: return reciprocal(monotonic(EPI_OP_COSH, magnitude(f)));
    case EPI_OP_ACOSH: return reciprocal(monotonic(EPI_OP_SINH, f));
    case EPI_OP_ATANH: return square(monotonic(EPI_OP_COSH, magnitude(f)));
    case EPI_OP_TANH: return add(point(1), negate(square(f)));
    default: return everything;
    }
}

/* The derivative with respect to the first operand, or to the second. */
static epi_interval binary_slope(epi_opcode op, epi_interval a, epi_interval b, epi_interval f,
                                 bool first) {
    const epi_interval own = first ? a : b, other = first ? b : a;
    switch (op) {
    case EPI_OP_DIVIDE: return divide(first ? point(1) : negate(f), b);
    case EPI_OP_FMOD: return first ? point(1) : point(-quotient(a, b));
    case EPI_OP_POW:
        if (first) return multiply(b, power(a, add(b, point(-1))));
        if (is_point(b)) return point(0);
        return a.low > 0 ? multiply(f, monotonic(EPI_OP_LOG, a)) : everything;
    case EPI_OP_ATAN2:
        return meets_cut(a, b) ? everything
                               : divide(first ? b : negate(a), add(square(a), square(b)));
    case EPI_OP_HYPOT: return clip(divide(own, f), -1, 1);
    case EPI_OP_MIN: return truth(own.high < other.low, own.low <= other.high);
    case EPI_OP_MAX: return truth(own.low > other.high, own.high >= other.low);
    default: return everything;
    }
}

void epi_interval_slopes(epi_opcode op, epi_interval a, epi_interval b, epi_interval f,
                         epi_interval slopes[2]) {
    slopes[0] = op < EPI_OP_ADD ? unary_slope(op, a, f) : binary_slope(op, a, b, f, true);
    slopes[1] = op < EPI_OP_ADD ? point(0) : binary_slope(op, a, b, f, false);
}

void epi_program_ranges(const epi_program *program, epi_interval *r) {
    const epi_instruction *i = program->code;
    for (int k = 0; k < program->batch_count; k++) {
        const epi_opcode op = program->batches[k].op;
        const epi_instruction *end = program->code + program->batches[k].end;
        switch (op) {
        case EPI_OP_ADD:
            for (; i < end; i++) r[i->to] = add(r[i->a], r[i->b]);
            break;
        case EPI_OP_SUBTRACT:
            for (; i < end; i++) r[i->to] = add(r[i->a], negate(r[i->b]));
            break;
        case EPI_OP_SELECT:
            for (; i < end; i++) r[i->to] = choose(r[i->a], r[i->b], r[i->c]);
            break;
        case EPI_OP_MULTIPLY:
            for (; i < end; i++)
                r[i->to] = i->a == i->b                            ? square(r[i->a])
                           : isunordered(r[i->a].low, r[i->b].low) ? nothing
                                                                   : multiply(r[i->a], r[i->b]);
            break;
        default:
            for (; i < end; i++) r[i->to] = epi_interval_apply(op, r[i->a], r[i->b], r[i->c]);
        }
    }
}
