/* The linearly implicit choice of q (Migoni, Bortolotto, Kofman and Cellier's LIQSS).
 *
 * Where a stable state is within a quantum of the path on which x - q would stay constant, q is
 * that path. Elsewhere q is a quantum ahead of x, and is renewed when x meets it. */
#include "kernel/quantized/internal.h"

enum { MOST_CORRECTIONS = 16 };
#define NOTABLE_DAMPING 0.5 /* time constants in a tick */

double epi_qss_gain(const epi_qss *s, int state) {
    const epi_cone *cone = &s->nodes[state].rate;
    epi_cone_load_q(s, cone, s->now, EPI_SERIES_ORDER - 1);
    epi_cone_set_time(s, s->now, 0);
    for (int i = 0; i < cone->state_count; i++)
        s->slots[s->scratch + i].c[1] = cone->states[i] == state;
    return epi_cone_run(s, cone, 1)->c[1];
}

/* One Newton step towards q' = f(q). Going from the highest coefficient down divides by the gain,
 * where going up would multiply rounding errors by its powers. Returns the change in q[0]. */
static double correct(const epi_qss *s, int state, double gain) {
    double *q = s->tracks[state].q, slope = 0, change = 0;
    const epi_series rate = epi_qss_rate(s, state);
    for (int k = s->problem->method->order - 1; k >= 0; k--) {
        change = (slope - rate.c[k]) / gain;
        q[k] += change;
        slope = k * q[k];
    }
    return change;
}

static bool find_balance(const epi_qss *s, int state, double guess, double quantum) {
    epi_trajectory *t = &s->tracks[state];
    t->q[0] = guess;
    t->q[1] = t->q[2] = 0;
    for (int i = 0; i < MOST_CORRECTIONS; i++) {
        const double gain = epi_qss_gain(s, state);
        if (!(gain < 0)) return false;
        const double change = correct(s, state, gain);
        if (!(fabs(t->q[0] - t->x[0]) <= quantum)) return false;
        if (i > 0 && fabs(change) < 1e-9 * quantum + 1e-15 * fabs(t->q[0])) break;
    }
    return true;
}

/* An event waits at least a tick, in which a state with a shorter time constant would overshoot its
 * balance. So q is where a backward Euler step of one tick ends. */
static bool settle_in_a_tick(const epi_qss *s, int state) {
    epi_trajectory *t = &s->tracks[state];
    t->q[0] = t->x[0];
    t->q[1] = t->q[2] = 0;
    for (int i = 0; i < MOST_CORRECTIONS; i++) {
        const double damping = -epi_qss_gain(s, state) * s->resolution;
        if (!(damping > (i ? 0 : NOTABLE_DAMPING))) return i > 0;
        const double end = t->x[0] + s->resolution * epi_qss_rate(s, state).c[0];
        t->q[0] += (end - t->q[0]) / (1 + damping);
    }
    return true;
}

void epi_qss_choose_implicitly(const epi_qss *s, int state) {
    epi_trajectory *t = &s->tracks[state];
    const epi_trajectory plain = *t;
    const epi_series rate = epi_qss_rate(s, state);
    const double quantum = t->high, bend = rate.c[s->problem->method->order - 1];
    t->low = -2 * quantum;
    t->high = 2 * quantum;
    if (find_balance(s, state, t->x[0], quantum)) return;
    /* Newton's method overshoots a curved rate from one side of its zero, but not from the other.
     */
    const double ahead = t->q[0] = t->x[0] + copysign(quantum, rate.c[0]);
    if (epi_qss_rate(s, state).c[0] * rate.c[0] < 0 && find_balance(s, state, ahead, quantum))
        return;
    if (fabs(rate.c[0]) * s->resolution > quantum / 2 && settle_in_a_tick(s, state)) {
        t->low = t->high = 0;
        return;
    }

    t->q[0] = t->x[0] + copysign(quantum, bend);
    *(bend > 0 ? &t->high : &t->low) = 0;
    epi_qss_follow_rate(s, state);
    if (!(fabs(bend) > 0) || !isfinite(epi_qss_rate(s, state).c[0])) *t = plain;
}
