/* Shifting, fitting and bounding cubics. */
#include "actors/fmu/polynomial.h"

#include <gsl/gsl_poly.h>
#include <math.h>

/* The time of an escape need not be sharp, since it only schedules a step. */
#define SHARPNESS 1e-3

epi_cubic epi_cubic_shifted(const epi_cubic *p, double h) {
    const double *c = p->c;
    return (epi_cubic){
        {epi_cubic_at(p, h), c[1] + h * (2 * c[2] + 3 * h * c[3]), c[2] + 3 * h * c[3], c[3]}};
}

epi_cubic epi_cubic_through(const double *samples, int count, double spacing) {
    double d[4] = {0};
    for (int i = 0; i < count; i++) d[i] = samples[i];
    for (int order = 1; order < count; order++)
        for (int i = count - 1; i >= order; i--) d[i] -= d[i - 1];
    return (epi_cubic){{d[0], (d[1] - d[2] / 2 + d[3] / 3) / spacing,
                        (d[2] - d[3]) / (2 * spacing * spacing),
                        d[3] / (6 * spacing * spacing * spacing)}};
}

/* Between its turning points p is monotonic, so it escapes at most once. */
double epi_cubic_escape(const epi_cubic *p, double bound, double horizon) {
    if (!(fabs(p->c[0]) < bound)) return 0;
    double ends[3] = {0};
    const int turns = gsl_poly_solve_quadratic(3 * p->c[3], 2 * p->c[2], p->c[1], ends, ends + 1);
    ends[turns] = horizon;
    double inside = 0;
    for (int i = 0; i <= turns; i++) {
        double outside = ends[i];
        if (!(outside > inside && outside <= horizon)) continue;
        if (fabs(epi_cubic_at(p, outside)) < bound) {
            inside = outside;
            continue;
        }
        for (int k = 0; k < 200 && outside - inside > SHARPNESS * outside; k++) {
            const double middle = (inside + outside) / 2;
            *(fabs(epi_cubic_at(p, middle)) < bound ? &inside : &outside) = middle;
        }
        return outside;
    }
    return horizon;
}
