/* The operators on scalars and strings, and the way in to all others. */
#include "kernel/tape/graph.h"
#include "kernel/value/fix.h"
#include "kernel/value/layout.h"
#include "kernel/value/smooth.h"

#include <stdlib.h>

/* A boxed power takes memory for each of its products. */
enum { LARGEST_BOXED_EXPONENT = 1 << 16 };

const char *epi_operator_symbol(epi_operator op) {
    static const char *const symbols[] = {
        "+",  "-",  "*", "/",  "%", "^",  "&",  "|",  "#", "<<", ">>", ">>>",
        "==", "!=", "<", "<=", ">", ">=", "&&", "||", "-", "!",  "~"};
    return symbols[op];
}

static const char *advice(const char *operation, epi_kind a, epi_kind b) {
    if (epi_same(operation, "^") && b == EPI_DOUBLE)
        return a == EPI_MATRIX ? "; the exponent of a matrix must be whole"
                               : "; the exponent must be an int, or else use pow(x, y)";
    if (a == EPI_LONG && b == EPI_DOUBLE) return "; a long does not convert to a double";
    if (a == EPI_BOOL && epi_kind_fits(b, EPI_DOUBLE))
        return "; to make a number of a boolean b, write (b ? 1 : 0)";
    return NULL;
}

void epi_raise_operands(epi_ctx *cx, const char *operation, epi_value a, epi_value b) {
    const char *hint = advice(operation, epi_kind_of(a), epi_kind_of(b));
    if (!hint && !epi_same(operation, "^"))
        hint = advice(operation, epi_kind_of(b), epi_kind_of(a));
    epi_raise(cx, "cannot apply '%s' to %s and %s%s", operation, epi_describe(cx, a),
              epi_describe(cx, b), hint ? hint : "");
}

/* The helpers below give no token for an operator that their type lacks. */

static epi_value boolean_operation(epi_operator op, bool a, bool b) {
    switch (op) {
    case EPI_ADD:
    case EPI_BIT_OR: return epi_bool(a || b);
    case EPI_MULTIPLY:
    case EPI_BIT_AND: return epi_bool(a && b);
    case EPI_BIT_XOR: return epi_bool(a != b);
    case EPI_DIVIDE: return b ? epi_bool(a) : epi_absent();
    default: return epi_absent();
    }
}

static double real_operation(epi_operator op, double a, double b) {
    switch (op) {
    case EPI_ADD: return a + b;
    case EPI_SUBTRACT: return a - b;
    case EPI_MULTIPLY: return a * b;
    case EPI_DIVIDE: return a / b;
    default: return fmod(a, b);
    }
}

static epi_value whole_operation(epi_ctx *cx, epi_dialect dialect, epi_kind kind, epi_operator op,
                                 int64_t a, int64_t b) {
    const bool is_ordinary = dialect == EPI_DIALECT_PLAIN;
    bool overflows = false;
    int64_t result = 0;
    switch (op) {
    case EPI_ADD: overflows = __builtin_add_overflow(a, b, &result); break;
    case EPI_SUBTRACT: overflows = __builtin_sub_overflow(a, b, &result); break;
    case EPI_MULTIPLY: overflows = __builtin_mul_overflow(a, b, &result); break;
    case EPI_BIT_AND: result = a & b; break;
    case EPI_BIT_OR: result = a | b; break;
    case EPI_BIT_XOR: result = a ^ b; break;
    default:
        if (op == EPI_DIVIDE && is_ordinary) return epi_double((double)a / (double)b);
        if (!b)
            epi_raise(cx, "integer division by zero in %lld %s 0", (long long)a,
                      epi_operator_symbol(op));
        if (b != -1)
            result = op == EPI_DIVIDE ? a / b : a % b;
        else if (op == EPI_DIVIDE)
            result = (int64_t)(0 - (uint64_t)a);
    }
    const epi_value wrapped = epi_whole(kind, result);
    if (!is_ordinary || (!overflows && wrapped.integer == result)) return wrapped;
    return epi_double(real_operation(op, (double)a, (double)b));
}

