/* Built-in functions of scalars. */
#include "kernel/expr/builtin.h"
#include "kernel/expr/definitions.h"
#include "kernel/tape/graph.h"
#include "kernel/value/smooth.h"

epi_value epi_builtin_absolute(epi_ctx *cx, const epi_value *a, int option) {
    return epi_absolute(cx, a[0]);
}

/* The element that `option`, a comparison, prefers to all others. */
static epi_value extreme_element(epi_ctx *cx, const epi_value *a, int option) {
    const int count = epi_length(cx, a[0]);
    if (!count)
        epi_raise(cx, "an empty array has no %s", option == EPI_LESS ? "minimum" : "maximum");
    const epi_value *items = a[0].box->items;
    epi_value best = items[0];
    for (int k = 1; k < count; k++)
        if (epi_holds(cx, option, items[k], best)) best = items[k];
    return best;
}

static epi_value extreme(epi_ctx *cx, const epi_value *a, int option) {
    const epi_value pair = epi_array(cx, a, 2);
    const epi_kind kind = epi_element_kind(pair);
    if (kind != EPI_DOUBLE && kind != EPI_FLOAT) return extreme_element(cx, &pair, option);
    const epi_value x = epi_calculate(cx, option == EPI_LESS ? EPI_OP_MIN : EPI_OP_MAX, NULL, a, 2);
    return kind == EPI_FLOAT ? epi_float(x.real) : x;
}

/* With one argument, the other is 0. */
static epi_value compare(epi_ctx *cx, const epi_value *a, int option) {
    const epi_value b = epi_is_present(a[1]) ? a[1] : epi_int(0);
    return epi_int(epi_holds(cx, EPI_GREATER, a[0], b) - epi_holds(cx, EPI_LESS, a[0], b));
}

static epi_value common_divisor(epi_ctx *cx, const epi_value *a, int option) {
    int64_t m = a[0].integer, n = a[1].integer;
    while (n) {
        const int64_t rest = m % n;
        m = n;
        n = rest;
    }
    return epi_narrowed(EPI_INT, fabs((double)m));
}

static epi_value floored_modulo(epi_ctx *cx, const epi_value *a, int option) {
    const epi_value rest = epi_binary(cx, EPI_MODULO, a[0], a[1]);
    const bool has_wrong_sign = rest.integer && (rest.integer < 0) != (a[1].integer < 0);
    return has_wrong_sign ? epi_binary(cx, EPI_ADD, rest, a[1]) : rest;
}

static epi_value whole_quotient(epi_ctx *cx, const epi_value *a, int option) {
    if (!a[1].integer) epi_raise(cx, "integer division by zero in div(%s, 0)", epi_print(cx, a[0]));
    if (a[1].integer == -1) return epi_unary(cx, EPI_NEGATE, a[0]);
    return epi_whole(a[0].kind, a[0].integer / a[1].integer);
}

epi_value epi_builtin_close(epi_ctx *cx, const epi_value *a, int option) {
    return epi_bool(epi_is_close(cx, option, a[0], a[1],
                                 epi_is_present(a[2]) ? a[2].real : EPI_CLOSE_TOLERANCE));
}

static epi_value next_power_of_two(epi_ctx *cx, const epi_value *a, int option) {
    if (!(a[0].real > 0 && a[0].real <= 0x1p30))
        epi_raise(cx, "nextPowerOfTwo needs an argument above 0 and at most 2^30, not %s",
                  epi_print(cx, a[0]));
    int32_t n = 1;
    while (n < a[0].real) n *= 2;
    return epi_int(n);
}

epi_value epi_builtin_part(epi_ctx *cx, const epi_value *a, int option) {
    const double complex z = epi_complex_number(cx, a[0]);
    return epi_double(option == EPI_REAL_PART        ? creal(z)
                      : option == EPI_IMAGINARY_PART ? cimag(z)
                                                     : carg(z));
}

