/* Inputs that may be absent, and inputs that carry derivatives. */
#include "kernel/expr/jets.h"
#include "tests/expr/evaluate.h"

TEST(evaluation_stops_at_the_first_missing_input) {
    inputs[0] = epi_double(1);
    inputs[1] = epi_absent();
    inputs[2] = epi_unknown();
    GIVES("p>0 || q>0", "true");
    GIVES("p>0 ? p : q", "1.0");
    host_calls = 0;
    CU_ASSERT(value_of("q + tick()").kind == EPI_ABSENT && host_calls == 0);
    CU_ASSERT(value_of("tick() + q").kind == EPI_ABSENT && host_calls == 1);
    CU_ASSERT_EQUAL(value_of("q + sin(r)").detail, 1);
    CU_ASSERT_EQUAL(value_of("{p, r, q}").detail, 2);
    CU_ASSERT_EQUAL(value_of("eval('r') > 0 && true").kind, EPI_UNKNOWN);
}

TEST(smooth_arithmetic) {
    inputs[0] = value_of("smoothToken(2, {3, 4})");
    inputs[1] = value_of("smoothToken(5, 7)");
    inputs[2] = value_of("smoothToken(2)");
    GIVES("p+q", "smoothToken(7.0, {10.0,4.0})");
    GIVES("q-p", "smoothToken(3.0, {4.0,-4.0})");
    GIVES("1-p", "smoothToken(-1.0, {-3.0,-4.0})");
    GIVES("-q*2+1", "smoothToken(-9.0, {-14.0})");
    GIVES("p*q", "smoothToken(10.0, {29.0,41.0,28.0})");
    GIVES("r*q", "smoothToken(10.0, {14.0})");
    GIVES("q^2", "smoothToken(25.0, {70.0,49.0})");
    GIVES("q/p", "smoothToken(2.5, {3.5})");
    GIVES("{order(1/p), order(p%q), order(sqrt(p*2)), order(max(p,q)), order(max({p,q})), "
          "maxOrder(p,q)}",
          "{0, 0, 0, 0, 1, 2}");
    GIVES("{a = n>0 ? q+1 : 0}.a", "smoothToken(6.0, {7.0})");
    GIVES("[q, 1]", "[5.0, 1.0]");
    GIVES(
        "{derivativeValue(p,0), derivativeValue(p,2), derivativeValue(p,9), derivativeValue(x,1)}",
        "{2.0, 4.0, 0.0, 0.0}");
    GIVES("smoothToken(1.0/3, {1.0/3, 1e-5, 1, 2})",
          "smoothToken(0.3333333333333, {0.3333333333333333,1.0E-5,1.0})");
    FAILS("smoothToken(1, {})", "no derivatives");
}

TEST(smooth_comparison) {
    inputs[0] = value_of("smoothToken(2)");
    GIVES("{p==2.0, p>=2.0, p>1, p==smoothToken(2,0), p==smoothToken(2,1)}",
          "{false, false, true, true, false}");
    GIVES("{within(smoothToken(2,1),2,0.5), within(2,smoothToken(2,1),0.5), within(p,2,0)}",
          "{false, true, true}");
}

TEST(smooth_tokens_are_aligned_to_the_later_stamp) {
    inputs[0] = epi_smooth_token(&context, &(epi_smooth){0, 3, {1, 2, 4, 6}, 0});
    inputs[1] = epi_smooth_token(&context, &(epi_smooth){2, 1, {10, 1}, 0.5});
    GIVES("p+q", "smoothToken(16.0, {10.0,10.0,6.0})");
    GIVES("align({p,q})(0)", "smoothToken(6.0, {9.0,10.0,6.0})");
    CU_ASSERT_EQUAL(epi_smooth_of(value_of("q-p"))->stamp, 2);
    /* The left operand's derivatives are those from before alignment. */
    GIVES("{derivativeValue(p*q,1), derivativeValue(q*p,1), derivativeValue(p/q,1)}",
          "{26.0, 96.0, 0.2}");
}

TEST(arithmetic_allocates_only_its_result) {
    inputs[0] = value_of("smoothToken(2, 3)");
    inputs[1] = epi_double(2);
    const epi_code *code = epi_expr_compile(
        &context, epi_expr_parse(&context, "x*(1-p^2)*p - q*sin(p+1)", EPI_DIALECT_PTOLEMY),
        &test_scope);
    epi_arena fresh = {0};
    epi_use_arena(&context, &fresh);
    const char *before = (char *)epi_alloc(&context, 8) + 8;
    const epi_value result = epi_code_run(&context, code, &test_frame);
    CU_ASSERT((char *)result.box == before &&
              fresh.next == before + sizeof(epi_box) + sizeof(epi_smooth));
    epi_use_arena(&context, &arena);
    epi_arena_free(&fresh);
}

static epi_value by_jets(const char *text) {
    const epi_code *code = epi_expr_compile(
        &context, epi_expr_parse(&context, text, EPI_DIALECT_PTOLEMY), &test_scope);
    epi_jet_code *jets = epi_jet_compile(&context, code);
    return jets ? epi_jet_run(&context, jets, &test_frame) : epi_absent();
}

static epi_value smooth_of_order(int order, double value) {
    epi_smooth s = {7, order, {value}, 0.5};
    for (int k = 1; k <= order; k++) s.d[k] = (k - 2) / value;
    return epi_smooth_token(&context, &s);
}

TEST(the_short_cut_gives_the_same_bits_at_every_order) {
    static const char *const texts[] = {"p+q",   "p-q",       "p*q",         "p/q",
                                        "-p+x",  "1-p^2",     "2/p*q",       "x*x-q/3+p",
                                        "p*p*q", "p*(q-p*x)", "(p+1)*-q/0.0"};
    for (int orders = 0; orders < 20; orders++) {
        inputs[0] = smooth_of_order(orders % 4, -0.3);
        inputs[1] = smooth_of_order(orders / 4 - 1, 1.7);
        for (size_t i = 0; i < sizeof texts / sizeof *texts; i++) {
            const epi_value got = by_jets(texts[i]), want = value_of(texts[i]);
            CU_ASSERT_FATAL(got.kind == want.kind);
            CU_ASSERT(want.kind == EPI_SMOOTH
                          ? !memcmp(epi_box_bytes(got.box), epi_box_bytes(want.box), want.box->size)
                          : got.integer == want.integer);
        }
    }
}

TEST(the_short_cut_declines_what_it_cannot_do) {
    static const char *const texts[] = {"p+q", "p+r",    "p*(n/2)", "p+1/0", "p^3",
                                        "p%2", "sin(p)", "p+'a'",   "p",     "x+1"};
    inputs[0] = smooth_of_order(1, 2);
    inputs[1] = value_of("smoothToken(5, 7)");
    inputs[2] = epi_absent();
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        CU_ASSERT(!epi_is_present(by_jets(texts[i])));
}

TEST(a_plain_operand_leaves_the_signs_of_zeros_alone) {
    inputs[0] = value_of("smoothToken(2, {0.0, -1*0.0})");
    GIVES("{1/derivativeValue(p+1,1), 1/derivativeValue(1+p,2), 1/derivativeValue(p-1,2), "
          "1/derivativeValue(1-p,1), 1/derivativeValue(1-p,2)}",
          "{Infinity, -Infinity, -Infinity, -Infinity, Infinity}");
}
