/* Built-in functions of scalars. Where Ptolemy II has a formula of its own, it is kept: the C
 * library's answer is better, but not the same. */
#include "kernel/expr/builtin.h"

static double power(double x, double y) {
    return isnan(y) || (fabs(x) == 1 && isinf(y)) ? NAN : pow(x, y);
}
static double log_ten(double x) { return log(x) * (1 / M_LN10); }
static double log_two(double x) { return log(x) * (1 / M_LN2); }
static double hyperbolic_sine(double x) { return (exp(x) - exp(-x)) / 2; }
static double hyperbolic_cosine(double x) { return (exp(x) + exp(-x)) / 2; }
/* Ptolemy II's overflows to NaN, long after it has reached 1. */
static double hyperbolic_tangent(double x) {
    return fabs(x) > 20 ? copysign(1, x) : hyperbolic_sine(x) / hyperbolic_cosine(x);
}
static double area_sine(double x) { return x < 0 ? -area_sine(-x) : log(x + sqrt(x * x + 1)); }
static double sign_of(double x) { return x > 0 ? 1 : x < 0 ? -1 : x; }
static double degrees(double x) { return x * (180 / M_PI); }
static double radians(double x) { return x * (M_PI / 180); }
static double sinc(double x) { return x == 0 ? 1 : sin(x) / x; }
static double decibels(double x) { return 20 * log(x) * (1 / M_LN10); }
static double least(double x, double y) {
    return x < y || isnan(x) || (x == y && signbit(x)) ? x : y;
}
static double greatest(double x, double y) { return -least(-x, -y); }

static epi_value area_cosine(epi_ctx *cx, const epi_value *a, int option) {
    const double x = a[0].real;
    if (x < 1) epi_raise(cx, "acosh needs an argument of at least 1, not %s", epi_print(cx, a[0]));
    return epi_double(log(x + sqrt(x * x - 1)));
}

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
    const double x =
        (option == EPI_LESS ? least : greatest)(epi_real(cx, a[0]), epi_real(cx, a[1]));
    return (epi_value){.kind = kind, .real = x};
}

/* Halves go up, the ends saturate, and NaN gives 0. `option` is the kind. */
static epi_value nearest_whole(epi_ctx *cx, const epi_value *a, int option) {
    const int64_t most = option == EPI_INT ? INT32_MAX : INT64_MAX;
    const double below = floor(a[0].real), x = below + (a[0].real - below >= 0.5);
    if (isnan(x)) return epi_whole(option, 0);
    return epi_whole(option, x >= (double)most ? most : x < -(double)most ? -most - 1 : (int64_t)x);
}

static epi_value sign_bit(epi_ctx *cx, const epi_value *a, int option) {
    return epi_int(a[0].real < 0 ? -1 : 1);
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
    return epi_whole(EPI_INT, m < 0 ? -m : m);
}

static epi_value floored_modulo(epi_ctx *cx, const epi_value *a, int option) {
    const epi_value rest = epi_binary(cx, EPI_MODULO, a[0], a[1]);
    const bool has_wrong_sign = rest.integer && (rest.integer < 0) != (a[1].integer < 0);
    return has_wrong_sign ? epi_binary(cx, EPI_ADD, rest, a[1]) : rest;
}

static epi_value is_of_class(epi_ctx *cx, const epi_value *a, int option) {
    return epi_bool(fpclassify(a[0].real) == option);
}

epi_value epi_builtin_close(epi_ctx *cx, const epi_value *a, int option) {
    static const double DEFAULT_TOLERANCE = 1e-9;
    return epi_bool(
        epi_is_close(cx, a[0], a[1], epi_is_present(a[2]) ? a[2].real : DEFAULT_TOLERANCE));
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
    const epi_value polar[] = {epi_double(power(epi_absolute(cx, a[0]).real, creal(w))),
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

#define REAL(name, function)                                                                       \
    { name, "d>d", .of_real = (function) }
#define ANALYTIC(name, on_real, on_complex)                                                        \
    REAL(name, on_real), { NULL, "c>c", .of_complex = (on_complex) }

const epi_builtin epi_maths_functions[] = {
    ANALYTIC("sin", sin, csin),
    ANALYTIC("cos", cos, ccos),
    ANALYTIC("tan", tan, ctan),
    ANALYTIC("asin", asin, casin),
    ANALYTIC("acos", acos, cacos),
    ANALYTIC("atan", atan, catan),
    ANALYTIC("exp", exp, cexp),
    ANALYTIC("log", log, clog),
    ANALYTIC("sqrt", sqrt, csqrt),
    ANALYTIC("sinh", hyperbolic_sine, csinh),
    ANALYTIC("cosh", hyperbolic_cosine, ccosh),
    ANALYTIC("tanh", hyperbolic_tangent, ctanh),
    ANALYTIC("asinh", area_sine, casinh),
    {"acosh", "d>d", area_cosine},
    {NULL, "c>c", .of_complex = cacosh},
    REAL("expm1", expm1),
    REAL("log1p", log1p),
    REAL("log10", log_ten),
    REAL("log2", log_two),
    REAL("cbrt", cbrt),
    REAL("floor", floor),
    REAL("ceil", ceil),
    REAL("rint", rint),
    REAL("toDegrees", degrees),
    REAL("toRadians", radians),
    REAL("sinc", sinc),
    REAL("toDecibels", decibels),
    {"atan2", "dd>d", .of_reals = atan2},
    {"hypot", "dd>d", .of_reals = hypot},
    {"remainder", "dd>d", .of_reals = remainder},
    {"IEEEremainder", "dd>d", .of_reals = remainder},
    {"pow", "dd>d", .of_reals = power},
    {NULL, "cc>c", complex_power},
    {NULL, "Cd>C", array_power},
    {"abs", "i>i", epi_builtin_absolute},
    {NULL, "l>l", epi_builtin_absolute},
    {NULL, "d>d", .of_real = fabs},
    {NULL, "c>d", epi_builtin_absolute},
    {NULL, "x>x", epi_builtin_absolute},
    {"min", "nn>u", extreme, EPI_LESS, .of_reals = least},
    {NULL, "a>e", extreme_element, EPI_LESS},
    {"max", "nn>u", extreme, EPI_GREATER, .of_reals = greatest},
    {NULL, "a>e", extreme_element, EPI_GREATER},
    {"round", "d>l", nearest_whole, EPI_LONG},
    {"roundToInt", "d>i", nearest_whole, EPI_INT},
    {"sgn", "d>i", sign_bit},
    {"signum", "l>i", compare},
    {NULL, "d>d", .of_real = sign_of},
    {"compare", "nn>i", compare},
    {"gcd", "ii>i", common_divisor},
    {"floorMod", "ii>i", floored_modulo},
    {NULL, "ll>l", floored_modulo},
    {"isNaN", "d>b", is_of_class, FP_NAN},
    {"isInfinite", "d>b", is_of_class, FP_INFINITE},
    {"within", "**d>b", epi_builtin_close},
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
    {0},
};
