/* Arithmetic on doubles that carry derivatives, without boxing each result. Quantized-state event
 * times feed back into values, so every formula keeps Ptolemy II's order of operations, and its
 * departures from calculus. */
#ifndef EPI_KERNEL_SMOOTH_H
#define EPI_KERNEL_SMOOTH_H

#include "kernel/value/value.h"

enum { EPI_PLAIN = -1 }; /* the `order` of a double that is not smooth */

static inline epi_smooth epi_plain(double x) { return (epi_smooth){.order = EPI_PLAIN, .d = {x}}; }
/* Any token that converts to double. */
static inline epi_smooth epi_smooth_from(epi_ctx *cx, epi_value v) {
    return v.kind == EPI_SMOOTH ? *epi_smooth_of(v) : epi_plain(epi_real(cx, v));
}

/* Once inlined with a constant `op`, these leave only that operator's code. */
#define EPI_SMOOTH_INLINE static inline __attribute__((always_inline))

/* Makes `to` the token `from`, extrapolated by h seconds to time t. */
EPI_SMOOTH_INLINE void epi_extrapolate(const epi_smooth *from, double h, epi_time t,
                                       double resolution, epi_smooth *to) {
    double d0 = from->d[0], d1 = from->d[1], d2 = from->d[2];
    const double d3 = from->d[3], w2 = h * h / 2;
    if (from->order == 1) {
        d0 += d1 * h;
    } else if (from->order == 2) {
        d0 = d0 + d1 * h + d2 * w2;
        d1 += d2 * h;
    } else if (from->order == 3) {
        d0 = d0 + d1 * h + d2 * w2 + d3 * (h * w2 / 3);
        d1 = d1 + d2 * h + d3 * w2;
        d2 += d3 * h;
    }
    *to = (epi_smooth){t, from->order, {d0, d1, d2, d3}, resolution};
}

/* Each of the following is c = a op b, for + - * and /. The result may be plain, and may take the
 * place of an operand. */

EPI_SMOOTH_INLINE void epi_smooth_with_plain(epi_operator op, const epi_smooth *a, double b,
                                             epi_smooth *c) {
    const int64_t order = a->order;
    double d[EPI_MAX_ORDER + 1] = {a->d[0], a->d[1], a->d[2], a->d[3]};
    if (op == EPI_ADD || op == EPI_SUBTRACT) {
        d[0] = op == EPI_ADD ? d[0] + b : d[0] - b;
    } else {
#pragma GCC unroll 4
        for (int k = 0; k <= EPI_MAX_ORDER; k++)
            if (k == 0 || k <= order) d[k] = op == EPI_MULTIPLY ? d[k] * b : d[k] / b;
    }
    *c = (epi_smooth){a->stamp,
                      op == EPI_DIVIDE && !order ? EPI_PLAIN : order,
                      {d[0], d[1], d[2], d[3]},
                      a->resolution};
}

EPI_SMOOTH_INLINE void epi_plain_with_smooth(epi_operator op, double a, const epi_smooth *b,
                                             epi_smooth *c) {
    if (op == EPI_DIVIDE) {
        *c = epi_plain(a / b->d[0]);
    } else if (op == EPI_SUBTRACT) {
        epi_smooth_with_plain(EPI_MULTIPLY, b, -1, c);
        c->d[0] += a;
    } else {
        epi_smooth_with_plain(op, b, a, c);
    }
}

/* Of two tokens of order 1 or more. There are no binomial factors. */
EPI_SMOOTH_INLINE void epi_smooth_product(const epi_smooth *a, const epi_smooth *b, epi_smooth *c) {
    const double *x = a->d, *y = b->d;
    const int64_t m = a->order, n = b->order;
    const double d0 = x[0] * y[0], d1 = x[0] * y[1] + x[1] * y[0];
    double d2 = (n > 1 ? x[0] * y[2] : 0) + x[1] * y[1], d3 = n > 2 ? x[0] * y[3] : 0;
    if (n > 1) d3 += x[1] * y[2];
    if (m > 1) {
        d2 += x[2] * y[0];
        d3 += x[2] * y[1];
    }
    if (m > 2) d3 += x[3] * y[0];
    *c = (epi_smooth){
        b->stamp, m + n < EPI_MAX_ORDER ? m + n : EPI_MAX_ORDER, {d0, d1, d2, d3}, b->resolution};
}

/* Of two tokens with one stamp. A quotient ignores the derivatives of the divisor. */
EPI_SMOOTH_INLINE void epi_smooth_aligned(epi_operator op, const epi_smooth *a, const epi_smooth *b,
                                          epi_smooth *c) {
    if (op == EPI_ADD || op == EPI_SUBTRACT) {
        const epi_smooth *longer = a->order > b->order ? a : b;
        double d[EPI_MAX_ORDER + 1];
        for (int k = 0; k <= EPI_MAX_ORDER; k++)
            d[k] = op == EPI_ADD ? a->d[k] + b->d[k] : a->d[k] - b->d[k];
        *c = (epi_smooth){
            longer->stamp, longer->order, {d[0], d[1], d[2], d[3]}, longer->resolution};
    } else if (op == EPI_DIVIDE || !b->order) {
        epi_smooth_with_plain(op, a, b->d[0], c);
    } else if (!a->order) {
        epi_smooth_with_plain(op, b, a->d[0], c);
    } else {
        epi_smooth_product(a, b, c);
    }
}

void epi_smooth_with_smooth(epi_operator op, const epi_smooth *a, const epi_smooth *b,
                            epi_smooth *c);

#endif
