/* Rates that are not on the tape, whose series come from finite differences.
 *
 * Each may depend on time and on every state. All are asked for at once, and are known until the
 * time or a state's q is another. A new q is noticed since its own rate is always expanded next. */
#include "kernel/quantized/internal.h"

/* Samples are this part of the shortest reach apart. */
#define SPACING (1.0 / 64)

epi_series epi_series_shifted(epi_series p, double h) {
    epi_shift(p.c, EPI_SERIES_ORDER, h);
    return p;
}

epi_series epi_series_through(const double *samples, int count, double spacing) {
    double d[EPI_SERIES_ORDER + 1] = {0};
    for (int i = 0; i < count; i++) d[i] = samples[i];
    for (int order = 1; order < count; order++)
        for (int i = count - 1; i >= order; i--) d[i] -= d[i - 1];
    return (epi_series){{d[0], (d[1] - d[2] / 2 + d[3] / 3) / spacing,
                         (d[2] - d[3]) / (2 * spacing * spacing),
                         d[3] / (6 * spacing * spacing * spacing)}};
}

void epi_qss_add_external(epi_qss *s) {
    epi_samples *known = s->samples = EPI_NEW(s->cx, epi_samples, 1);
    known->q = EPI_NEW(s->cx, epi_series, s->count);
    known->x = EPI_NEW(s->cx, double, s->count);
    for (int k = 0; k < EPI_SERIES_ORDER; k++) known->rates[k] = EPI_NEW(s->cx, double, s->count);
    epi_operation *code = EPI_NEW(s->cx, epi_operation, 1);
    *code = (epi_operation){EPI_OP_EXTERNAL, s->scratch, s->time_slot};
    int *all = EPI_NEW(s->cx, int, s->count);
    for (int i = 0; i < s->count; i++) {
        all[i] = i;
        s->nodes[i].rate = (epi_cone){code, &all[i], 1, 1, s->scratch + 1, true};
        s->nodes[i].readers = (epi_ints){all, s->count > 1 ? s->count : 0};
        s->nodes[i].reads_itself = true;
    }
}

static epi_series q_about(const epi_qss *s, int state, epi_time t) {
    const epi_trajectory *track = &s->tracks[state];
    return epi_series_shifted((epi_series){{track->q[0], track->q[1], track->q[2]}},
                              epi_qss_since(s, track->tq, t));
}

static void sample(const epi_qss *s, int degree) {
    epi_samples *known = s->samples;
    double reach = INFINITY;
    for (int i = 0; i < s->count; i++) {
        known->q[i] = q_about(s, i, known->time);
        reach = fmin(reach, s->tracks[i].reach);
    }
    known->spacing = SPACING * reach;
    for (int k = 0; k <= degree; k++) {
        for (int i = 0; i < s->count; i++)
            known->x[i] = epi_series_at(&known->q[i], k * known->spacing);
        s->problem->rates(s->problem->user, known->time, k * known->spacing, known->x,
                          known->rates[k]);
    }
    known->known_time = known->time;
    known->known_degree = degree;
}

static bool is_known(const epi_qss *s, int state, int degree) {
    const epi_samples *known = s->samples;
    const epi_series q = q_about(s, state, known->time), *was = &known->q[state];
    return degree <= known->known_degree && known->time == known->known_time &&
           q.c[0] == was->c[0] && q.c[1] == was->c[1] && q.c[2] == was->c[2];
}

/* Where time stands still, the series is with respect to the state itself. */
epi_series epi_qss_external_rate(const epi_qss *s, int state, int degree) {
    epi_samples *known = s->samples;
    const bool is_gain = s->slots[s->time_slot].c[1] == 0;
    if (degree >= s->problem->method->order) degree = s->problem->method->order - 1;
    if (is_gain || !is_known(s, state, degree)) sample(s, is_gain ? 0 : degree);
    double samples[EPI_SERIES_ORDER];
    for (int k = 0; k <= known->known_degree; k++) samples[k] = known->rates[k][state];
    if (!is_gain) return epi_series_through(samples, known->known_degree + 1, known->spacing);
    const epi_qss_node *node = &s->nodes[state];
    const double nudge = fmax(node->absolute, node->relative * fabs(known->x[state]));
    known->x[state] += nudge;
    s->problem->rates(s->problem->user, known->time, 0, known->x, known->rates[1]);
    samples[1] = known->rates[1][state];
    return epi_series_through(samples, 2, nudge);
}
