/* Smooth tokens: boxing, extrapolation, alignment and the chain rule. */
#include "kernel/value/smooth.h"

epi_value epi_smooth_token(epi_ctx *cx, const epi_smooth *smooth) {
    if (smooth->order == EPI_PLAIN) return epi_double(smooth->d[0]);
    const epi_value v = epi_smooth_new(cx);
    memcpy(epi_box_bytes(v.box), smooth, sizeof *smooth);
    return v;
}

epi_smooth epi_smooth_at(const epi_smooth *smooth, epi_time t, double resolution) {
    epi_smooth s = *smooth;
    s.resolution = resolution;
    if (s.stamp != t)
        epi_extrapolate(smooth, epi_time_seconds(epi_time_add(t, -s.stamp), resolution), t,
                        resolution, &s);
    return s;
}

void epi_smooth_with_smooth(epi_dialect dialect, epi_operator op, const epi_smooth *a,
                            const epi_smooth *b, epi_smooth *c) {
    epi_smooth aligned;
    if (a->stamp > b->stamp) {
        aligned = epi_smooth_at(b, a->stamp, a->resolution > 0 ? a->resolution : b->resolution);
        b = &aligned;
    } else if (a->stamp < b->stamp) {
        aligned = epi_smooth_at(a, b->stamp, b->resolution > 0 ? b->resolution : a->resolution);
        /* Ptolemy II's see the left operand's derivatives as they were before alignment. */
        if (dialect == EPI_DIALECT_PTOLEMY &&
            (op == EPI_DIVIDE || (op == EPI_MULTIPLY && b->order)))
            memcpy(aligned.d + 1, a->d + 1, EPI_MAX_ORDER * sizeof *a->d);
        a = &aligned;
    }
    epi_smooth_aligned(dialect, op, a, b, c);
}

epi_value epi_calculate(epi_ctx *cx, epi_opcode op, epi_definition *define, const epi_value *x,
                        int count) {
    static const double factorials[] = {1, 1, 2, 6};
    epi_smooth result = epi_plain(0);
    for (int k = 0; k < count; k++) {
        if (x[k].kind != EPI_SMOOTH) continue;
        const epi_smooth *s = epi_smooth_of(x[k]);
        if (result.order == EPI_PLAIN || s->stamp > result.stamp) result.stamp = s->stamp;
        result.resolution = fmax(result.resolution, s->resolution);
        result.order = s->order > 0 || result.order > 0 ? EPI_MAX_ORDER : 0;
    }
    epi_series values[EPI_CALCULATOR_TERMS];
    epi_calculator c = {.order = result.order > 0 ? EPI_MAX_ORDER : 0, .values = values};
    epi_term terms[3] = {0};
    for (int k = 0; k < count; k++) {
        terms[k] = epi_calc_number(&c, epi_real(cx, x[k]));
        if (x[k].kind != EPI_SMOOTH) continue;
        const epi_smooth s = epi_smooth_at(epi_smooth_of(x[k]), result.stamp, result.resolution);
        for (int n = 0; n <= EPI_MAX_ORDER; n++) values[k].c[n] = s.d[n] / factorials[n];
    }
    const epi_term y = define ? define(&c, terms) : epi_calc(&c, op, terms[0], terms[1]);
    for (int n = 0; n <= c.order; n++) result.d[n] = values[y].c[n] * factorials[n];
    return epi_smooth_token(cx, &result);
}
