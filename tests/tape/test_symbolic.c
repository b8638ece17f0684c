/* A lowered expression must give the very bits that evaluating it does. */
#include "kernel/expr/builtin.h"
#include "kernel/lower.h"
#include "tests/support/test.h"

#include <stdio.h>

enum { X, Y, M, N, P, LOCALS };

static epi_arena arena;
static epi_ctx cx = {.arena = &arena};
static epi_symbolic leaves[LOCALS];
static epi_dialect dialect;

static bool find(const epi_scope *scope, const char *name, epi_binding *binding) {
    static const char *const names[] = {"x", "y", "m", "n", "p"};
    for (int i = 0; i < LOCALS; i++) {
        if (!epi_same(name, names[i])) continue;
        *binding = (epi_binding){EPI_BOUND_LOCAL, i, .type = epi_type_basic(leaves[i].kind)};
        return true;
    }
    if (!epi_same(name, "table")) return false;
    *binding = (epi_binding){EPI_BOUND_CONSTANT,
                             .value = epi_eval(&cx, "{1.5, 2.5}", EPI_DIALECT_PTOLEMY, NULL, NULL)};
    return true;
}

static epi_symbolic symbolic_of(const epi_symbolic_source *source, const epi_binding *binding,
                                const epi_symbolic *arguments, int count) {
    return leaves[binding->index];
}

static const epi_scope scope = {find};

static epi_symbolic lower(epi_tape *tape, const char *text) {
    for (int i = 0; i < LOCALS; i++)
        leaves[i] = (epi_symbolic){i < M   ? EPI_DOUBLE
                                   : i < P ? EPI_INT
                                           : EPI_BOOL,
                                   epi_tape_leaf(tape, EPI_OP_STATE)};
    return epi_symbolic_of_expr(&cx, tape, epi_expr_parse(&cx, text, dialect), &scope,
                                &(epi_symbolic_source){symbolic_of});
}

static const char *shown(const char *text, const double *at, epi_kind kind, double value) {
    return epi_format(&cx, "%s at %g %g %g %g: kind %d, %a", text, at[X], at[Y], at[M], at[N], kind,
                      isnan(value) ? NAN : value);
}

static void check_in_dialect(const char *text) {
    static const double reals[] = {0.0,
                                   -0.0,
                                   1,
                                   -1,
                                   0.5,
                                   -0.5,
                                   1.5,
                                   2.5,
                                   -2.5,
                                   0.37,
                                   -7.3,
                                   3e10,
                                   -3e10,
                                   1e300,
                                   800,
                                   INFINITY,
                                   -INFINITY,
                                   NAN,
                                   0.49999999999999994,
                                   4503599627370497.0,
                                   1e-310};
    static const int32_t ints[] = {0, 1, -1, 7, -12, INT32_MAX, INT32_MIN};
    epi_tape *tape = epi_tape_new(&cx);
    const epi_symbolic symbolic = lower(tape, text);
    CHECK_TEXT(symbolic.term ? text : "not lowered", text);
    double *r = epi_tape_seal(tape) + 1;
    epi_program *program = epi_tape_program(tape, &symbolic.term, 1);
    const epi_code *code = epi_expr_compile(&cx, epi_expr_parse(&cx, text, dialect), &scope);
    for (int k = 0; symbolic.term && k < EPI_COUNT(reals) * EPI_COUNT(reals); k++) {
        const int32_t m = ints[k % EPI_COUNT(ints)],
                      n = ints[k / EPI_COUNT(ints) % EPI_COUNT(ints)];
        r[X] = reals[k % EPI_COUNT(reals)], r[Y] = reals[k / EPI_COUNT(reals)];
        r[M] = m, r[N] = n, r[P] = k % 2;
        const epi_value locals[] = {epi_double(r[X]), epi_double(r[Y]), epi_int(m), epi_int(n),
                                    epi_bool(k % 2)};
        const epi_value v = epi_code_run(&cx, code, &(epi_frame){.locals = locals});
        epi_program_run(program, r - 1);
        const char *got =
            shown(text, r, symbolic.kind, r[epi_tape_register(tape, symbolic.term) - 1]);
        const bool has_outgrown =
            symbolic.kind == EPI_INT && v.kind == EPI_DOUBLE && !epi_kind_holds(EPI_INT, v.real);
        const char *want = shown(text, r, has_outgrown ? EPI_INT : v.kind,
                                 v.kind == EPI_DOUBLE ? v.real : (double)v.integer);
        CHECK_TEXT(got, want);
        if (!epi_same(got, want)) break;
    }
    epi_arena_free(&arena);
}

