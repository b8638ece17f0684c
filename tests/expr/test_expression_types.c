/* The type lattice, and the static types of expressions. */
#include "tests/expr/evaluate.h"

TEST(static_types) {
    HAS_TYPE("n+x", "double");
    HAS_TYPE("5L+x", "scalar");
    HAS_TYPE("n^2<<1L", "int");
    HAS_TYPE("n>0 ? {n} : {x,x}", "arrayType(double)");
    HAS_TYPE("{[n,x], [1;2]}", "arrayType([double],2)");
    HAS_TYPE("{b=n, a=\"s\"}", "{a = string, b = int}");
    HAS_TYPE("{{a=1,b=2},{a=x,c=1}}", "arrayType({a = double},2)");
    HAS_TYPE("{a={x}}.a(0)", "double");
    HAS_TYPE("[0:1:x]", "[int]");
    HAS_TYPE("(function(y:double) y/2)(1)", "double");
    HAS_TYPE("function(f:(function(a) int)) f(1)", "(function(a0:(function(a0:general) int)) int)");
    HAS_TYPE("abs({n,n})", "arrayType(int,2)");
    HAS_TYPE("sqrt([n])", "[double]");
    HAS_TYPE("sum({x})", "double");
    HAS_TYPE("round(x)", "long");
    HAS_TYPE("cast(arrayType(int), eval(\"{1}\"))", "arrayType(int)");
    HAS_TYPE("eval(\"1\")", "general");
    HAS_TYPE("{1}.reverse()", "arrayType(general)");
    HAS_TYPE("merge({a=1},{a=x,b=x})", "{a = int, b = double}");
    HAS_TYPE("tick()", "int");
    CHECK_CONTAINS(ask(TYPE, "{speed=1}.sped"), "did you mean 'speed'?");
}

TEST(an_unknown_name_leaves_the_type_unknown) {
    input_kinds[0] = EPI_UNKNOWN;
    HAS_TYPE("p>0 ? 1 : 2", "unknown");
    HAS_TYPE("p.field(sin(p))", "unknown");
}

static const char *const examples[] = {"unknown",
                                       "niltype",
                                       "boolean",
                                       "unsignedByte",
                                       "short",
                                       "int",
                                       "long",
                                       "float",
                                       "double",
                                       "complex",
                                       "fixedpoint",
                                       "scalar",
                                       "[boolean]",
                                       "[int]",
                                       "[long]",
                                       "[double]",
                                       "[complex]",
                                       "[fixedpoint]",
                                       "matrix",
                                       "string",
                                       "general",
                                       "object",
                                       "{int}",
                                       "{int, int}",
                                       "arrayType(double)",
                                       "arrayType(string)",
                                       "{{long}}",
                                       "record",
                                       "{a=int}",
                                       "{a=double, b=string}",
                                       "{b=int}",
                                       "{|a=int|}",
                                       "{|b=int|}",
                                       "function(a:int) double",
                                       "function(a:long) int",
                                       "function() int"};

static const epi_type *type_named(const char *text) {
    return epi_type_of(&context, value_of(text));
}

TEST(bounds_are_the_least_and_the_greatest) {
    const epi_type *types[EPI_COUNT(examples)];
    const int count = EPI_COUNT(examples);
    for (int k = 0; k < count; k++) types[k] = type_named(examples[k]);
    for (int pair = 0; pair < count * count; pair++) {
        const epi_type *a = types[pair / count], *b = types[pair % count];
        const epi_type *lub = epi_type_lub(&context, a, b), *glb = epi_type_glb(&context, a, b);
        CU_ASSERT(epi_type_fits(a, lub) && epi_type_fits(b, lub));
        CU_ASSERT(epi_type_fits(glb, a) && epi_type_fits(glb, b));
        CU_ASSERT_EQUAL(epi_type_fits(a, b) && epi_type_fits(b, a), a == b);
        CU_ASSERT(epi_type_equal(epi_type_of(&context, epi_type_example(&context, lub)), lub));
        for (int k = 0; k < count; k++) {
            CU_ASSERT_EQUAL(epi_type_fits(a, types[k]) && epi_type_fits(b, types[k]),
                            epi_type_fits(lub, types[k]));
            CU_ASSERT_EQUAL(epi_type_fits(types[k], a) && epi_type_fits(types[k], b),
                            epi_type_fits(types[k], glb));
        }
    }
}

static const char *lub_of(const char *a, const char *b) {
    return epi_type_print(&context, epi_type_lub(&context, type_named(a), type_named(b)));
}

TEST(incomparable_types_meet_above) {
    CHECK_TEXT(lub_of("int", "float"), "double");
    CHECK_TEXT(lub_of("boolean", "int"), "scalar");
    CHECK_TEXT(lub_of("double", "[int]"), "[double]");
    CHECK_TEXT(lub_of("long", "[double]"), "matrix");
    CHECK_TEXT(lub_of("string", "{a=1}"), "general");
}