/* Textbook formulas: C's own operators scale, and rescue infinities. */
static epi_value complex_operation(epi_ctx *cx, epi_operator op, epi_value left, epi_value right) {
    double a, b, c, d;
    epi_complex_parts(cx, left, &a, &b);
    epi_complex_parts(cx, right, &c, &d);
    const double norm = c * c + d * d;
    switch (op) {
    case EPI_ADD: return epi_complex(cx, a + c, b + d);
    case EPI_SUBTRACT: return epi_complex(cx, a - c, b - d);
    case EPI_MULTIPLY: return epi_complex(cx, a * c - b * d, a * d + b * c);
    case EPI_DIVIDE: return epi_complex(cx, (a * c + b * d) / norm, (b * c - a * d) / norm);
    default: return epi_absent();
    }
}

static epi_value double_operation(epi_ctx *cx, epi_dialect dialect, epi_operator op, epi_value a,
                                  epi_value b) {
    const double x = epi_real(cx, a), y = epi_real(cx, b);
    if (op == EPI_MODULO && dialect == EPI_DIALECT_PLAIN)
        return epi_calculate(cx, EPI_OP_FMOD, NULL, (const epi_value[]){a, b}, 2);
    if (op == EPI_MODULO || (a.kind != EPI_SMOOTH && b.kind != EPI_SMOOTH))
        return epi_double(real_operation(op, x, y));
    epi_smooth result;
    if (a.kind != EPI_SMOOTH)
        epi_plain_with_smooth(dialect, op, x, epi_smooth_of(b), &result);
    else if (b.kind != EPI_SMOOTH)
        epi_smooth_with_plain(dialect, op, epi_smooth_of(a), y, &result);
    else
        epi_smooth_with_smooth(dialect, op, epi_smooth_of(a), epi_smooth_of(b), &result);
    return epi_smooth_token(cx, &result);
}

static epi_value concatenate(epi_ctx *cx, epi_value a, epi_value b) {
    const char *left = epi_chars(cx, a), *right = epi_chars(cx, b);
    epi_box *box = epi_box_new(cx, 0, strlen(left) + strlen(right) + 1);
    stpcpy(stpcpy(epi_box_bytes(box), left), right);
    return (epi_value){.kind = EPI_STRING, .box = box};
}

/* Arithmetic and the bitwise operators. */
static epi_value operation(epi_ctx *cx, epi_dialect dialect, epi_operator op, epi_value a,
                           epi_value b) {
    const bool is_arithmetic = op <= EPI_MODULO;
    const epi_kind x = epi_kind_of(a), y = epi_kind_of(b);
    epi_kind common = epi_common_kind(x, y);
    if (!common && epi_kind_fits(x, EPI_DOUBLE) && epi_kind_fits(y, EPI_DOUBLE))
        common = EPI_DOUBLE;
    if (common == EPI_STRING && (a.kind == EPI_STRING || b.kind == EPI_STRING))
        return op == EPI_ADD ? concatenate(cx, a, b) : epi_absent();
    if (a.kind >= EPI_ARRAY || b.kind >= EPI_ARRAY)
        return is_arithmetic ? epi_structured_arithmetic(cx, dialect, op, a, b) : epi_absent();
    if (a.kind == EPI_NIL || b.kind == EPI_NIL) return epi_nil_of(common);
    if (common == EPI_BOOL) return boolean_operation(op, a.integer, b.integer);
    if (epi_is_whole(common)) return whole_operation(cx, dialect, common, op, a.integer, b.integer);
    switch (is_arithmetic ? common : EPI_ABSENT) {
    case EPI_DOUBLE: return double_operation(cx, dialect, op, a, b);
    case EPI_FLOAT: return epi_float(real_operation(op, epi_real(cx, a), epi_real(cx, b)));
    case EPI_COMPLEX: return complex_operation(cx, op, a, b);
    case EPI_FIX: return op == EPI_MODULO ? epi_absent() : epi_fix_arithmetic(cx, op, a, b);
    default: return epi_absent();
    }
}

