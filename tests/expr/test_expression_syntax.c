/* Literals, the grammar, string mode, actions and syntax errors. */
#include "tests/expr/evaluate.h"

TEST(literals) {
    GIVES("{12, 0x1F, 017}", "{12, 31, 15}");
    GIVES("0xFFFFFFFF", "4294967295L");
    GIVES("12L + 0x10l", "28L");
    GIVES("12S", "12s");
    GIVES("300ub", "44ub");
    GIVES("{1.5, .5, 1e3, 1.5E-3, 2d, 08.5}", "{1.5, 0.5, 1000.0, 0.0015, 2.0, 8.5}");
    GIVES("1.1f", "1.1000000238419f");
    GIVES("1+2i+.5j", "1.0 + 2.5i");
    GIVES("{True, FALSE}", "{true, false}");
    GIVES("'a\\t\"' + \"\\101\\351$\"", "\"a\\t\\\"Aé$\"");
    HAS_TYPE("-2147483648", "int");
    GIVES("-9223372036854775808", "-9223372036854775808L");
    GIVES("-010", "-10");
    GIVES("1 /* one */ + // two",
          "error: syntax error at the end of '1 /* one */ + // two': expected a value");
}

TEST(bad_literals) {
    FAILS("08", "octal");
    FAILS("1.", "a digit or a method after the point");
    FAILS("9223372036854775808", "does not fit a long");
    FAILS("40000s", "does not fit a short");
    FAILS("\"a\\q\"", "unknown escape");
    FAILS("\"abc", "no closing quote");
    FAILS("1 /* 2", "no closing */");
}

TEST(precedence) {
    GIVES("2^3^2", "64");
    GIVES("-x^2", "6.25");
    GIVES("0-x^2", "-6.25");
    GIVES("1-2^2", "-3");
    GIVES("2^-n", "0");
    GIVES("1 | 2 # 6 & 3", "1");
    GIVES("1 << 1 + 1", "4");
    GIVES("1 < 2 == true", "true");
    GIVES("true || false && false", "true");
    GIVES("false ? 1 : true ? 2 : 3", "2");
    GIVES("n-1", "2");
}

TEST(errors_quote_the_text_and_advise) {
    FAILS("1 +* 2", "character 4 of '1 +* 2': expected a value, not '*'");
    FAILS("x = 2", "to compare, write ==");
    FAILS("x**2", "a power is x^n");
    FAILS("+1", "no prefix +");
    FAILS("!!true", "expected a value");
    FAILS("1 < x < 3", "do not chain");
    FAILS("(1 + 2", "expected ')'");
    FAILS("2 x", "expected an operator, not 'x'");
    FAILS("sinn(1)", "unknown function 'sinn'; did you mean 'sin'?");
    FAILS("Pi", "undefined name 'Pi'; did you mean 'pi'?");
    FAILS("{speed=1}.sped", "did you mean 'speed'?");
    FAILS("{1}.lenght()", "did you mean 'length'?");
}

TEST(constructors) {
    GIVES("{1, 2.0}", "{1.0, 2.0}");
    GIVES("{1, \"a\"}", "{\"1\", \"a\"}");
    GIVES("{1, {2, 3}}", "{{1}, {2, 3}}");
    GIVES("{1, true}", "{1, true}");
    GIVES("{n, nil}", "{3, nil}");
    GIVES("{}", "{}");
    GIVES("[1, 2; n, x]", "[1.0, 2.0; 3.0, 2.5]");
    GIVES("[0.0:0.1:0.3]", "[0.0, 0.1, 0.2]");
    GIVES("[1:2:5; n:-1:1]", "[1, 3, 5; 3, 2, 1]");
    GIVES("{\"b c\" = x, a = n, B = 1}", "{B = 1, a = 3, \"b c\" = 2.5}");
    GIVES("[b = n, a = 2]", "[b = 3, a = 2]");
    GIVES("{|a = n|}", "{|a = 3|}");
    FAILS("[1, 2; 3]", "equal length");
    FAILS("[1, nil]", "cannot hold nil");
    FAILS("[1, true]", "do not mix");
    FAILS("[0:0:1]", "never reaches");
    FAILS("[0:-1:1]", "never reaches");
    FAILS("{a = 1, a = 2}", "'a' is repeated");
}

TEST(string_mode) {
    CHECK_TEXT(ask(STRING_MODE, "x$((n+1)*2)y"), "\"x8y\"");
    CHECK_TEXT(ask(STRING_MODE, "$pi"), "\"3.1415926535898\"");
    CHECK_TEXT(ask(STRING_MODE, "$n$n"), "\"6\"");
    CHECK_TEXT(ask(STRING_MODE, "x$n${n}y $$5"), "\"x33y $5\"");
    CHECK_TEXT(ask(STRING_MODE, "$(')')'"), "\")'\"");
    CHECK_TEXT(ask(STRING_MODE, ""), "\"\"");
    CHECK_CONTAINS(ask(STRING_MODE, "5 $"), "write $$ for a $");
    CHECK_CONTAINS(ask(STRING_MODE, "a$({1})"), "expected a string");
}

TEST(actions) {
    epi_assignment *list;
    CU_ASSERT_EQUAL(epi_expr_parse_actions(&context, " ", EPI_DIALECT_PTOLEMY, &list), 0);
    CU_ASSERT_EQUAL_FATAL(epi_expr_parse_actions(&context, "a.b = [1;2]; out(1) = x == 2",
                                                 EPI_DIALECT_PTOLEMY, &list),
                          2);
    CHECK_TEXT(list[0].destination, "a.b");
    CU_ASSERT(!list[0].channel && list[0].value->form == EPI_EXPR_MATRIX);
    CU_ASSERT(list[1].channel->value.integer == 1 && list[1].value->op == EPI_EQUAL);
}

static void note_name(void *text, const char *name) { epi_text_printf(text, "%s ", name); }

TEST(free_names_are_listed) {
    epi_text names = {.cx = &context};
    epi_expr_names(
        &context,
        epi_expr_parse(&context, "f(a.b.c) + (function(y:int) y.k + z)", EPI_DIALECT_PTOLEMY),
        note_name, &names);
    CHECK_TEXT(names.chars, "f a a.b a.b.c int z ");
}

static const char *nested(const char *open, const char *middle, const char *close, int times) {
    epi_text text = {.cx = &context};
    for (int k = 0; k <= 2 * times; k++)
        epi_text_printf(&text, "%s", k < times ? open : k == times ? middle : close);
    return text.chars;
}

TEST(length_is_free_and_depth_is_limited) {
    GIVES(nested("", "n", "+n", 99999), "300000");
    HAS_TYPE(nested("", "n", "+x", 99999), "double");
    GIVES(nested("(n+", "n", ")", 299), "900");
    GIVES(nested("n<0 ? 0 : ", "x", "", 300), "2.5");
    FAILS(nested("(", "1", ")", 100000), "nested too deeply");
    FAILS(nested("", "n", ".zero", 100000), "nested too deeply");
    FAILS(nested("function() ", "1", "", 100000), "nested too deeply");
}
