/* Shortest round-trip decimals by Raffaello Giulietti's Schubfach method: scale the interval of
 * reals that round to the double until it holds at least one integer and at most one multiple of
 * ten, and pick from those. */
#include "output/number.h"

#include <math.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    uint64_t digits;
    int exponent;
} decimal;

/* A fixed-point number with room for 5^324, and for 128 bits of 5^-292. */
enum { LIMBS = 52, UNIT_LIMB = 27, LAST_EXACT_POWER = 55 };

static void multiply_by_five(uint32_t *limbs) {
    uint64_t carry = 0;
    for (int i = UNIT_LIMB; i < LIMBS; i++) {
        carry += (uint64_t)limbs[i] * 5;
        limbs[i] = (uint32_t)carry;
        carry >>= 32;
    }
}

static void divide_by_five(uint32_t *limbs) {
    uint64_t rest = 0;
    for (int i = UNIT_LIMB; i >= 0; i--) {
        rest = rest << 32 | limbs[i];
        limbs[i] = (uint32_t)(rest / 5);
        rest %= 5;
    }
}

/* The leading 128 bits of 10^power, which are those of 5^power, rounded up. */
static epi_wide leading_bits(int power) {
    uint32_t limbs[LIMBS] = {[UNIT_LIMB] = 1};
    for (int i = 0; i < power; i++) multiply_by_five(limbs);
    for (int i = 0; i > power; i--) divide_by_five(limbs);
    epi_wide bits = {0, 0};
    for (int bit = 32 * LIMBS - 1; !(bits.high >> 63); bit--) {
        bits.high = bits.high << 1 | bits.low >> 63;
        bits.low = bits.low << 1 | (limbs[bit / 32] >> bit % 32 & 1);
    }
    if (power < 0 || power > LAST_EXACT_POWER) bits.low++;
    return bits;
}

static inline epi_wide product(uint64_t a, uint64_t b) {
    const uint64_t a0 = (uint32_t)a, a1 = a >> 32, b0 = (uint32_t)b, b1 = b >> 32;
    const uint64_t cross = a1 * b0 + (a0 * b0 >> 32), other = a0 * b1 + (uint32_t)cross;
    return (epi_wide){a1 * b1 + (cross >> 32) + (other >> 32), a * b};
}

/* factor * x / 2^128, made odd if it is not whole, which keeps comparisons with it exact. */
static inline uint64_t scale(epi_wide factor, uint64_t x) {
    const epi_wide top = product(factor.high, x);
    const uint64_t fraction = top.low + product(factor.low, x).high;
    return (top.high + (fraction < top.low)) | (fraction > 1);
}

/* For a finite number above zero. The interval and the candidates are counted in quarters. */
static decimal shortest(epi_digits *cache, double number) {
    uint64_t bits;
    memcpy(&bits, &number, sizeof bits);
    const int biased = (int)(bits >> 52);
    const uint64_t fraction = bits & ((UINT64_C(1) << 52) - 1);
    const uint64_t whole = fraction | (uint64_t)(biased != 0) << 52;
    const int twos = (biased ? biased : 1) - 1075;
    const bool lopsided = fraction == 0 && biased > 1; /* the double below is nearer */

    /* The constants are log10(2), log10(4/3) and log2(10) in fixed point. */
    const int tens = (twos * 1262611 - (lopsided ? 524031 : 0)) >> 22;
    const int shift = twos + (-tens * 1741647 >> 19) + 1;
    epi_wide *factor = &cache->powers[-tens - EPI_LEAST_POWER];
    if (!factor->high) *factor = leading_bits(-tens);

    const uint64_t open = whole & 1; /* ties round to even, so an odd number lacks its bounds */
    const uint64_t low = scale(*factor, (4 * whole - 2 + lopsided) << shift) + open;
    const uint64_t middle = scale(*factor, 4 * whole << shift);
    const uint64_t high = scale(*factor, (4 * whole + 2) << shift) - open;

    const uint64_t below = middle / 4, coarse = below / 10;
    if (coarse && low <= 40 * coarse) return (decimal){coarse, tens + 1};
    if (coarse && 40 * coarse + 40 <= high) return (decimal){coarse + 1, tens + 1};
    if (low > 4 * below) return (decimal){below + 1, tens};
    if (4 * below + 4 > high) return (decimal){below, tens};
    return (decimal){below + (middle + (below & 1) > 4 * below + 2), tens};
}

static char *put(char *text, const char *chars, int count) {
    return (char *)memcpy(text, chars, (size_t)count) + count;
}

/* Writes backward from `end`, and returns the first digit. */
static char *put_digits(char *end, uint64_t number) {
    for (; number >= 100; number /= 100) {
        const unsigned pair = (unsigned)(number % 100);
        *--end = (char)('0' + pair % 10);
        *--end = (char)('0' + pair / 10);
    }
    *--end = (char)('0' + number % 10);
    if (number >= 10) *--end = (char)('0' + number / 10);
    return end;
}

size_t epi_write_integer(char *text, int64_t number) {
    char room[EPI_NUMBER_SIZE], *const end = room + sizeof room;
    char *first = put_digits(end, number < 0 ? -(uint64_t)number : (uint64_t)number);
    if (number < 0) *--first = '-';
    return (size_t)(put(text, first, (int)(end - first)) - text);
}

static char *put_decimal(char *text, decimal d) {
    char room[EPI_NUMBER_SIZE];
    const char *digits = put_digits(room + sizeof room, d.digits);
    int count = (int)(room + sizeof room - digits);
    const int point = count + d.exponent; /* how many digits come before it */
    while (count > 1 && digits[count - 1] == '0') count--;

    if (point < -3 || point > 16) {
        *text++ = digits[0];
        if (count > 1) text = put(put(text, ".", 1), digits + 1, count - 1);
        *text++ = 'e';
        return text + epi_write_integer(text, point - 1);
    }
    if (point <= 0) return put(put(text, "0.000", 2 - point), digits, count);
    if (point < count)
        return put(put(put(text, digits, point), ".", 1), digits + point, count - point);
    return put(put(put(text, digits, count), "0000000000000000", point - count), ".0", 2);
}

size_t epi_write_real(epi_digits *digits, char *text, double number) {
    if (isnan(number)) return (size_t)(put(text, "NaN", 3) - text);
    char *end = signbit(number) ? put(text, "-", 1) : text;
    if (isinf(number))
        end = put(end, "Infinity", 8);
    else
        end = put_decimal(end, number == 0 ? (decimal){0, 0} : shortest(digits, fabs(number)));
    return (size_t)(end - text);
}
