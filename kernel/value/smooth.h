/* Arithmetic on doubles that carry derivatives, without boxing each result. Quantized-state event
 * times feed back into values, so every formula keeps Ptolemy II's order of operations. Only its
 * dialect keeps its departures from calculus. */
#ifndef EPI_KERNEL_SMOOTH_H
#define EPI_KERNEL_SMOOTH_H

#include "kernel/base/simd.h"
#include "kernel/tape/calculator.h"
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

/* A jet is a value and its derivatives, in lanes. Those past its order are zero. */
_Static_assert(EPI_MAX_ORDER + 1 == EPI_LANES, "a jet fills the lanes");

/* How to compute a op b, for + - * and /, on jets of the orders m and n. */
typedef struct {
    uint8_t
        op; /* or one of the next, since EPI_MULTIPLY and EPI_DIVIDE ignore the derivatives of b */
    int8_t m, n;
} epi_jet_rule;
enum { EPI_JET_PRODUCT = EPI_DIVIDE + 1, EPI_JET_QUOTIENT, EPI_JET_PTOLEMY_PRODUCT };

typedef struct {
    epi_jet_rule rule;
    bool swaps; /* the rule takes b first */
    int order;  /* of the result */
} epi_jet_plan;

EPI_SMOOTH_INLINE epi_jet_plan epi_jet_plan_of(epi_dialect dialect, epi_operator op, int m, int n) {
    const bool swaps = op == EPI_ADD ? n == EPI_PLAIN : op == EPI_MULTIPLY && m <= 0 && n > 0;
    epi_jet_plan plan = {
        {op, (int8_t)(swaps ? n : m), (int8_t)(swaps ? m : n)}, swaps, m > n ? m : n};
    if (op == EPI_DIVIDE && dialect == EPI_DIALECT_PTOLEMY) {
        plan.order = m > 0 ? m : EPI_PLAIN;
    } else if (op == EPI_DIVIDE && n > 0) {
        plan.rule.op = EPI_JET_QUOTIENT;
        plan.order = EPI_MAX_ORDER;
    }
    if (op == EPI_MULTIPLY && m > 0 && n > 0) {
        plan.rule.op = dialect == EPI_DIALECT_PTOLEMY ? EPI_JET_PTOLEMY_PRODUCT : EPI_JET_PRODUCT;
        plan.order = m + n < EPI_MAX_ORDER ? m + n : EPI_MAX_ORDER;
    }
    /* Of a sum's orders, only the one that a plain left operand is padded to matters. */
    if ((op == EPI_ADD || op == EPI_SUBTRACT) && plan.rule.m != EPI_PLAIN) plan.rule.n = 0;
    return plan;
}

/* Leibniz's rule. */
EPI_SMOOTH_INLINE void epi_jet_product(const double *x, const double *y, epi_lanes *c) {
    *c = (epi_lanes){x[0] * y[0], x[0] * y[1] + x[1] * y[0],
                     x[0] * y[2] + 2 * x[1] * y[1] + x[2] * y[0],
                     x[0] * y[3] + 3 * (x[1] * y[2] + x[2] * y[1]) + x[3] * y[0]};
}

EPI_SMOOTH_INLINE void epi_jet_quotient(const double *x, const double *y, epi_lanes *c) {
    const double d0 = x[0] / y[0], d1 = (x[1] - d0 * y[1]) / y[0];
    const double d2 = (x[2] - 2 * d1 * y[1] - d0 * y[2]) / y[0];
    *c = (epi_lanes){d0, d1, d2, (x[3] - 3 * (d2 * y[1] + d1 * y[2]) - d0 * y[3]) / y[0]};
}

