/* Numbers in result files, against the C library's exact conversions. */
#include "kernel/base/stream.h"
#include "tests/support/test.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static epi_stream *emptied(void) {
    static epi_arena arena;
    static epi_ctx cx = {.arena = &arena};
    static epi_stream *stream;
    if (!stream) stream = epi_stream_in_memory(&cx);
    stream->length = 0;
    return stream;
}

static const char *text_of(epi_stream *stream) {
    epi_stream_char(stream, '\0');
    return stream->bytes;
}

static const char *printed(double x) {
    epi_stream *stream = emptied();
    epi_stream_real(stream, x);
    return text_of(stream);
}

static int significant_digits(const char *text) {
    int count = 0, zeros = 0;
    for (text += strspn(text, "-0."); *text && *text != 'E'; text++) {
        if (*text == '.') continue;
        count++;
        zeros = *text == '0' ? zeros + 1 : 0;
    }
    return count - zeros;
}

static const char *rounded(double x, int digits) {
    static char text[40];
    snprintf(text, sizeof text, "%.*e", digits - 1, x);
    return text;
}

/* Only at a power of two can the nearest decimal of a length fail to read back where another does.
 */
static bool is_shortest_and_nearest(double x) {
    const char *text = printed(x);
    const int digits = significant_digits(text);
    if (strtod(text, NULL) != x) return false;
    if (digits > 2 && strtod(rounded(x, digits - 1), NULL) == x) return false;
    const char *nearest = rounded(x, digits);
    return fabs(x) < DBL_MIN || strtod(nearest, NULL) != x ||
           strtold(nearest, NULL) == strtold(text, NULL);
}

static void check(double x) {
    if (x != 0 && isfinite(x) && !is_shortest_and_nearest(x))
        CHECK_TEXT(printed(x), rounded(x, 18));
}

TEST(forms) {
    const struct {
        double x;
        const char *text;
    } cases[] = {
        {0.0, "0.0"},
        {-0.0, "-0.0"},
        {1, "1.0"},
        {-1500, "-1500.0"},
        {0.1, "0.1"},
        {12.375, "12.375"},
        {1e-4, "1.0E-4"},
        {1.5e-5, "1.5E-5"},
        {1e15, "1.0E15"},

        {1e23, "1.0E23"},
        {DBL_MAX, "1.7976931348623157E308"},
        {-DBL_MIN, "-2.2250738585072014E-308"},
        {DBL_TRUE_MIN, "4.9E-324"},
        {NAN, "NaN"},
        {INFINITY, "Infinity"},
        {-INFINITY, "-Infinity"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        CHECK_TEXT(printed(cases[i].x), cases[i].text);
}

TEST(integers) {
    char wanted[32];
    const int64_t cases[] = {0, 9, 10, 99, 100, -1, -1000, INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        epi_stream *stream = emptied();
        epi_stream_integer(stream, cases[i]);
        snprintf(wanted, sizeof wanted, "%lld", (long long)cases[i]);
        CHECK_TEXT(text_of(stream), wanted);
    }
}

static void check_around(double x) {
    check(nextafter(x, 0));
    check(x);
    check(nextafter(x, INFINITY));
}

TEST(every_power_of_two_and_ten) {
    for (int e = -1074; e < 1024; e++) check_around(ldexp(1, e));
    for (int e = -323; e < 309; e++) check_around(pow(10, e));
    for (int i = 1; i < 2000; i++) check(i * DBL_TRUE_MIN);
}

TEST(random_numbers) {
    uint64_t bits = 1;
    for (int i = 0; i < 30000; i++) {
        bits = bits * 6364136223846793005U + 1442695040888963407U;
        double any;
        memcpy(&any, &bits, sizeof any);
        check(any);
        check((double)(bits >> 40) / 1000);
        check(ldexp((double)(bits >> 11), i % 40 - 20));
    }
}
