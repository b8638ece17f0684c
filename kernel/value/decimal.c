/* Decimal conversion. The C library does the hard cases, but is never shown a decimal point, and
 * the one it writes is skipped: that is all that a locale can change. */
#include "kernel/value/decimal.h"

#include <float.h>
#include <math.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    DECIDING_DIGITS = 770, /* no midpoint between two doubles has more */
    EXACT_FIVES = 27,      /* the largest power of five below 2^63 */
    EXACT_TENS = 22,       /* the largest power of ten that is a double */
};

static bool is_digit(char c) { return c >= '0' && c <= '9'; }

static uint64_t power_of_five(int n) {
    uint64_t power = 1;
    for (uint64_t square = 5; n; n >>= 1, square *= square)
        if (n & 1) power *= square;
    return power;
}

/* The whole number that the digits spell, times 10^scale. */
static double scaled(const char *digits, int count, int64_t scale) {
    if (count <= DBL_DIG && llabs(scale) <= EXACT_TENS) {
        double whole = 0;
        for (int k = 0; k < count; k++) whole = 10 * whole + (digits[k] - '0');
        const int n = (int)llabs(scale);
        const double ten = (double)power_of_five(n) * (double)(1 << n);
        return scale < 0 ? whole / ten : whole * ten;
    }
    char text[DECIDING_DIGITS + 32];
    snprintf(text, sizeof text, "0%.*se%lld", count, digits, (long long)scale);
    return strtod(text, NULL);
}

static int64_t read_exponent(const char **at) {
    const char *p = *at;
    if (*p != 'e' && *p != 'E') return 0;
    const bool negative = *++p == '-';
    if (*p == '-' || *p == '+') p++;
    if (!is_digit(*p)) return 0;
    int64_t exponent = 0;
    for (; is_digit(*p); p++)
        if (exponent < INT32_MAX) exponent = 10 * exponent + (*p - '0');
    *at = p;
    return negative ? -exponent : exponent;
}

static double read_magnitude(const char **at) {
    char digits[DECIDING_DIGITS + 1];
    int count = 0;
    int64_t scale = 0;
    bool in_fraction = false;
    for (; is_digit(**at) || (**at == '.' && !in_fraction); ++*at) {
        const char c = **at;
        if (c == '.') {
            in_fraction = true;
            continue;
        }
        scale -= in_fraction;
        if (count > DECIDING_DIGITS) {
            scale++;
            if (c != '0') digits[DECIDING_DIGITS] = '1';
        } else if (count || c != '0') {
            digits[count++] = c;
        }
    }
    scale += read_exponent(at);
    return count ? scaled(digits, count, scale) : 0;
}

static bool skip_word(const char **at, const char *word) {
    if (strncmp(*at, word, strlen(word)) != 0) return false;
    *at += strlen(word);
    return true;
}

double epi_strtod(const char *text, const char **end) {
    const char *p = text + strspn(text, " \t\n\v\f\r");
    const double sign = *p == '-' ? -1 : 1;
    if (*p == '-' || *p == '+') p++;
    double x = 0;
    if (is_digit(p[*p == '.']))
        x = sign * read_magnitude(&p);
    else if (skip_word(&p, "Infinity"))
        x = sign * INFINITY;
    else if (skip_word(&p, "NaN"))
        x = NAN;
    else
        p = text;
    if (end) *end = p;
    return x;
}

static epi_decimal trimmed(epi_decimal d) {
    while (d.count > 1 && d.digits[d.count - 1] == '0') d.count--;
    return d;
}

static epi_decimal rounded_to(double x, int count) {
    char text[64];
    snprintf(text, sizeof text, "%.*e", count - 1, fabs(x));
    epi_decimal d = {0};
    const char *p = text;
    for (; *p != 'e'; p++)
        if (is_digit(*p)) d.digits[d.count++] = *p;
    d.exponent = (int)read_exponent(&p);
    return trimmed(d);
}

static epi_decimal from_whole(uint64_t whole, int scale) {
    enum { ROOM = 20, HALF = 8 };
    char digits[2 * ROOM] = "";
    /* Two short chains of divisions overlap in the processor, where one long one cannot. */
    uint32_t high = (uint32_t)(whole / 100000000), low = (uint32_t)(whole % 100000000);
    for (int k = ROOM - 1; k >= ROOM - HALF; k--, high /= 10, low /= 10) {
        digits[k] = (char)('0' + low % 10);
        digits[k - HALF] = (char)('0' + high % 10);
    }
    int first = ROOM - 2 * HALF;
    if (high) digits[--first] = (char)('0' + high);
    while (digits[first] == '0') first++;
    epi_decimal d = {.count = ROOM - first, .exponent = scale + ROOM - first - 1};
    memcpy(d.digits, digits + first, ROOM);
    return trimmed(d);
}

__extension__ typedef unsigned __int128 wide;

/* A power of five up to 5^324, least limb first. */
typedef struct {
    uint64_t limbs[13];
    int count;
} big;