static bool is_count(epi_value v) { return epi_is_whole(v.kind) && v.kind != EPI_LONG; }

/* Multiplies, or divides and rounds down, by a power of two. */
static epi_value ordinary_shift(epi_ctx *cx, epi_operator op, epi_value a, int64_t count) {
    if (count < 0) epi_raise(cx, "cannot shift by %lld places", (long long)count);
    const int n = count < 63 ? (int)count : 63;
    if (op == EPI_SHIFT_RIGHT) return epi_whole(a.kind, a.integer >> n);
    const epi_value shifted = epi_whole(a.kind, (int64_t)((uint64_t)a.integer << n));
    if (n == count && shifted.integer >> n == a.integer) return shifted;
    return epi_double(ldexp((double)a.integer, (int)count));
}

static epi_value shift(epi_ctx *cx, epi_dialect dialect, epi_operator op, epi_value a,
                       epi_value count) {
    if (a.kind == EPI_NIL) return a;
    if (!epi_is_whole(a.kind) || !is_count(count)) return epi_absent();
    if (dialect == EPI_DIALECT_PLAIN && op != EPI_SHIFT_RIGHT_LOGICAL)
        return ordinary_shift(cx, op, a, count.integer);
    const int n = (int)(count.integer & (a.kind == EPI_LONG ? 63 : 31));
    uint64_t bits = (uint64_t)a.integer;
    if (op == EPI_SHIFT_LEFT) return epi_whole(a.kind, (int64_t)(bits << n));
    /* Ptolemy II holds an unsigned byte in a signed one, so both its right shifts keep the top bit.
     */
    if (a.kind == EPI_BYTE) return epi_whole(a.kind, ((a.integer ^ 0x80) - 0x80) >> n);
    if (op == EPI_SHIFT_RIGHT) return epi_whole(a.kind, a.integer >> n);
    if (a.kind != EPI_LONG) bits &= a.kind == EPI_INT ? UINT32_MAX : UINT16_MAX;
    return epi_whole(a.kind, (int64_t)(bits >> n));
}

/* Once a factor leaves the magnitude as it was, so will all the rest. */
static double real_product(double x, int64_t n) {
    const double factor = fabs(x);
    double size = factor;
    for (int64_t k = 1; k < n && islessgreater(size * factor, size); k++) size *= factor;
    return n % 2 ? copysign(size, x) : size;
}

/* x·x·…·x from the left, which for a real number is not what pow or squaring would round to. */
static epi_value repeated_product(epi_ctx *cx, epi_dialect dialect, epi_value x, int64_t n) {
    if (epi_is_whole(x.kind)) {
        uint64_t result = 1;
        for (uint64_t square = (uint64_t)x.integer; n; n >>= 1, square *= square)
            if (n & 1) result *= square;
        return epi_whole(x.kind, (int64_t)result);
    }
    if (x.kind == EPI_DOUBLE) return epi_double(real_product(x.real, n));
    if (n > LARGEST_BOXED_EXPONENT)
        epi_raise(cx, "cannot raise %s to the power %lld: the limit is %d", epi_describe(cx, x),
                  (long long)n, LARGEST_BOXED_EXPONENT);
    epi_value result = x;
    while (--n) result = epi_binary_in(cx, dialect, EPI_MULTIPLY, result, x);
    return result;
}

static epi_value whole_power(epi_ctx *cx, epi_dialect dialect, epi_value x, epi_value n) {
    if (!is_count(n)) return epi_absent();
    if (!n.integer) return epi_one(cx, x);
    const epi_value product = repeated_product(cx, dialect, x, llabs(n.integer));
    return n.integer > 0 ? product
                         : epi_binary_in(cx, dialect, EPI_DIVIDE, epi_one(cx, x), product);
}

static bool is_real(epi_value v) {
    return epi_is_whole(v.kind) || v.kind == EPI_FLOAT || epi_kind_of(v) == EPI_DOUBLE;
}

