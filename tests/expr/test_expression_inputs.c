/* Inputs that may be absent, and inputs that carry derivatives. */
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
        &context, epi_expr_parse(&context, "x*(1-p^2)*p - q*sin(p+1)"), &test_scope);
    epi_arena fresh = {0};
    epi_use_arena(&context, &fresh);
    const char *before = (char *)epi_alloc(&context, 8) + 8;
    const epi_value result = epi_code_run(&context, code, &test_frame);
    CU_ASSERT((char *)result.box == before &&
              fresh.next == before + sizeof(epi_box) + sizeof(epi_smooth));
    epi_use_arena(&context, &arena);
    epi_arena_free(&fresh);
}
