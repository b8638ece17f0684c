/* Smooth tokens. Quantized-state event times feed back into values, so every formula here keeps
 * Ptolemy II's order of operations, and its departures from calculus. */
#include "kernel/value/smooth.h"

epi_value epi_smooth_token(epi_ctx *cx, const epi_smooth *smooth) {
    if (smooth->order == EPI_PLAIN) return epi_double(smooth->d[0]);
    epi_box *box = epi_box_new(cx, 0, sizeof *smooth);
    memcpy(epi_box_bytes(box), smooth, sizeof *smooth);
    return (epi_value){.kind = EPI_SMOOTH, .box = box};
}

epi_smooth epi_smooth_at(const epi_smooth *smooth, epi_time t, double resolution) {
    epi_smooth s = *smooth;
    s.resolution = resolution;
    if (s.stamp == t) return s;
    const double h = epi_time_seconds(epi_time_add(t, -s.stamp), resolution);
    const double w2 = h * h / 2, weights[] = {1, h, w2, h * w2 / 3};
    for (int k = 0; k < s.order; k++)
        for (int j = k + 1; j <= s.order; j++) s.d[k] += s.d[j] * weights[j - k];
    s.stamp = t;
    return s;
}

/* The value `x`, with the stamp of `s` and its derivatives times a factor. */
static epi_smooth scaled(epi_smooth s, double x, double factor) {
    s.d[0] = x;
    for (int k = 1; k <= s.order; k++) s.d[k] *= factor;
    return s;
}

static epi_smooth sum(epi_smooth a, const epi_smooth *b, double sign) {
    const double x = a.d[0] + sign * b->d[0];
    if (a.order == EPI_PLAIN) return scaled(*b, x, sign);
    a.d[0] = x;
    for (int k = 1; k <= b->order; k++)
        a.d[k] = k <= a.order ? a.d[k] + sign * b->d[k] : sign * b->d[k];
    if (b->order > a.order) a.order = b->order;
    return a;
}

/* There are no binomial factors, and the left derivatives are those from before alignment. */
static epi_smooth product(epi_smooth a, const epi_smooth *b, const epi_smooth *unaligned) {
    const double x = a.d[0] * b->d[0];
    if (b->order <= 0 && a.order != EPI_PLAIN) return scaled(a, x, b->d[0]);
    if (a.order <= 0) return scaled(*b, x, a.d[0]);
    epi_smooth c = {a.stamp, a.order + b->order, {x}, a.resolution};
    if (c.order > EPI_MAX_ORDER) c.order = EPI_MAX_ORDER;
    for (int i = 0; i <= a.order; i++)
        for (int j = i ? 0 : 1; j <= b->order && i + j <= c.order; j++)
            c.d[i + j] += (i ? unaligned->d[i] : a.d[0]) * b->d[j];
    return c;
}

/* The derivatives of the divisor are ignored. */
static epi_smooth quotient(epi_smooth a, double divisor, const epi_smooth *unaligned) {
    a.d[0] /= divisor;
    for (int k = 1; k <= a.order; k++) a.d[k] = unaligned->d[k] / divisor;
    return a.order > 0 ? a : epi_plain(a.d[0]);
}

epi_smooth epi_smooth_arithmetic(epi_operator op, const epi_smooth *a, const epi_smooth *b) {
    if (op == EPI_MODULO) return epi_plain(fmod(a->d[0], b->d[0]));
    epi_smooth left = *a, right;
    if (a->order != EPI_PLAIN && b->order != EPI_PLAIN && a->stamp != b->stamp) {
        const double resolution = a->resolution > 0 ? a->resolution : b->resolution;
        if (a->stamp < b->stamp) {
            left = epi_smooth_at(a, b->stamp, resolution);
        } else {
            right = epi_smooth_at(b, a->stamp, resolution);
            b = &right;
        }
    }
    switch (op) {
    case EPI_ADD: return sum(left, b, 1);
    case EPI_SUBTRACT: return sum(left, b, -1);
    case EPI_MULTIPLY: return product(left, b, a);
    default: return quotient(left, b->d[0], a);
    }
}
