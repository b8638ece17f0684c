/* The dialect of hand-written files, and its translation for Ptolemy II. */
#include "kernel/expr/ptolemy/translate.h"
#include "tests/expr/evaluate.h"

#define ORDINARY(name)                                                                             \
    static void name##_body(void);                                                                 \
    TEST(name) {                                                                                   \
        dialect = EPI_DIALECT_PLAIN;                                                               \
        name##_body();                                                                             \
    }                                                                                              \
    static void name##_body(void)

ORDINARY(division_is_exact_and_div_is_whole) {
    GIVES("{7/2, n/2, 1/0, -1/n*n}", "{3.5, 1.5, Infinity, -1.0}");
    GIVES("{div(7, 2), div(-7, 2), div(n, 2), -7 % 2}", "{3, -3, 1, -1}");
    GIVES("{div(7.5, 2), div(0.3, 0.1), div(MinInt, -1)}", "{3.0, 2.0, 2.147483648E9}");
    GIVES("{1, 2}/2", "{0.5, 1.0}");
    GIVES("{a = 1}/{a = 2}", "{a = 0.5}");
    GIVES("{1, 2}.elementDivide(2)", "{0.5, 1.0}");
    HAS_TYPE("n/n", "double");
    HAS_TYPE("{n, n}/2", "arrayType(double)");
    HAS_TYPE("div(n, 2)", "int");
    FAILS("div(n, 0)", "division by zero");
}

ORDINARY(powers_are_as_on_paper) {
    GIVES("{-3^2, -n^2, (-3)^2, 2^3^2, --n}", "{-9, -9, 9, 512, 3}");
    GIVES("{2^-1, 4^0.5, 2^-n^0, -x^2, 2^n}", "{0.5, 2.0, 0.5, -6.25, 8.0}");
    GIVES("{1, 4}^0.5", "{1.0, 2.0}");
    GIVES("[1, 1; 0, 1]^(6/2)", "[1, 3; 0, 1]");
    GIVES("within(e^(i*pi), -1, 1e-15)", "true");
    HAS_TYPE("n^2", "int");
    HAS_TYPE("2^n", "double");
}

ORDINARY(integers_never_wrap) {
    GIVES("{010, 089, -010, 0x10}", "{10, 89, -10, 16}");
    GIVES("{100000*100000, MaxInt + n - 2, -MinInt, abs(MinInt), 2^40, 1 << 40}",
          "{1.0E10, 2.147483648E9, 2.147483648E9, 2.147483648E9, 1.099511627776E12, "
          "1.099511627776E12}");
    GIVES("{3000000000*0.5, 100000000000000000000/1e20, 5L*0.5, round(2.6)/2}",
          "{1.5E9, 1.0, 2.5, 1.5}");
    GIVES("{MaxLong + 1 > 0, 200ub + 100ub == 300, sum({MaxInt, 1}) > 0, 2L < x}",
          "{true, true, true, true}");
    GIVES("9007199254740993 - 1", "9007199254740992L");
    FAILS("300ub", "does not fit");
}

ORDINARY(a_whole_double_will_do_for_an_int) {
    GIVES("{{5, 6, 7}(4/2), gcd(8/2, 6), cast(int, 2.0), 1 << 4/2}", "{7, 2, 2, 4}");
    GIVES("repeat(4/2, 1)", "{1, 1}");
    GIVES("12/2 & 3", "2.0");
    FAILS("{5, 6, 7}(n/2)", "div(");
    FAILS("repeat(n/2, 1)", "div(");
}

ORDINARY(functions_are_right_at_zero_and_nan) {
    GIVES("{sgn(0), sgn(-0.0), sgn(-x), sgn(n)}", "{0, 0, -1, 1}");
    GIVES("{within(NaN, 1, 9), NaN.isCloseTo(NaN), close(1, NaN), close(Infinity, Infinity)}",
          "{false, false, false, true}");
    GIVES("{sinh(1e-20), tanh(1e-20), asinh(1e-20), atanh(1e-20)}",
          "{1.0E-20, 1.0E-20, 1.0E-20, 1.0E-20}");
    GIVES("{log10(1000) == 3, log2(8) == 3}", "{true, true}");
}

