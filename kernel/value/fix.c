/* Fixed-point arithmetic. */
#include "kernel/value/fix.h"

#include <stdlib.h>

__extension__ typedef __int128 wide;
enum { WIDE_BITS = 127, WIDEST_FORMAT = 1 << 28 };

/* units · 2^-fraction_bits */
typedef struct {
    wide units;
    int64_t integer_bits, fraction_bits;
} fixed;

static fixed unpack(epi_value v) {
    fixed f;
    memcpy(&f, epi_box_bytes(v.box), sizeof f);
    return f;
}

_Noreturn static void too_wide(epi_ctx *cx) {
    epi_raise(cx, "a fixed-point value needs more than %d bits; use a narrower format", WIDE_BITS);
}

static epi_value pack(epi_ctx *cx, fixed f) {
    if (llabs(f.integer_bits) > WIDEST_FORMAT || llabs(f.fraction_bits) > WIDEST_FORMAT)
        too_wide(cx);
    epi_box *box = epi_box_new(cx, 0, sizeof f);
    memcpy(epi_box_bytes(box), &f, sizeof f);
    return (epi_value){.kind = EPI_FIX, .box = box};
}

static fixed saturated(fixed f) {
    const int64_t magnitude_bits = f.integer_bits + f.fraction_bits - 1;
    if (magnitude_bits >= WIDE_BITS) return f;
    const wide limit = (wide)1 << magnitude_bits;
    f.units = f.units >= limit ? limit - 1 : f.units < -limit ? -limit : f.units;
    return f;
}

epi_value epi_fix(epi_ctx *cx, double x, int bits, int integer_bits) {
    if (bits < 1) epi_raise(cx, "a fixed-point format needs at least one bit, not %d", bits);
    if (isnan(x)) epi_raise(cx, "NaN has no fixed-point value");
    if (bits > WIDEST_FORMAT || llabs(integer_bits) > WIDEST_FORMAT) too_wide(cx);
    const double limit = ldexp(1, WIDE_BITS - 1), units = rint(ldexp(x, bits - integer_bits));
    if (bits > WIDE_BITS && fabs(units) > limit) too_wide(cx);
    const fixed f = {(wide)fmax(-limit, fmin(units, limit)), integer_bits, bits - integer_bits};
    return pack(cx, saturated(f));
}

epi_fix_format epi_fix_format_of(epi_value v) {
    const fixed f = unpack(v);
    return (epi_fix_format){(int)(f.integer_bits + f.fraction_bits), (int)f.integer_bits};
}

double epi_fix_real(epi_value v) {
    const fixed f = unpack(v);
    return ldexp((double)f.units, (int)-f.fraction_bits);
}

static int64_t larger(int64_t a, int64_t b) { return a > b ? a : b; }

/* Rewrites f with more fraction bits. Returns false if its units then overflow. */
static bool refine(fixed *f, int64_t fraction_bits) {
    const int64_t shift = fraction_bits - f->fraction_bits;
    f->fraction_bits = fraction_bits;
    if (!f->units) return true;
    return shift < WIDE_BITS && !__builtin_mul_overflow(f->units, (wide)1 << shift, &f->units);
}

/* Halves go to the even neighbour. */
static bool divide_to_nearest(wide a, wide b, wide *quotient) {
    if (b < 0 && (__builtin_sub_overflow(0, a, &a) || __builtin_sub_overflow(0, b, &b)))
        return false;
    const wide below = a / b - (a % b < 0), rest = a % b < 0 ? a % b + b : a % b;
    *quotient = below + (rest > b - rest || (rest == b - rest && below % 2));
    return true;
}

epi_value epi_fix_arithmetic(epi_ctx *cx, epi_operator op, epi_value a, epi_value b) {
    fixed x = unpack(a), y = unpack(b);
    fixed z = {0, larger(x.integer_bits, y.integer_bits), larger(x.fraction_bits, y.fraction_bits)};
    bool fits;
    if (op == EPI_MULTIPLY) {
        z = (fixed){0, x.integer_bits + y.integer_bits, x.fraction_bits + y.fraction_bits};
        fits = !__builtin_mul_overflow(x.units, y.units, &z.units);
    } else if (op == EPI_DIVIDE) {
        if (!y.units) epi_raise(cx, "fixed-point division by zero");
        const int64_t common = larger(x.fraction_bits - z.fraction_bits, y.fraction_bits);
        fits = refine(&x, common + z.fraction_bits) && refine(&y, common) &&
               divide_to_nearest(x.units, y.units, &z.units);
    } else {
        z.integer_bits++;
        fits = refine(&x, z.fraction_bits) && refine(&y, z.fraction_bits) &&
               !(op == EPI_ADD ? __builtin_add_overflow(x.units, y.units, &z.units)
                               : __builtin_sub_overflow(x.units, y.units, &z.units));
    }
    if (!fits) too_wide(cx);
    return pack(cx, saturated(z));
}

int epi_fix_compare(epi_value a, epi_value b) {
    fixed x = unpack(a), y = unpack(b);
    if (x.fraction_bits > y.fraction_bits) return -epi_fix_compare(b, a);
    const int sign = x.units < 0 ? -1 : 1;
    if (!refine(&x, y.fraction_bits)) return sign;
    return (x.units > y.units) - (x.units < y.units);
}