static epi_value from_polar(epi_ctx *cx, const epi_value *a, int option) {
    return epi_complex(cx, a[0].real * cos(a[1].real), a[0].real * sin(a[1].real));
}

static epi_value complex_power(epi_ctx *cx, const epi_value *a, int option) {
    const double complex z = epi_complex_number(cx, a[0]), w = epi_complex_number(cx, a[1]);
    if (cimag(w) != 0) return epi_complex_token(cx, cpow(z, w));
    const epi_value polar[] = {epi_double(epi_op_pow(epi_absolute(cx, a[0]).real, creal(w))),
                               epi_double(carg(z) * creal(w))};
    return from_polar(cx, polar, 0);
}

static epi_value raise_element(epi_ctx *cx, epi_value z, const void *exponent) {
    return complex_power(cx, (const epi_value[]){z, *(const epi_value *)exponent}, 0);
}

static epi_value array_power(epi_ctx *cx, const epi_value *a, int option) {
    return epi_map_items(cx, a[0], epi_length(cx, a[0]), raise_element, &a[1]);
}

/* SplitMix64, on [0, 1). */
static double uniform(epi_ctx *cx) {
    cx->used_entropy = true;
    uint64_t z = cx->entropy += UINT64_C(0x9e3779b97f4a7c15);
    z = (z ^ z >> 30) * UINT64_C(0xbf58476d1ce4e5b9);
    z = (z ^ z >> 27) * UINT64_C(0x94d049bb133111eb);
    return (double)((z ^ z >> 31) >> 11) * 0x1p-53;
}

/* Uniform if there are no moments, else normal by the Box-Muller transform. */
static epi_value draw(epi_ctx *cx, const epi_value *moments) {
    if (!moments) return epi_double(uniform(cx));
    const double radius = sqrt(-2 * log1p(-uniform(cx)));
    return epi_double(moments[0].real + moments[1].real * radius * cos(2 * M_PI * uniform(cx)));
}

/* `option` is the number of moments, which the dimensions follow. */
static epi_value draws(epi_ctx *cx, const epi_value *a, int option) {
    const epi_value *moments = option ? a : NULL, rows = a[option], columns = a[option + 1];
    if (!epi_is_present(rows)) return draw(cx, moments);
    epi_box *box = epi_is_present(columns)
                       ? epi_matrix_new(cx, rows.integer, columns.integer)
                       : epi_container_new(cx, (size_t)epi_checked_length(cx, rows.integer));
    for (uint32_t k = 0; k < box->count; k++) box->items[k] = draw(cx, moments);
    return epi_is_present(columns) ? epi_matrix_in(cx, box, (int)columns.integer)
                                   : epi_array_in(cx, box);
}

#define ANALYTIC(name, on_real, on_complex)                                                        \
    {name, "d>d", .op = (on_real)}, { NULL, "c>c", .of_complex = (on_complex) }

