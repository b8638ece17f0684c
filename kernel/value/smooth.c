/* Smooth tokens. Quantized-state event times feed back into values, so every formula here keeps
 * Ptolemy II's order of operations, and its departures from calculus. */
#include "kernel/value/smooth.h"

epi_value epi_smooth_token(epi_ctx *cx, const epi_smooth *smooth) {
    if (smooth->order == EPI_PLAIN) return epi_double(smooth->d[0]);
    epi_box *box = epi_box_new(cx, 0, sizeof *smooth);
    memcpy(epi_box_bytes(box), smooth, sizeof *smooth);
    return (epi_value){.kind = EPI_SMOOTH, .box = box};
}

static inline void extrapolate(epi_smooth *s, epi_time t, double resolution) {
    s->resolution = resolution;
    if (s->stamp == t) return;
    const double h = epi_time_seconds(epi_time_add(t, -s->stamp), resolution), w2 = h * h / 2;
    double *d = s->d;
    s->stamp = t;
    if (s->order == 1) {
        d[0] += d[1] * h;
    } else if (s->order == 2) {
        d[0] = d[0] + d[1] * h + d[2] * w2;
        d[1] += d[2] * h;
    } else if (s->order == 3) {
        d[0] = d[0] + d[1] * h + d[2] * w2 + d[3] * (h * w2 / 3);
        d[1] = d[1] + d[2] * h + d[3] * w2;
        d[2] += d[3] * h;
    }
}

epi_smooth epi_smooth_at(const epi_smooth *smooth, epi_time t, double resolution) {
    epi_smooth s = *smooth;
    extrapolate(&s, t, resolution);
    return s;
}

void epi_smooth_with_plain(epi_operator op, const epi_smooth *a, double b, epi_smooth *c) {
    *c = *a;
    if (op == EPI_MULTIPLY) {
        for (int k = 0; k <= a->order; k++) c->d[k] *= b;
    } else if (op == EPI_DIVIDE) {
        for (int k = 0; k <= a->order; k++) c->d[k] /= b;
        if (!a->order) c->order = EPI_PLAIN;
    } else {
        c->d[0] = op == EPI_ADD ? a->d[0] + b : a->d[0] - b;
    }
}

void epi_plain_with_smooth(epi_operator op, double a, const epi_smooth *b, epi_smooth *c) {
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
static void multiply(const epi_smooth *a, const epi_smooth *b, epi_smooth *c) {
    const int64_t order = a->order + b->order;
    *c = (epi_smooth){b->stamp, order < EPI_MAX_ORDER ? order : EPI_MAX_ORDER, {0}, b->resolution};
    for (int k = 0; k <= b->order; k++) c->d[k] = a->d[0] * b->d[k];
    for (int i = 1; i <= a->order; i++)
        for (int j = 0; j <= b->order && i + j <= EPI_MAX_ORDER; j++)
            c->d[i + j] += a->d[i] * b->d[j];
}

/* Of two tokens with one stamp. A quotient ignores the derivatives of the divisor. */
static void combine(epi_operator op, const epi_smooth *a, const epi_smooth *b, epi_smooth *c) {
    if (op == EPI_ADD || op == EPI_SUBTRACT) {
        *c = *(a->order > b->order ? a : b);
        for (int k = 0; k <= c->order; k++)
            c->d[k] = op == EPI_ADD ? a->d[k] + b->d[k] : a->d[k] - b->d[k];
    } else if (op == EPI_DIVIDE || !b->order) {
        epi_smooth_with_plain(op, a, b->d[0], c);
    } else if (!a->order) {
        epi_smooth_with_plain(op, b, a->d[0], c);
    } else {
        multiply(a, b, c);
    }
}

void epi_smooth_with_smooth(epi_operator op, const epi_smooth *a, const epi_smooth *b,
                            epi_smooth *c) {
    epi_smooth aligned;
    if (a->stamp > b->stamp) {
        aligned = *b;
        extrapolate(&aligned, a->stamp, a->resolution > 0 ? a->resolution : b->resolution);
        b = &aligned;
    } else if (a->stamp < b->stamp) {
        aligned = *a;
        extrapolate(&aligned, b->stamp, b->resolution > 0 ? b->resolution : a->resolution);
        /* These see the left operand's derivatives as they were before alignment. */
        if (op == EPI_DIVIDE || (op == EPI_MULTIPLY && b->order))
            memcpy(aligned.d + 1, a->d + 1, EPI_MAX_ORDER * sizeof *a->d);
        a = &aligned;
    }
    combine(op, a, b, c);
}
