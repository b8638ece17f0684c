/* Arithmetic on doubles that carry derivatives, without boxing each result. Quantized-state event
 * times feed back into values, so every formula keeps Ptolemy II's order of operations, and its
 * departures from calculus. */
#ifndef EPI_KERNEL_SMOOTH_H
#define EPI_KERNEL_SMOOTH_H

#include "kernel/base/simd.h"
#include "kernel/value/value.h"

enum { EPI_PLAIN = -1 }; /* the `order` of a double that is not smooth */

static inline epi_smooth epi_plain(double x) { return (epi_smooth){.order = EPI_PLAIN, .d = {x}}; }
/* Any token that converts to double. */
static inline epi_smooth epi_smooth_from(epi_ctx *cx, epi_value v) {
    return v.kind == EPI_SMOOTH ? *epi_smooth_of(v) : epi_plain(epi_real(cx, v));
}

/* A smooth token whose box is the caller's to fill. */
static inline epi_value epi_smooth_new(epi_ctx *cx) {
    return (epi_value){.kind = EPI_SMOOTH, .box = epi_box_new(cx, 0, sizeof(epi_smooth))};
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

/* A value and its derivatives, less the stamp. Lanes past the order are zero. */
typedef struct {
    epi_lanes d;
    int64_t order;
} epi_jet;

_Static_assert(EPI_MAX_ORDER + 1 == EPI_LANES, "a jet fills the lanes");

/* Each of the following is c = a op b, for + - * and /. Any of the three may be plain, and the
 * result may take the place of an operand. */

EPI_SMOOTH_INLINE void epi_jet_sum(epi_operator op, const epi_jet *a, const epi_jet *b,
                                   epi_jet *c) {
    /* A plain operand is padded with -0.0, the one addend that keeps the sign of every zero. */
    static const epi_lanes padding[] = {
        {0}, {0}, {0, -0.0}, {0, -0.0, -0.0}, {0, -0.0, -0.0, -0.0}};
    const int64_t m = a->order, n = b->order;
    epi_lanes x = a->d, y = b->d;
    if (m == EPI_PLAIN)
        x = (epi_lanes)((epi_lane_bits)x | (epi_lane_bits)padding[n + 1]);
    else if (n == EPI_PLAIN && op == EPI_ADD)
        y = (epi_lanes)((epi_lane_bits)y | (epi_lane_bits)padding[m + 1]);
    c->d = op == EPI_ADD ? x + y : x - y;
    c->order = m > n ? m : n;
}

/* Ignores the derivatives of b. */
EPI_SMOOTH_INLINE void epi_jet_scale(epi_operator op, const epi_jet *a, const epi_jet *b,
                                     epi_jet *c) {
    static const epi_lane_bits used[] = {{-1}, {-1}, {-1, -1}, {-1, -1, -1}, {-1, -1, -1, -1}};
    const int64_t m = a->order, n = b->order;
    const epi_lanes all = op == EPI_MULTIPLY ? a->d * b->d[0] : a->d / b->d[0];
    c->d = (epi_lanes)((epi_lane_bits)all & used[m + 1]);
    c->order = op == EPI_MULTIPLY ? (m > n ? m : n) : m > 0 ? m : EPI_PLAIN;
}

/* Of two jets of order 1 or more. There are no binomial factors. */
EPI_SMOOTH_INLINE void epi_jet_product(const epi_jet *a, const epi_jet *b, epi_jet *c) {
    const double *x = (const double *)&a->d, *y = (const double *)&b->d;
    const int64_t m = a->order, n = b->order;
    const double d0 = x[0] * y[0], d1 = x[0] * y[1] + x[1] * y[0];
    double d2 = (n > 1 ? x[0] * y[2] : 0) + x[1] * y[1], d3 = n > 2 ? x[0] * y[3] : 0;
    if (n > 1) d3 += x[1] * y[2];
    if (m > 1) {
        d2 += x[2] * y[0];
        d3 += x[2] * y[1];
    }
    if (m > 2) d3 += x[3] * y[0];
    c->d = (epi_lanes){d0, d1, d2, d3};
    c->order = m + n < EPI_MAX_ORDER ? m + n : EPI_MAX_ORDER;
}

EPI_SMOOTH_INLINE void epi_jet_combine(epi_operator op, const epi_jet *a, const epi_jet *b,
                                       epi_jet *c) {
    if (op == EPI_ADD || op == EPI_SUBTRACT)
        epi_jet_sum(op, a, b, c);
    else if (op == EPI_DIVIDE || b->order <= 0)
        epi_jet_scale(op, a, b, c);
    else if (a->order <= 0)
        epi_jet_scale(op, b, a, c);
    else
        epi_jet_product(a, b, c);
}

/* Of tokens that have one stamp, if they have any. */
EPI_SMOOTH_INLINE void epi_smooth_aligned(epi_operator op, const epi_smooth *a, const epi_smooth *b,
                                          epi_smooth *c) {
    const bool left_leads = op == EPI_ADD || op == EPI_SUBTRACT
                                ? a->order > b->order
                                : a->order != EPI_PLAIN && (op == EPI_DIVIDE || b->order <= 0);
    epi_jet x = {EPI_LANES_AT(a->d), a->order}, y = {EPI_LANES_AT(b->d), b->order};
    epi_jet_combine(op, &x, &y, &x);
    c->stamp = left_leads ? a->stamp : b->stamp;
    c->resolution = left_leads ? a->resolution : b->resolution;
    c->order = x.order;
    EPI_LANES_AT(c->d) = x.d;
}

EPI_SMOOTH_INLINE void epi_smooth_with_plain(epi_operator op, const epi_smooth *a, double b,
                                             epi_smooth *c) {
    const epi_smooth plain = epi_plain(b);
    epi_smooth_aligned(op, a, &plain, c);
}

EPI_SMOOTH_INLINE void epi_plain_with_smooth(epi_operator op, double a, const epi_smooth *b,
                                             epi_smooth *c) {
    const epi_smooth plain = epi_plain(a);
    epi_smooth_aligned(op, &plain, b, c);
}

void epi_smooth_with_smooth(epi_operator op, const epi_smooth *a, const epi_smooth *b,
                            epi_smooth *c);

#endif
