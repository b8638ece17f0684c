/* Bounded traces and histograms, and round ticks. */
#include "output/figure/scale.h"
#include "output/recording/trace.h"
#include "tests/support/test.h"

#include <math.h>

static epi_trace traced(epi_ctx *cx, int count, epi_point (*point)(int i)) {
    epi_trace trace = epi_trace_new(cx, 256);
    for (int i = 0; i < count; i++) epi_trace_add(&trace, (epi_sample){point(i).x, point(i)});
    return trace;
}

static int count_of(const epi_trace *trace, double y) {
    int count = 0;
    for (int i = 0; i < trace->count; i++)
        count += isnan(y) ? isnan(trace->samples[i].at.y) : trace->samples[i].at.y == y;
    return count;
}

static epi_point spiky(int i) {
    return (epi_point){i, i == 123457 ? 9 : i == 123458 ? -9 : i == 777777 ? NAN : sin(i)};
}

/* Ten slow samples, and then all the rest within a millionth of the time. */
static epi_point accumulating(int i) {
    return i < 10 ? (epi_point){i, 5} : (epi_point){10 + 1e-11 * i, sin(i)};
}

static epi_point timeless(int i) { return (epi_point){0, i}; }

TEST(reduction_keeps_ends_spikes_and_breaks_in_order) {
    epi_arena arena = {0};
    const epi_trace trace = traced(&(epi_ctx){&arena}, 1000000, spiky);
    CU_ASSERT(trace.reduced && trace.count <= 256);
    CU_ASSERT(count_of(&trace, 9) == 1 && count_of(&trace, -9) == 1 && count_of(&trace, NAN) == 1);
    CU_ASSERT(trace.samples[0].key == 0 && trace.samples[trace.count - 1].key == 999999);
    for (int i = 1; i < trace.count; i++)
        CU_ASSERT(trace.samples[i - 1].key < trace.samples[i].key);
    epi_arena_free(&arena);
}

TEST(a_burst_of_samples_does_not_crowd_out_the_others) {
    epi_arena arena = {0};
    epi_trace trace = traced(&(epi_ctx){&arena}, 100000, accumulating);
    CU_ASSERT_EQUAL(count_of(&trace, 5), 10);
    trace = traced(&(epi_ctx){&arena}, 100000, timeless);
    CU_ASSERT(count_of(&trace, 0) == 1 && count_of(&trace, 99999) == 1);
    epi_arena_free(&arena);
}

TEST(a_histogram_widens_without_losing_a_count) {
    epi_histogram h = epi_histogram_new(0, 0);
    for (int i = 1023; i >= -1024; i--) epi_histogram_add(&h, i);
    epi_histogram_add(&h, NAN);
    CU_ASSERT(h.width == 32 && h.first == -32 && h.last == 31);
    for (int i = 0; i < EPI_BINS; i++) CU_ASSERT_EQUAL(h.counts[i], 32);
}

static void check_ticks(epi_axis axis, double low, double high, const char *wanted) {
    epi_arena arena = {0};
    epi_ctx cx = {&arena};
    const epi_scale scale = epi_scale_of(&cx, &axis, low, high, 4);
    epi_text text = {&cx};
    for (int i = 0; i < scale.ticks.count; i++)
        epi_text_printf(&text, "%s ", scale.ticks.items[i].label);
    CHECK_TEXT(epi_text_chars(&text), wanted);
    epi_arena_free(&arena);
}

TEST(ticks_are_round) {
    check_ticks((epi_axis){0}, -0.37, 0.41, "−0.4 −0.2 0 0.2 0.4 ");
    check_ticks((epi_axis){0}, 0, 3e7, "0 1×10⁷ 2×10⁷ 3×10⁷ ");
    check_ticks((epi_axis){.whole = true}, 0, 1, "0 1 ");
    check_ticks((epi_axis){.logarithmic = true}, 0.011, 9, "10⁻² 10⁻¹ 10⁰ 10¹ ");
    check_ticks((epi_axis){.logarithmic = true}, 0.5, 20, "0.5 1 2 5 10 20 ");
    check_ticks((epi_axis){0}, 2, nextafter(2, 3), "1.0 1.5 2.0 2.5 3.0 ");
    check_ticks((epi_axis){.tight = true}, INFINITY, -INFINITY, "0 0.2 0.4 0.6 0.8 1.0 ");
}
