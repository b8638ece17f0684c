/* Smooth tokens: boxing, extrapolation and alignment. */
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

void epi_smooth_with_smooth(epi_operator op, const epi_smooth *a, const epi_smooth *b,
                            epi_smooth *c) {
    epi_smooth aligned;
    if (a->stamp > b->stamp) {
        aligned = epi_smooth_at(b, a->stamp, a->resolution > 0 ? a->resolution : b->resolution);
        b = &aligned;
    } else if (a->stamp < b->stamp) {
        aligned = epi_smooth_at(a, b->stamp, b->resolution > 0 ? b->resolution : a->resolution);
        /* These see the left operand's derivatives as they were before alignment. */
        if (op == EPI_DIVIDE || (op == EPI_MULTIPLY && b->order))
            memcpy(aligned.d + 1, a->d + 1, EPI_MAX_ORDER * sizeof *a->d);
        a = &aligned;
    }
    epi_smooth_aligned(op, a, b, c);
}