/* There are no binomial factors. */
EPI_SMOOTH_INLINE void epi_jet_ptolemy_product(const epi_jet_rule *rule, const double *x,
                                               const double *y, epi_lanes *c) {
    const int m = (int)rule->m, n = (int)rule->n;
    const double d0 = x[0] * y[0], d1 = x[0] * y[1] + x[1] * y[0];
    double d2 = (n > 1 ? x[0] * y[2] : 0) + x[1] * y[1], d3 = n > 2 ? x[0] * y[3] : 0;
    if (n > 1) d3 += x[1] * y[2];
    if (m > 1) {
        d2 += x[2] * y[0];
        d3 += x[2] * y[1];
    }
    if (m > 2) d3 += x[3] * y[0];
    *c = (epi_lanes){d0, d1, d2, d3};
}

/* The result may take the place of an operand. */
EPI_SMOOTH_INLINE void epi_jet_apply(const epi_jet_rule *rule, const epi_lanes *a,
                                     const epi_lanes *b, epi_lanes *c) {
    /* A plain operand is padded with -0.0, the one addend that keeps the sign of every zero. */
    static const epi_lanes padding[] = {
        {0}, {0}, {0, -0.0}, {0, -0.0, -0.0}, {0, -0.0, -0.0, -0.0}};
    static const epi_lane_bits used[] = {{-1}, {-1}, {-1, -1}, {-1, -1, -1}, {-1, -1, -1, -1}};
    if (rule->op == EPI_ADD || rule->op == EPI_SUBTRACT) {
        const epi_lanes x = (epi_lanes)((epi_lane_bits)*a | (epi_lane_bits)padding[rule->n + 1]);
        *c = rule->op == EPI_ADD ? x + *b : x - *b;
    } else if (rule->op == EPI_JET_PRODUCT) {
        epi_jet_product((const double *)a, (const double *)b, c);
    } else if (rule->op == EPI_JET_QUOTIENT) {
        epi_jet_quotient((const double *)a, (const double *)b, c);
    } else if (rule->op == EPI_JET_PTOLEMY_PRODUCT) {
        epi_jet_ptolemy_product(rule, (const double *)a, (const double *)b, c);
    } else {
        const epi_lanes all = rule->op == EPI_MULTIPLY ? *a * (*b)[0] : *a / (*b)[0];
        *c = (epi_lanes)((epi_lane_bits)all & used[rule->m + 1]);
    }
}

/* Of tokens that have one stamp, if they have any. */
EPI_SMOOTH_INLINE void epi_smooth_aligned(epi_dialect dialect, epi_operator op, const epi_smooth *a,
                                          const epi_smooth *b, epi_smooth *c) {
    const bool left_leads = op == EPI_ADD || op == EPI_SUBTRACT
                                ? a->order > b->order
                                : a->order != EPI_PLAIN && (op == EPI_DIVIDE || b->order <= 0);
    const epi_jet_plan plan = epi_jet_plan_of(dialect, op, (int)a->order, (int)b->order);
    epi_jet_apply(&plan.rule, (const epi_lanes *)(plan.swaps ? b : a)->d,
                  (const epi_lanes *)(plan.swaps ? a : b)->d, (epi_lanes *)c->d);
    c->stamp = left_leads ? a->stamp : b->stamp;
    c->resolution = left_leads ? a->resolution : b->resolution;
    c->order = plan.order;
}

EPI_SMOOTH_INLINE void epi_smooth_with_plain(epi_dialect dialect, epi_operator op,
                                             const epi_smooth *a, double b, epi_smooth *c) {
    const epi_smooth plain = epi_plain(b);
    epi_smooth_aligned(dialect, op, a, &plain, c);
}

EPI_SMOOTH_INLINE void epi_plain_with_smooth(epi_dialect dialect, epi_operator op, double a,
                                             const epi_smooth *b, epi_smooth *c) {
    const epi_smooth plain = epi_plain(a);
    epi_smooth_aligned(dialect, op, &plain, b, c);
}

void epi_smooth_with_smooth(epi_dialect dialect, epi_operator op, const epi_smooth *a,
                            const epi_smooth *b, epi_smooth *c);

/* An operation, or else a definition, on up to three real numbers. The result has derivatives, by
 * the chain rule, if any of them has. */
epi_value epi_calculate(epi_ctx *cx, epi_opcode op, epi_definition *define, const epi_value *x,
                        int count);

#endif