static void raise_five(big *b, int power) {
    b->count = 1;
    b->limbs[0] = power_of_five(power % EXACT_FIVES);
    for (; power >= EXACT_FIVES; power -= EXACT_FIVES) {
        const uint64_t factor = power_of_five(EXACT_FIVES);
        wide carry = 0;
        for (int k = 0; k < b->count; k++, carry >>= 64)
            b->limbs[k] = (uint64_t)(carry += (wide)b->limbs[k] * factor);
        if (carry) b->limbs[b->count++] = (uint64_t)carry;
    }
}

/* a·b / 2^shift, with the last bit set if that is not whole, which only a decides as b is odd. */
static uint64_t sticky_product(uint64_t a, const big *b, int shift) {
    wide top = 0;
    const int last = shift / 64;
    for (int k = 0; k <= last; k++) top = (top >> 64) + (wide)a * b->limbs[k];
    if (last + 1 < b->count) top += (wide)(a * b->limbs[last + 1]) << 64;
    return (uint64_t)(top >> shift % 64) | (shift > __builtin_ctzll(a));
}

/* Giulietti's Schubfach method, in exact arithmetic, for normal numbers that have a fraction. The
 * rounding interval is scaled to hold at least one whole number and at most one multiple of ten. */
static bool shortest_quickly(double x, epi_decimal *d) {
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    const uint64_t hidden = UINT64_C(1) << 52, c = (bits & (hidden - 1)) | hidden, open = c & 1;
    const int q = (int)(bits >> 52) - 1075;
    if (q >= 0 || x <= DBL_MIN) return false;
    const int p = (-q * 1262611 + (c == hidden ? 524031 : 0) + (1 << 22) - 1) >> 22;
    big five;
    raise_five(&five, p);
    const uint64_t middle = sticky_product(4 * c, &five, -q - p),
                   low = sticky_product(4 * c - 2 + (c == hidden), &five, -q - p) + open,
                   high = sticky_product(4 * c + 2, &five, -q - p) - open;
    const uint64_t below = middle / 4, tens = below / 10 * 10;
    uint64_t best = below + (middle % 4 + below % 2 > 2);
    if (low <= 4 * tens)
        best = tens;
    else if (4 * (tens + 10) <= high)
        best = tens + 10;
    else if (4 * below < low)
        best = below + 1;
    else if (4 * (below + 1) > high)
        best = below;
    *d = from_whole(best, -p);
    return true;
}

epi_decimal epi_decimal_shortest(double x) {
    x = fabs(x);
    epi_decimal d = {"0", 1, 0};
    if (x == 0 || shortest_quickly(x, &d)) return d;
    for (int count = x < DBL_MIN ? 2 : DBL_DIG; count <= DBL_DECIMAL_DIG; count++) {
        d = rounded_to(x, count);
        if (scaled(d.digits, d.count, d.exponent - d.count + 1) == x) break;
    }
    return d;
}

typedef enum { POSITIONAL, SCIENTIFIC } notation;

static size_t spell(double x, epi_decimal d, notation form, char *text) {
    char *p = text;
    if (signbit(x)) *p++ = '-';
    const int units = form == POSITIONAL ? d.exponent : 0;
    for (int k = units < 0 ? units : 0; k < d.count || k < units + 2; k++) {
        *p++ = (char)(k >= 0 && k < d.count ? d.digits[k] : '0');
        if (k == units) *p++ = '.';
    }
    if (form == SCIENTIFIC) {
        const int size = abs(d.exponent);
        *p++ = 'E';
        if (d.exponent < 0) *p++ = '-';
        if (size >= 100) *p++ = (char)('0' + size / 100);
        if (size >= 10) *p++ = (char)('0' + size / 10 % 10);
        *p++ = (char)('0' + size % 10);
    }
    *p = '\0';
    return (size_t)(p - text);
}

size_t epi_double_full(double x, char text[EPI_DOUBLE_TEXT]) {
    if (!isfinite(x)) {
        const char *word = isnan(x) ? "NaN" : x > 0 ? "Infinity" : "-Infinity";
        return (size_t)snprintf(text, EPI_DOUBLE_TEXT, "%s", word);
    }
    const bool is_moderate = x == 0 || (fabs(x) >= 1e-3 && fabs(x) < 1e7);
    return spell(x, epi_decimal_shortest(x), is_moderate ? POSITIONAL : SCIENTIFIC, text);
}

size_t epi_double_rounded(double x, char text[EPI_DOUBLE_TEXT]) {
    enum { POSITIONAL_DECIMALS = 13, SCIENTIFIC_DECIMALS = 15 };
    if (!isfinite(x) || x == 0) return epi_double_full(x, text);
    const epi_decimal d = epi_decimal_shortest(x);
    const notation form = fabs(x) > 1e-3 && fabs(x) < 1e6 ? POSITIONAL : SCIENTIFIC;
    const int room =
        1 + (form == POSITIONAL ? d.exponent + POSITIONAL_DECIMALS : SCIENTIFIC_DECIMALS);
    return spell(x, d.count <= room ? d : rounded_to(x, room), form, text);
}
