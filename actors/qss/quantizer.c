/* Fitting, quantizing and predicting one state. */
#include "actors/qss/quantizer.h"

#include "kernel/quantized/roots.h"

static double horner(const epi_polynomial *p, double h) {
    return p->c[0] + h * (p->c[1] + h * (p->c[2] + h * p->c[3]));
}

static double since(const epi_quantizer *z, epi_time t, epi_time anchor) {
    return (double)(t - anchor) * z->resolution;
}

static double quantum(const epi_quantizer *z) {
    const double relative = z->relative_quantum * fabs(z->q.c[0]);
    return relative > z->absolute_quantum ? relative : z->absolute_quantum;
}

double epi_quantizer_value(const epi_quantizer *z, epi_time t) {
    return horner(&z->x, since(z, t, z->x.anchor));
}

void epi_quantizer_hold(epi_quantizer *z, double value, epi_time t) {
    z->x = z->q = (epi_polynomial){t, {value}};
}

/* How far the input moves in `delay`, which is rounded to ticks and saturates. */
static inline double input_change(const epi_quantizer *z, double delay) {
    const epi_time ticks = epi_time_nearest(delay, z->resolution), past = z->x.anchor - z->u.anchor;
    const double total =
        ticks < INT64_MAX / 2 ? (double)(ticks + past) : (double)ticks + (double)past;
    return horner(&z->u, total * z->resolution) - z->x.c[1];
}

void epi_quantizer_fit(epi_quantizer *z, epi_time t) {
    double *x = z->x.c;
    x[0] = epi_quantizer_value(z, t);
    x[1] = horner(&z->u, since(z, t, z->u.anchor));
    z->x.anchor = t;
    z->stale = false;
    const double age = fabs(since(z, t, 0)), delta = 1e-8 * (age > 1 ? age : 1);
    if (z->order == 2) x[2] = (0.5 / delta) * input_change(z, delta);
    if (z->order < 3) return;
    const double reach = fmax(fabs(1e-8 * x[0]), quantum(z));
    const double s1 = x[1] != 0 ? reach / fabs(x[1]) : delta;
    const double slope = (1 / s1) * input_change(z, s1);
    const double s2 = sqrt(slope != 0 ? 2 * reach / fabs(slope) : delta);
    x[2] = 0.5 * slope;
    x[3] = (1 / (3 * s2 * s2)) * (input_change(z, s2) - slope * s2);
}

void epi_quantizer_load(epi_quantizer *z, const double *d, epi_time t) {
    z->u = (epi_polynomial){t, {d[0], z->order > 1 ? d[1] : 0, z->order > 2 ? d[2] : 0}};
    epi_quantizer_fit(z, t);
}

void epi_quantizer_quantize(epi_quantizer *z, epi_time t) {
    const double *x = z->x.c, h = since(z, t, z->x.anchor);
    z->q = (epi_polynomial){t, {horner(&z->x, h)}};
    if (z->order == 2) z->q.c[1] = x[1] + h * 2 * x[2];
    if (z->order == 3) {
        z->q.c[1] = x[1] + h * (2 * x[2] + h * 3 * x[3]);
        z->q.c[2] = (2 * x[2] + h * 6 * x[3]) / 2;
    }
    z->stale = true;
}

/* Quantized since the last fit: a guess from the highest coefficient alone. */
static double guessed_delay(const epi_quantizer *z) {
    const double *x = z->x.c;
    if (x[3] != 0) return pow(quantum(z) / fabs(x[3]), 1.0 / 3.0);
    if (x[2] != 0) return sqrt(quantum(z) / fabs(x[2]));
    if ((z->order > 1 && z->exact_inputs) || x[1] == 0) return INFINITY;
    return quantum(z) / fabs(x[1]);
}

static double delay_to_quantum(const epi_quantizer *z) {
    const double *x = z->x.c, *q = z->q.c, limit = quantum(z);
    if (z->order == 1)
        return x[1] == 0 ? INFINITY : ((q[0] - x[0]) + (x[1] > 0 ? limit : -limit)) / x[1];
    const double g = since(z, z->q.anchor, z->x.anchor);
    const double gap = x[0] - q[0] + g * (q[1] - g * q[2]);
    double e[4] = {gap + limit, x[1] - q[1] + 2 * g * q[2], x[2] - q[2], x[3]};
    if (isnan(gap + e[1] + e[2] + e[3])) return NAN;
    if (fabs(gap) >= limit) return 0;
    if (e[2] == 0 && e[3] == 0 && (e[1] == 0 || (z->order == 2 && z->exact_inputs)))
        return INFINITY;
    if (e[3] == 0)
        return epi_lesser(epi_quadratic_root(e[2], e[1], gap + limit),
                          epi_quadratic_root(e[2], e[1], gap - limit));
    const double below = epi_least_positive_root(e, 1e-15, 1e-9);
    e[0] = gap - limit;
    return epi_lesser(below, epi_least_positive_root(e, 1e-15, 1e-9));
}

epi_time epi_quantizer_next(const epi_quantizer *z, epi_time stop) {
    const bool quantized_last = z->q.anchor > z->x.anchor;
    const epi_time base = quantized_last ? z->q.anchor : z->x.anchor;
    double delay = quantized_last ? guessed_delay(z) : delay_to_quantum(z);
    if (isnan(delay)) return EPI_LONG_AGO;
    if (delay <= 0) {
        const double seconds = fabs(since(z, base, 0));
        delay = nextafter(seconds, INFINITY) - seconds;
    }
    if (epi_time_seconds(epi_time_add(stop, -base), z->resolution) <= delay) return stop;
    const epi_time ticks = epi_time_nearest(delay, z->resolution);
    return epi_time_add(base, ticks > 1 ? ticks : 1);
}
