/* Least positive roots. The iterates are Ptolemy II's, since they show in its event times. */
#ifndef EPI_KERNEL_QUANTIZED_ROOTS_H
#define EPI_KERNEL_QUANTIZED_ROOTS_H

#include <math.h>

static inline double epi_if_positive(double s) { return s > 0 ? s : INFINITY; }
static inline double epi_lesser(double a, double b) { return a < b ? a : b; }

/* Of a s² + b s + c. Infinite if there is none. */
static inline double epi_quadratic_root(double a, double b, double c) {
    if (a == 0) return epi_if_positive(-c / b);
    const double discriminant = b * b - 4 * a * c;
    if (discriminant < 0) return INFINITY;
    if (discriminant == 0) return epi_if_positive(-0.5 * b / a);
    const double w = 0.5 * (b > 0 ? -b - sqrt(discriminant) : -b + sqrt(discriminant));
    return epi_lesser(epi_if_positive(w / a), epi_if_positive(c / w));
}

/* p[0] + p[1] s + p[2] s² + p[3] s³. A cubic's root is refined until |p| is within `residual` or
 * its bracket within `relative_width`. Infinite if there is none. */
double epi_least_positive_root(const double p[4], double residual, double relative_width);

#endif
