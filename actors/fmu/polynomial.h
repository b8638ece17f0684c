/* Cubics in the time since some instant, as quantized-state integration uses them. */
#ifndef EPI_ACTORS_FMU_POLYNOMIAL_H
#define EPI_ACTORS_FMU_POLYNOMIAL_H

typedef struct {
    double c[4];
} epi_cubic;

static inline double epi_cubic_at(const epi_cubic *p, double h) {
    return p->c[0] + h * (p->c[1] + h * (p->c[2] + h * p->c[3]));
}
/* The same curve, counted from h later. */
epi_cubic epi_cubic_shifted(const epi_cubic *p, double h);
/* The curve of least degree through `count` samples, `spacing` apart from 0. */
epi_cubic epi_cubic_through(const double *samples, int count, double spacing);
/* The first time at which |p| reaches `bound`, or `horizon` if that is sooner. */
double epi_cubic_escape(const epi_cubic *p, double bound, double horizon);

#endif
