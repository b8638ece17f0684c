/* The decimal printer, against the C library's exact conversions. */
#include "output/number.h"
#include "tests/support/test.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *printed(double x) {
    static epi_digits digits;
    static char text[EPI_NUMBER_SIZE + 1];
    text[epi_write_real(&digits, text, x)] = '\0';
    return text;
}

static int significant_digits(const char *text) {
    int count = 0, zeros = 0;
    for (text += strspn(text, "-0."); *text && *text != 'e'; text++) {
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
    if (digits > 1 && strtod(rounded(x, digits - 1), NULL) == x) return false;
    const char *nearest = rounded(x, digits);
    return strtod(nearest, NULL) != x || strtold(nearest, NULL) == strtold(text, NULL);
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
        {1e-4, "0.0001"},
        {1.5e-5, "1.5e-5"},
        {1e15, "1000000000000000.0"},
        {1e16, "1e16"},
        {1e23, "1e23"},
        {DBL_MAX, "1.7976931348623157e308"},
        {-DBL_MIN, "-2.2250738585072014e-308"},
        {DBL_TRUE_MIN, "5e-324"},
        {NAN, "NaN"},
        {INFINITY, "Infinity"},
        {-INFINITY, "-Infinity"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        CHECK_TEXT(printed(cases[i].x), cases[i].text);
}

TEST(integers) {
    char text[EPI_NUMBER_SIZE + 1], wanted[EPI_NUMBER_SIZE];
    const int64_t cases[] = {0, 9, 10, 99, 100, -1, -1000, INT64_MAX, INT64_MIN};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        text[epi_write_integer(text, cases[i])] = '\0';
        snprintf(wanted, sizeof wanted, "%lld", (long long)cases[i]);
        CHECK_TEXT(text, wanted);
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
