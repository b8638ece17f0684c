/* The functions and methods that Ptolemy II computes in its own way. Its formulas cancel or
 * overflow where the C library's do not, but its users' saved results come from them. */
#include "kernel/expr/builtin.h"
#include "kernel/expr/definitions.h"
#include "kernel/value/smooth.h"

static epi_term hyperbolic(epi_calculator *c, epi_opcode op, epi_term x) {
    const epi_term rising = epi_calc_of(c, EPI_OP_EXP, x);
    return epi_calc(c, op, rising, epi_calc_of(c, EPI_OP_EXP, epi_calc_times(c, x, -1)));
}

static epi_term sine(epi_calculator *c, const epi_term *x) {
    return epi_calc_times(c, hyperbolic(c, EPI_OP_SUBTRACT, *x), 0.5);
}

static epi_term cosine(epi_calculator *c, const epi_term *x) {
    return epi_calc_times(c, hyperbolic(c, EPI_OP_ADD, *x), 0.5);
}

/* Ptolemy II's overflows to NaN, long after it has reached 1. */
static epi_term tangent(epi_calculator *c, const epi_term *x) {
    const epi_term held = epi_calc_with(c, EPI_OP_MAX, epi_calc_with(c, EPI_OP_MIN, *x, 20), -20);
    const epi_term above = hyperbolic(c, EPI_OP_SUBTRACT, held);
    return epi_calc(c, EPI_OP_DIVIDE, above, hyperbolic(c, EPI_OP_ADD, held));
}

/* 1 at zero. */
static epi_term sgn(epi_calculator *c, const epi_term *x) {
    const epi_term minus = epi_calc_number(c, -1), plus = epi_calc_number(c, 1);
    return epi_calc_pick(c, epi_calc_with(c, EPI_OP_LESS, *x, 0), minus, plus);
}

static epi_term area(epi_calculator *c, epi_term x, double one) {
    const epi_term square = epi_calc_with(c, EPI_OP_ADD, epi_calc(c, EPI_OP_MULTIPLY, x, x), one);
    return epi_calc_of(c, EPI_OP_LOG,
                       epi_calc(c, EPI_OP_ADD, x, epi_calc_of(c, EPI_OP_SQRT, square)));
}

static epi_term area_sine(epi_calculator *c, const epi_term *x) {
    const epi_term sign = sgn(c, x);
    return epi_calc(c, EPI_OP_MULTIPLY, sign, area(c, epi_calc_of(c, EPI_OP_ABS, *x), 1));
}

static epi_term area_cosine(epi_calculator *c, const epi_term *x) { return area(c, *x, -1); }

static epi_term log_ten(epi_calculator *c, const epi_term *x) {
    return epi_calc_times(c, epi_calc_of(c, EPI_OP_LOG, *x), 1 / M_LN10);
}

static epi_term log_two(epi_calculator *c, const epi_term *x) {
    return epi_calc_times(c, epi_calc_of(c, EPI_OP_LOG, *x), 1 / M_LN2);
}

static epi_term decibels(epi_calculator *c, const epi_term *x) {
    return epi_calc_times(c, epi_calc_times(c, epi_calc_of(c, EPI_OP_LOG, *x), 20), 1 / M_LN10);
}

/* True of NaN. */
static epi_term within(epi_calculator *c, const epi_term *x) {
    const epi_term above = epi_calc(c, EPI_OP_LESS, epi_calc(c, EPI_OP_ADD, x[0], x[2]), x[1]);
    const epi_term below = epi_calc(c, EPI_OP_LESS, x[1], epi_calc(c, EPI_OP_SUBTRACT, x[0], x[2]));
    return epi_calc_of(c, EPI_OP_NOT, epi_calc(c, EPI_OP_OR, above, below));
}

static epi_term nearly_equal(epi_calculator *c, const epi_term *x) {
    return within(c, (const epi_term[]){x[0], x[1], epi_calc_number(c, EPI_CLOSE_TOLERANCE)});
}

/* The ends saturate, and NaN gives 0. */
static epi_value round_to_long(epi_ctx *cx, const epi_value *a, int option) {
    const double x = epi_calculate(cx, 0, epi_define_round, a, 1).real;
    return epi_long(isnan(x) ? 0 : x >= 0x1p63 ? INT64_MAX : x < -0x1p63 ? INT64_MIN : (int64_t)x);
}

#define ANALYTIC(name, on_real, on_complex)                                                        \
    {name, "d>d", .define = (on_real)}, { NULL, "c>c", .of_complex = (on_complex) }

const epi_builtin epi_ptolemy_functions[] = {
    ANALYTIC("sinh", sine, csinh),
    ANALYTIC("cosh", cosine, ccosh),
    ANALYTIC("tanh", tangent, ctanh),
    ANALYTIC("asinh", area_sine, casinh),
    ANALYTIC("acosh", area_cosine, cacosh),
    {"log10", "d>d", .define = log_ten},
    {"log2", "d>d", .define = log_two},
    {"toDecibels", "d>d", .define = decibels},
    {"sgn", "d>i", .define = sgn},
    {"round", "d>l", round_to_long},
    {"within", "**d>b", epi_builtin_close, EPI_DIALECT_PTOLEMY, .define = within},
    {"close", "**>b", epi_builtin_close, EPI_DIALECT_PTOLEMY, .define = nearly_equal},
    {"divideElements", "mm>u", epi_builtin_by_element, EPI_DIVIDE + EPI_AS_PTOLEMY},
    {"eval", "s>*", epi_builtin_eval, EPI_DIALECT_PTOLEMY},
    {0},
};

const epi_builtin epi_ptolemy_methods[] = {
    {"add", "**>*", epi_builtin_operate, EPI_ADD + EPI_AS_PTOLEMY},
    {"subtract", "**>*", epi_builtin_operate, EPI_SUBTRACT + EPI_AS_PTOLEMY},
    {"multiply", "**>*", epi_builtin_operate, EPI_MULTIPLY + EPI_AS_PTOLEMY},
    {"divide", "**>*", epi_builtin_operate, EPI_DIVIDE + EPI_AS_PTOLEMY},
    {"isEqualTo", "**>b", epi_builtin_operate, EPI_EQUAL + EPI_AS_PTOLEMY},
    {"leftShift", "ni>0", epi_builtin_operate, EPI_SHIFT_LEFT + EPI_AS_PTOLEMY},
    {"rightShift", "ni>0", epi_builtin_operate, EPI_SHIFT_RIGHT + EPI_AS_PTOLEMY},
    {"elementDivide", "a*>?", epi_builtin_with_each, EPI_DIVIDE + EPI_AS_PTOLEMY,
     epi_with_each_type},
    {"isCloseTo", "**>b", epi_builtin_close, EPI_DIALECT_PTOLEMY},
    {NULL, "**d>b", epi_builtin_close, EPI_DIALECT_PTOLEMY},
    {0},
};