/* As on the tape. */
static double by_squaring(double x, int64_t n) {
    double product = 1;
    for (; n; n >>= 1, x *= x)
        if (n & 1) product *= x;
    return product;
}

static epi_value real_power(epi_ctx *cx, epi_value x, epi_value n) {
    epi_value pair[] = {x, n};
    for (int k = 0; k < 2; k++)
        if (pair[k].kind == EPI_LONG) pair[k] = epi_double((double)pair[k].integer);
    const bool is_squared = n.kind == EPI_INT && x.kind != EPI_SMOOTH &&
                            n.integer >= EPI_LEAST_SQUARED && n.integer <= EPI_MOST_SQUARED;
    const epi_value y = is_squared ? epi_double(by_squaring(epi_real(cx, pair[0]), n.integer))
                                   : epi_calculate(cx, EPI_OP_POW, NULL, pair, 2);
    if (x.kind == EPI_FLOAT && epi_is_whole(n.kind)) return epi_float(y.real);
    const bool stays_whole = epi_is_whole(x.kind) && epi_is_whole(n.kind) && n.integer >= 0 &&
                             epi_kind_holds(x.kind, y.real);
    return stays_whole ? repeated_product(cx, EPI_DIALECT_PLAIN, x, n.integer) : y;
}

static epi_value ordinary_power(epi_ctx *cx, epi_value x, epi_value n) {
    if (x.kind == EPI_ARRAY || n.kind == EPI_ARRAY)
        return epi_structured_arithmetic(cx, EPI_DIALECT_PLAIN, EPI_POWER, x, n);
    if (x.kind == EPI_NIL || n.kind == EPI_NIL) return epi_nil();
    if (is_real(x) && is_real(n)) return real_power(cx, x, n);
    if (n.kind == EPI_DOUBLE) n = epi_narrowed(EPI_INT, n.real);
    if (is_count(n) || !epi_kind_fits(x.kind, EPI_COMPLEX) || !epi_kind_fits(n.kind, EPI_COMPLEX))
        return whole_power(cx, EPI_DIALECT_PLAIN, x, n);
    return epi_complex_token(cx, cpow(epi_complex_number(cx, x), epi_complex_number(cx, n)));
}

/* An operation on bits takes whole doubles too, and then gives one. */
static epi_value on_bits_of_doubles(epi_ctx *cx, epi_operator op, epi_value a, epi_value b) {
    const bool is_shift = op >= EPI_SHIFT_LEFT, gives_double = a.kind == EPI_DOUBLE || !is_shift;
    if (a.kind == EPI_DOUBLE) a = epi_long(epi_long_integer(cx, a));
    if (b.kind == EPI_DOUBLE)
        b = is_shift ? epi_int(epi_integer(cx, b)) : epi_long(epi_long_integer(cx, b));
    const epi_value result = epi_binary(cx, op, a, b);
    return gives_double && result.kind == EPI_LONG ? epi_double((double)result.integer) : result;
}

epi_value epi_binary_in(epi_ctx *cx, epi_dialect dialect, epi_operator op, epi_value a,
                        epi_value b) {
    if (op <= EPI_MODULO && a.kind == EPI_DOUBLE && b.kind == EPI_DOUBLE)
        return epi_double(real_operation(op, a.real, b.real));
    if (op <= EPI_MODULO && a.kind == EPI_INT && b.kind == EPI_INT)
        return whole_operation(cx, dialect, EPI_INT, op, a.integer, b.integer);
    if (op == EPI_LOGICAL_AND) return epi_bool(epi_truth(cx, a) && epi_truth(cx, b));
    if (op == EPI_LOGICAL_OR) return epi_bool(epi_truth(cx, a) || epi_truth(cx, b));
    const bool is_ordinary = dialect == EPI_DIALECT_PLAIN;
    if (is_ordinary && op > EPI_POWER && op < EPI_EQUAL &&
        (a.kind == EPI_DOUBLE || b.kind == EPI_DOUBLE))
        return on_bits_of_doubles(cx, op, a, b);
    if (is_ordinary) epi_mix_long(&a, &b);
    if (op >= EPI_EQUAL) return epi_bool(epi_compare(cx, dialect, op, a, b));
    const epi_value result = op >= EPI_SHIFT_LEFT ? shift(cx, dialect, op, a, b)
                             : op != EPI_POWER    ? operation(cx, dialect, op, a, b)
                             : is_ordinary        ? ordinary_power(cx, a, b)
                                                  : whole_power(cx, dialect, a, b);
    if (!epi_is_present(result)) epi_raise_operands(cx, epi_operator_symbol(op), a, b);
    return result;
}

