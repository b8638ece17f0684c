/* Least positive roots of polynomials up to the third degree. */
#include "kernel/quantized/roots.h"

#include <stdbool.h>

enum { MOST_REFINEMENTS = 2000 };

static double value(const double *p, double s) { return p[0] + s * (p[1] + s * (p[2] + s * p[3])); }
static bool same_sign(double x, double y) { return (x > 0 && y > 0) || (x < 0 && y < 0); }

/* The positive ones, in order; infinite where there are fewer than two. */
static void stationary_points(const double *p, double points[2]) {
    const double a = p[3], b = p[2], c = p[1], discriminant = b * b - 3 * a * c;
    points[0] = discriminant == 0 ? epi_if_positive(-b / (3 * a)) : INFINITY;
    points[1] = INFINITY;
    if (!(discriminant > 0)) return;
    const double w = b > 0 ? -b - sqrt(discriminant) : -b + sqrt(discriminant);
    const double r = epi_if_positive(w / (3 * a)), s = epi_if_positive(c / w);
    points[0] = epi_lesser(r, s);
    points[1] = r < s ? s : r;
}

static double refine(const double *p, double low, double high, double residual, double width) {
    for (int i = 0; i < MOST_REFINEMENTS; i++) {
        const double from = fabs(value(p, low)) < fabs(value(p, high)) ? low : high;
        const double slope = p[1] + from * (2 * p[2] + from * (3 * p[3]));
        double s = from - value(p, from) / slope;
        if (!(s > low && s < high)) s = low + 0.5 * (high - low);
        *(same_sign(value(p, s), value(p, low)) ? &low : &high) = s;
        if (fabs(value(p, s)) <= residual || high - low < width * high) break;
    }
    return low > 0 && fabs(value(p, low)) < fabs(value(p, high)) ? low : high;
}

double epi_least_positive_root(const double p[4], double residual, double relative_width) {
    if (p[3] == 0) return epi_quadratic_root(p[2], p[1], p[0]);
    if (p[0] == 0) return epi_quadratic_root(p[3], p[2], p[1]);
    double low = 0, ends[2];
    stationary_points(p, ends);
    for (int i = 0; i < 2 && isfinite(ends[i]); low = ends[i++]) {
        if (value(p, ends[i]) == 0) return ends[i];
        if (!same_sign(value(p, low), value(p, ends[i])))
            return refine(p, low, ends[i], residual, relative_width);
    }
    if (same_sign(value(p, low), p[3]))
        return low > 0 && fabs(value(p, low)) <= residual ? low : INFINITY;
    double step = 1 + low * 1e-4;
    while (same_sign(value(p, low + step), value(p, low)) && isfinite(step)) step *= 2;
    return refine(p, low, low + step, residual, relative_width);
}
