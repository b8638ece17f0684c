/* Decimal conversion, against the C library in the C locale. */
#include "kernel/base/text.h"
#include "kernel/value/decimal.h"
#include "tests/support/test.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

static void check_shortest(double x) {
    char text[EPI_DOUBLE_TEXT], reference[64];
    epi_double_full(x, text);
    CU_ASSERT(strtod(text, NULL) == x && epi_strtod(text, NULL) == x);
    const epi_decimal d = epi_decimal_shortest(x);
    if (d.count < 3) return;
    snprintf(reference, sizeof reference, "%.*e", d.count - 2, x);
    CU_ASSERT(strtod(reference, NULL) != x);
    snprintf(reference, sizeof reference, "%.*e", d.count - 1, x);
    if (strtod(reference, NULL) == x)
        CU_ASSERT(!memcmp(reference + 2, d.digits + 1, (size_t)d.count - 1));
}

TEST(digits_are_the_fewest_and_nearest_that_read_back) {
    for (int k = 0; k < 20000; k++) {
        const uint64_t bits = epi_hash(EPI_HASH_START, &k, sizeof k);
        check_shortest(ldexp((double)(bits >> 11), k % 110 - 100));
        check_shortest(k / 1000.0);
    }
    for (int exponent = -1074; exponent < 1024; exponent++) check_shortest(ldexp(1, exponent));
}

static const char *full(double x) {
    static char text[EPI_DOUBLE_TEXT];
    epi_double_full(x, text);
    return text;
}

TEST(moderate_sizes_are_positional) {
    CHECK_TEXT(full(0.001), "0.001");
    CHECK_TEXT(full(-0.00099), "-9.9E-4");
    CHECK_TEXT(full(9999000), "9999000.0");
    CHECK_TEXT(full(1e7), "1.0E7");
}

TEST(reading_agrees_with_strtod) {
    static const char *const texts[] = {" -1.5e+3x",
                                        "1e",
                                        "1e+",
                                        ".",
                                        "-.5.",
                                        "5.",
                                        "1,5",
                                        "1e999",
                                        "1e-999",
                                        "0e99999999999999999999",
                                        "0.000000000000000000000000000123",
                                        "9007199254740993",
                                        "-Infinity",
                                        ""};
    for (int k = 0; k < EPI_COUNT(texts); k++) {
        const char *end;
        char *reference_end;
        CU_ASSERT(epi_strtod(texts[k], &end) == strtod(texts[k], &reference_end));
        CU_ASSERT(end == reference_end);
    }
}

TEST(a_digit_far_along_breaks_a_tie) {
    char text[1100];
    snprintf(text, sizeof text, "9007199254740993.%01000d", 1);
    CU_ASSERT(epi_strtod(text, NULL) == 9007199254740994.0);
}
