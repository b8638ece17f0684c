/* An axis made definite: its range and its ticks. */
#ifndef EPI_OUTPUT_SCALE_H
#define EPI_OUTPUT_SCALE_H

#include "output/figure/figure.h"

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
/* Where a value lies in the picture. It is not finite if the scale cannot show the value. */
double epi_scale_place(const epi_scale *scale, double value);

#endif
