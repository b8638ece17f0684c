/* An axis made definite: its range and its ticks. */
#ifndef EPI_OUTPUT_SCALE_H
#define EPI_OUTPUT_SCALE_H

#include "output/figure/figure.h"

#include <math.h>

typedef struct {
    double value;
    const char *label;
} epi_tick;

typedef struct {
    bool logarithmic;
    double low, high;  /* of a logarithmic scale, the exponents */
    double start, end; /* where those lie in the picture; the caller sets them */
    EPI_VECTOR(epi_tick) ticks;
} epi_scale;

/* Covers [low, high], which is empty if low > high, with about `ticks` round numbers. */
epi_scale epi_scale_of(epi_ctx *cx, const epi_axis *axis, double low, double high, int ticks);
/* A number by itself, such as 0.25 or 2×10⁻⁶. */
const char *epi_number_label(epi_ctx *cx, double value);
/* Whether values differ by no more than a solver's drift, and so are drawn as a constant. */
static inline bool epi_is_level(double low, double high) {
    return !(high - low > 1e-6 * fmax(fabs(low), fabs(high)));
}
/* Where a value lies in the picture. It is not finite if the scale cannot show the value. */
double epi_scale_place(const epi_scale *scale, double value);

#endif
