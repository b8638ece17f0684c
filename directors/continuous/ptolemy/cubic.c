/* Hermite's cubic over a step, which Ptolemy II's solvers do not have of their own. */
#include "directors/continuous/ptolemy/ptolemy.h"

#include "kernel/base/simd.h"

epi_cubic epi_cubic_new(const epi_engine *e) {
    const ptrdiff_t n = e->states.count;
    double *all = EPI_NEW(e->self->cx, double, 4 * n);
    return (epi_cubic){(int)n,     e->self->run->resolution, 0, 0, all, all + n, all + 2 * n,
                       all + 3 * n};
}

EPI_WIDE static epi_time capture(const epi_engine *e, double *x, double *f) {
    memcpy(x, e->states.trial, (size_t)e->states.count * sizeof *x);
    epi_gather(f, e->registers.values, e->states.rates, e->states.count);
    for (int i = 0; e->awake.shapers && i < e->states.count; i++) f[i] = epi_engine_rate(e, i);
    return e->self->inside->now.time;
}

void epi_cubic_begin(epi_cubic *c, const epi_engine *e) { c->start = capture(e, c->x0, c->f0); }
void epi_cubic_end(epi_cubic *c, const epi_engine *e) { c->end = capture(e, c->x1, c->f1); }

void epi_cubic_at(const epi_cubic *c, epi_time t, double *x) {
    const double h = epi_time_seconds(c->end - c->start, c->resolution);
    const double s = epi_time_seconds(t - c->start, c->resolution) / h;
    for (int i = 0; i < c->count; i++) {
        const double rise = c->x1[i] - c->x0[i];
        const double bow = (1 - s) * (h * c->f0[i] - rise) - s * (h * c->f1[i] - rise);
        x[i] = t == c->end ? c->x1[i] : c->x0[i] + s * (rise + (1 - s) * bow);
    }
}