static void check_derivatives(const char *text, const double want[4]) {
    inputs[0] = value_of("smoothToken(2, {1})");
    for (int k = 0; k < 4; k++)
        CHECK_NEAR(value_of(epi_format(&context, "derivativeValue(%s, %d)", text, k)).real, want[k],
                   1e-12);
}

ORDINARY(smooth_tokens_follow_calculus) {
    check_derivatives("p*p*p", (double[]){8, 12, 12, 6});
    check_derivatives("p^3", (double[]){8, 12, 12, 6});
    check_derivatives("1/p", (double[]){0.5, -0.25, 0.25, -0.375});
    check_derivatives("p*p/p", (double[]){2, 1, 0, 0});
    check_derivatives("sin(2*p)", (double[]){sin(4), 2 * cos(4), -4 * sin(4), -8 * cos(4)});
    check_derivatives("exp(log(p^2))", (double[]){4, 4, 2, 0});
    check_derivatives("max(p, 1) + abs(-p) + p % 1.5", (double[]){4.5, 3, 0, 0});
    GIVES("{p == 2, p <= 2}", "{true, true}");
}

static const char *translated(const char *text) {
    return epi_translate_expression(&context, text, &test_scope, NULL);
}

TEST(translation_changes_only_what_differs) {
    CHECK_TEXT(translated("x / 2 + (n*3)  - x^2"), "x / 2 + (n*3)  - x^2");
    CHECK_TEXT(translated("(n + 1)/2 - -x^2"), "(n + 1)*1.0/2 - -(x^2)");
    CHECK_TEXT(translated("{5, 6}(2/2) + div(n, 2)"), "{5, 6}(roundToInt(2*1.0/2)) + (n/2)");
    CHECK_TEXT(epi_translate_actions(&context, "n = 4/2; x = 1/n", &test_scope),
               "n = roundToInt(4*1.0/2); x = 1*1.0/n");
    CHECK_TEXT(epi_translate_string(&context, "1/2 is $(1/2), $n", &test_scope),
               "1/2 is $(1*1.0/2), $n");
}

static const char *random_text(uint32_t *seed, int depth) {
    static const char *const leaves[] = {"n", "x", "0", "1", "2", "010", "-3", "0.5", "3000000000"};
    static const char *const forms[] = {"%s + %s",
                                        "%s - %s",
                                        "%s/%s",
                                        "(%s)/(%s)",
                                        "x*%s*%s",
                                        "-%s + %s",
                                        "(%s)^2 - %s",
                                        "(0.5^%s)*%s",
                                        "-(%s)^-1/%s",
                                        "sgn(%s)/%s",
                                        "div(%s, 7)/%s",
                                        "tanh(%s)*%s",
                                        "(function(y) y/2)(%s) + %s",
                                        "70000*70000/%s - %s"};
    const uint32_t draw = (*seed = *seed * 1664525 + 1013904223) >> 8;
    if (!depth) return leaves[draw % EPI_COUNT(leaves)];
    const char *left = random_text(seed, depth - 1);
    return epi_format(&context, forms[draw % EPI_COUNT(forms)], left, random_text(seed, depth - 1));
}

TEST(ptolemy_computes_the_same_from_a_translation) {
    uint32_t seed = 1;
    for (int i = 0; i < 3000; i++) {
        const char *text = random_text(&seed, 1 + i % 2);
        dialect = EPI_DIALECT_PLAIN;
        const double want = epi_real(&context, value_of(text));
        dialect = EPI_DIALECT_PTOLEMY;
        const double got = epi_real(&context, value_of(translated(text)));
        if (isfinite(want))
            CHECK_TEXT(fabs(got - want) <= 1e-9 * (1 + fabs(want)) ? text : translated(text), text);
    }
}

TEST(a_recursion_that_branches_is_bounded) {
    GIVES("(function(f) f(f, 10))(function(f, k) k == 0 ? 1 : f(f, k - 1) + f(f, k - 1))", "1024");
    FAILS("(function(f) f(f, n*20))(function(f, k) k == 0 ? 1 : f(f, k - 1) + f(f, k - 1))",
          "recursion");
}