epi_value epi_unary_in(epi_ctx *cx, epi_dialect dialect, epi_operator op, epi_value a) {
    if (op == EPI_BIT_NOT && a.kind == EPI_DOUBLE && dialect == EPI_DIALECT_PLAIN)
        return on_bits_of_doubles(cx, EPI_BIT_XOR, a, epi_int(-1));
    if (op == EPI_NEGATE) {
        if (a.kind != EPI_BOOL && a.kind != EPI_STRING)
            return epi_binary_in(cx, dialect, EPI_SUBTRACT, epi_zero(cx, a), a);
    } else if (a.kind == EPI_BOOL) {
        return epi_bool(!a.integer);
    } else if (a.kind == EPI_NIL) {
        return a;
    } else if (op == EPI_BIT_NOT && epi_is_whole(a.kind)) {
        return epi_whole(a.kind, ~a.integer);
    }
    epi_raise(cx, "cannot apply '%s' to %s", epi_operator_symbol(op), epi_describe(cx, a));
}

/* `digit` points to 0 or 1. */
static epi_value neutral(epi_ctx *cx, epi_value v, const void *digit) {
    const int n = *(const int *)digit;
    if (v.kind == EPI_BOOL) return epi_bool(n);
    if (epi_is_whole(v.kind)) return epi_whole(v.kind, n);
    if (v.kind == EPI_STRING && !n) return epi_string(cx, "");
    if (v.kind == EPI_MATRIX && n) return epi_identity(cx, v.box->items[0], epi_rows(v));
    switch (v.kind) {
    case EPI_NIL: return v;
    case EPI_FLOAT: return epi_float(n);
    case EPI_DOUBLE:
    case EPI_SMOOTH: return epi_double(n);
    case EPI_COMPLEX: return epi_complex(cx, n, 0);
    case EPI_FIX: {
        const epi_fix_format f = epi_fix_format_of(v);
        const bool holds_one = f.integer_bits >= 2 && f.bits >= f.integer_bits;
        return n && !holds_one ? epi_fix(cx, 1, 2, 2) : epi_fix(cx, n, f.bits, f.integer_bits);
    }
    case EPI_ARRAY:
    case EPI_MATRIX:
    case EPI_RECORD:
    case EPI_UNION: return epi_map_items(cx, v, epi_length(cx, v), neutral, digit);
    default: epi_raise(cx, "the type of %s has no %s", epi_describe(cx, v), n ? "one" : "zero");
    }
}

epi_value epi_zero(epi_ctx *cx, epi_value v) { return neutral(cx, v, &(int){0}); }
epi_value epi_one(epi_ctx *cx, epi_value v) { return neutral(cx, v, &(int){1}); }

epi_value epi_absolute(epi_ctx *cx, epi_value v) {
    if (epi_is_whole(v.kind) || v.kind == EPI_FIX)
        return epi_holds(cx, EPI_LESS, v, epi_zero(cx, v)) ? epi_unary(cx, EPI_NEGATE, v) : v;
    if (v.kind == EPI_NIL || v.kind == EPI_BOOL) return v;
    if (v.kind == EPI_FLOAT) return epi_float(fabs(v.real));
    if (v.kind != EPI_COMPLEX) return epi_double(fabs(epi_real(cx, v)));
    double real, imaginary;
    epi_complex_parts(cx, v, &real, &imaginary);
    return epi_double(sqrt(real * real + imaginary * imaginary));
}