const epi_builtin epi_maths_functions[] = {
    ANALYTIC("sin", EPI_OP_SIN, csin),
    ANALYTIC("cos", EPI_OP_COS, ccos),
    ANALYTIC("tan", EPI_OP_TAN, ctan),
    ANALYTIC("asin", EPI_OP_ASIN, casin),
    ANALYTIC("acos", EPI_OP_ACOS, cacos),
    ANALYTIC("atan", EPI_OP_ATAN, catan),
    ANALYTIC("exp", EPI_OP_EXP, cexp),
    ANALYTIC("log", EPI_OP_LOG, clog),
    ANALYTIC("sqrt", EPI_OP_SQRT, csqrt),
    ANALYTIC("sinh", EPI_OP_SINH, csinh),
    ANALYTIC("cosh", EPI_OP_COSH, ccosh),
    ANALYTIC("tanh", EPI_OP_TANH, ctanh),
    ANALYTIC("asinh", EPI_OP_ASINH, casinh),
    ANALYTIC("acosh", EPI_OP_ACOSH, cacosh),
    {"expm1", "d>d", .op = EPI_OP_EXPM1},
    {"log1p", "d>d", .op = EPI_OP_LOG1P},
    {"log10", "d>d", .op = EPI_OP_LOG10},
    {"log2", "d>d", .op = EPI_OP_LOG2},
    {"cbrt", "d>d", .op = EPI_OP_CBRT},
    {"floor", "d>d", .op = EPI_OP_FLOOR},
    {"ceil", "d>d", .define = epi_define_ceil},
    {"rint", "d>d", .define = epi_define_rint},
    {"toDegrees", "d>d", .define = epi_define_degrees},
    {"toRadians", "d>d", .define = epi_define_radians},
    {"sinc", "d>d", .define = epi_define_sinc},
    {"toDecibels", "d>d", .define = epi_define_decibels},
    {"atan2", "dd>d", .op = EPI_OP_ATAN2},
    {"hypot", "dd>d", .op = EPI_OP_HYPOT},
    {"remainder", "dd>d", .define = epi_define_remainder},
    {"IEEEremainder", "dd>d", .define = epi_define_remainder},
    {"pow", "dd>d", .op = EPI_OP_POW},
    {NULL, "cc>c", complex_power},
    {NULL, "Cd>C", array_power},
    {"abs", "i>i", epi_builtin_absolute, .op = EPI_OP_ABS},
    {NULL, "l>l", epi_builtin_absolute},
    {NULL, "d>d", .op = EPI_OP_ABS},
    {NULL, "c>d", epi_builtin_absolute},
    {NULL, "x>x", epi_builtin_absolute},
    {"min", "nn>u", extreme, EPI_LESS, .op = EPI_OP_MIN},
    {NULL, "a>e", extreme_element, EPI_LESS},
    {"max", "nn>u", extreme, EPI_GREATER, .op = EPI_OP_MAX},
    {NULL, "a>e", extreme_element, EPI_GREATER},
    {"round", "d>i", .define = epi_define_round},
    {"roundToInt", "d>i", .define = epi_define_round_to_int},
    {"sgn", "d>i", .define = epi_define_sgn},
    {"signum", "l>i", compare, .define = epi_define_sgn},
    {NULL, "d>d", .define = epi_define_signum},
    {"compare", "nn>i", compare, .define = epi_define_compare},
    {"gcd", "ii>i", common_divisor},
    {"floorMod", "ii>i", floored_modulo, .define = epi_define_floor_mod, .divides = true},
    {NULL, "ll>l", floored_modulo},
    {"isNaN", "d>b", .define = epi_define_is_nan},
    {"isInfinite", "d>b", .define = epi_define_is_infinite},
    {"within", "**d>b", epi_builtin_close, .define = epi_define_within},
    {"nextPowerOfTwo", "d>i", next_power_of_two},
    {"real", "c>d", epi_builtin_part, EPI_REAL_PART},
    {"imag", "c>d", epi_builtin_part, EPI_IMAGINARY_PART},
    {"angle", "c>d", epi_builtin_part, EPI_ANGLE},
    {"magnitude", "c>d", epi_builtin_absolute},
    {"conjugate", "c>c", .of_complex = conj},
    {"polarToComplex", "dd>c", from_polar},
    {"random", ">d", draws},
    {NULL, "i>D", draws},
    {NULL, "ii>M", draws},
    {"gaussian", "dd>d", draws, 2},
    {NULL, "ddi>D", draws, 2},
    {NULL, "ddii>M", draws, 2},
    ANALYTIC("atanh", EPI_OP_ATANH, catanh),
    {"close", "**>b", epi_builtin_close, .define = epi_define_close},
    {"div", "ii>i", whole_quotient, .define = epi_define_div, .divides = true},
    {NULL, "ll>l", whole_quotient},
    {NULL, "dd>d", .define = epi_define_div},
    {0},
};