static void check(const char *text) {
    for (dialect = EPI_DIALECT_PLAIN; dialect <= EPI_DIALECT_PTOLEMY; dialect++)
        check_in_dialect(text);
}

static void check_all(const char *format, const char *words) {
    char word[64], text[128];
    for (int length; sscanf(words, "%63s%n", word, &length) == 1; words += length) {
        snprintf(text, sizeof text, format, word);
        check(text);
    }
}

TEST(operators_match) {
    check_all("x %s y", "+ - * / % == != < <= > >=");
    check_all("m %s y", "+ - * / % == <");
    check_all("m %s n", "+ - == != < >=");
    check_all("p %s (x < y)", "+ * & | # == != && ||");
    check_all("%s", "-x -m ~m !p x^0 x^3 x^-2 m*3 m*0 m/3 m/-1 m%5 m%-1 sgn(x)*sgn(y) -sgn(x)*2");
}

TEST(ordinary_operators_match) {
    static const char *const texts[] = {
        "m/n", "m*n",  "x^y",  "x^m",  "m^2",    "2.0^n", "-x^2",      "x^0.5",        "round(x)",
        "x^5", "x^10", "x^15", "x^16", "x^10.0", "m^9",   "x^(m + 8)", "x^(m + n + 1)"};
    dialect = EPI_DIALECT_PLAIN;
    for (int i = 0; i < EPI_COUNT(texts); i++) check_in_dialect(texts[i]);
}

TEST(every_function_of_reals_is_on_the_tape) {
    int count = 0;
    for (const epi_builtin *f = epi_maths_functions; f->signature; f++) {
        const bool is_unary = epi_same(f->signature, "d>d") || epi_same(f->signature, "d>b");
        if (!f->name || epi_same(f->name, "gaussian") ||
            (!is_unary && !epi_same(f->signature, "dd>d")))
            continue;
        check_all(is_unary ? "%s(x)" : "%s(x, y)", f->name);
        count++;
    }
    CU_ASSERT(count > 30);
}

TEST(other_functions_match) {
    check_all("%s(x)", "abs roundToInt sgn signum");
    check_all("%s", "pow(x,3) div(m,3) div(m,-1) floorMod(m,-5) floorMod(m,5)");
    check_all("%s(m)", "abs signum sgn sqrt floor");
    check_all("%s(x, y)", "min max div compare close");
    check_all("%s", "min(m,n) max(m,x) within(x,y,0.6)");
}

TEST(conditionals_and_constants_match) {
    check_all("%s", "p?x:y p?m:x p?1:0 true?m:x x*pi table(1)*x sum(table)+x false&&(m/n>0)");
}

TEST(calls_of_functions_match) {
    check_all("(function(a:double, b)%s)(x, y)",
              "a*b-m sin(a)/b a<b?a:b a>0&&b>0||p !(a>0)||b>0&&p?a:(n>0?b:1.0) max(a,b)*table(1) "
              "{a,b}(1) [a,b;b,1.0](1,0) {v=a,u=b}.v {a,b}.length()*a atan2(b,-a) true&&p");
    check("(function(k) (function(a) k*a))(y)(x)");
    check("(function(f, a) f(f(a)))(function(b) b*y + 1, x)");
    check("{f = function(a) a*a}.f(x)");
    check("(function(name, a) name == \"up\" ? a : -a)(\"down\", x)");
    check("(function(f, a) f(f, a, 5))(function(f, a, k) k == 0 ? 1.0 : a*f(f, a, k - 1), x)");
}

TEST(what_the_tape_cannot_promise_is_unknown) {
    dialect = EPI_DIALECT_PTOLEMY;
    const char *const texts[] = {
        "m / n",
        "m * n",
        "x + random()",
        "table(m)",
        "x + 1L",
        "p ? 1 : \"a\"",
        "div(m, n)",
        "true ? m : \"a\"",
        "x + nobody",
        "x && p",
        "(function(a) a > 0 ? a : 0)(x)",
        "(function(a) a + random())(x)",
        "(function(a, b) a)(x)",
        "(function(f) f(f, x))(function(f, a) a < 1 ? a : f(f, a - 1) + f(f, a - 2))"};
    for (int i = 0; i < EPI_COUNT(texts); i++)
        CHECK_TEXT(lower(epi_tape_new(&cx), texts[i]).kind == EPI_UNKNOWN ? "" : texts[i], "");
    epi_arena_free(&arena);
}
