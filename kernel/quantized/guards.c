/* Predicting the first tick at which a guard is on another side of zero.
 *
 * Every prediction falls a little short, and is made again from there. So the tick that is found
 * depends on the guard's values alone, and not on when it was predicted. */
#include "kernel/quantized/internal.h"
#include "kernel/quantized/roots.h"

/* More than the relative error of a root. */
#define SHORTFALL 1e-6
/* Roots that lie close together are lost in rounding when seen from afar. So a prediction is of
 * when the guard has all but this part of the way behind it. */
#define MARGIN 1e-11
/* How far a guard may depart from its series, as a part of its distance from zero. */
#define DEPARTURE 0.05

static epi_series evaluate(const epi_qss *s, const epi_cone *cone, epi_time t) {
    epi_cone_set_time(s, t, 1);
    for (int i = 0; i < cone->state_count; i++)
        s->slots[s->scratch + i] = epi_qss_state_at(s->memory, cone->states[i], t, s->resolution);
    return *epi_cone_run(s, cone, EPI_SERIES_ORDER);
}

static unsigned side_at(const epi_qss *s, const epi_cone *cone, epi_time t) {
    return epi_side_of(evaluate(s, cone, t).c[0]);
}

/* In seconds. */
static double time_to_zero(const double *p) {
    if (p[0] == 0) return p[1] != 0 || p[2] != 0 || p[3] != 0 ? 0 : INFINITY;
    if (!isfinite(p[0] + p[1] + p[2] + p[3])) return INFINITY;
    const double nearer[] = {p[0] * (1 - MARGIN), p[1], p[2], p[3]};
    return epi_least_positive_root(nearer, 1e-13 * fabs(p[0]), 1e-10);
}

static epi_time short_of(const epi_qss *s, const epi_guard_state *guard_state, double seconds) {
    return epi_qss_after(s, seconds * s->ticks_per_second * (1 - SHORTFALL) - 0.25,
                         guard_state->patience);
}

static epi_time bisect(const epi_qss *s, const epi_cone *cone, unsigned side, epi_time changed) {
    epi_time clear = s->now;
    while (changed - clear > 1) {
        const epi_time middle = clear + (changed - clear) / 2;
        *(side_at(s, cone, middle) == side ? &clear : &changed) = middle;
    }
    return clear > s->now ? clear : changed;
}

/* Whether interval arithmetic leaves room for a zero between now and t. */
static bool may_reach_zero(const epi_qss *s, const epi_cone *cone, epi_time t) {
    const double h = epi_qss_since(s, s->now, t);
    for (int i = 0; i < cone->state_count; i++) {
        const epi_series x = epi_qss_state_at(s->memory, cone->states[i], s->now, s->resolution);
        const double moves[] = {x.c[1] * h, x.c[2] * h * h, x.c[3] * h * h * h};
        s->ranges[i] = (epi_interval){x.c[0], x.c[0]};
        for (int k = 0; k < EPI_COUNT(moves); k++)
            *(moves[k] < 0 ? &s->ranges[i].low : &s->ranges[i].high) += moves[k];
    }
    const epi_interval range = epi_cone_bound(s, cone, t);
    return range.low < 0 && range.high > 0;
}

/* A guard that is no cubic is followed as far as it keeps to its series, and looked at wherever
 * that turns, so that no brief crossing is passed over. */
static epi_time look_ahead(const epi_qss *s, const epi_cone *cone, epi_guard_state *guard_state,
                           epi_series g) {
    const double longest = epi_qss_longest_reach(s), least_reach = longest / 65536;
    const double turn = time_to_zero((const double[]){g.c[1], 2 * g.c[2], 3 * g.c[3], 0});
    double reach = fmax(epi_qss_first_reach(s), fmin(2 * guard_state->reach, longest));
    double h = fmin(time_to_zero(g.c), turn > reach / 1024 ? fmin(turn, reach) : reach);
    for (;; reach = h /= 2) {
        const epi_time t = short_of(s, guard_state, h);
        if (t == EPI_NEVER) return t;
        epi_series expected = g;
        epi_shift(expected.c, EPI_SERIES_ORDER, epi_qss_since(s, s->now, t));
        const double found = evaluate(s, cone, t).c[0];
        const bool departs =
            fabs(found - expected.c[0]) > DEPARTURE * fmax(fabs(g.c[0]), fabs(expected.c[0]));
        /* A spike may lie between two points that both keep to the series. */
        const bool seems_clear = found / g.c[0] > 0.5;
        if (h > least_reach && (departs || (seems_clear && may_reach_zero(s, cone, t)))) continue;
        guard_state->reach = reach;
        return epi_side_of(found) == guard_state->side ? t
                                                       : bisect(s, cone, epi_side_of(g.c[0]), t);
    }
}

void epi_qss_set_switch(epi_qss *s, int guard) {
    const epi_sentry *sentry = &s->sentries[guard];
    evaluate(s, &sentry->cone, s->now);
    s->slots[sentry->of_switch->held].c[0] = s->slots[sentry->live].c[0];
}

/* Returns whether the switch matters now. */
static bool update_switch(epi_qss *s, const epi_sentry *sentry) {
    if (s->slots[sentry->needed].c[0] == 0) return false;
    if (epi_qss_hold(s, sentry->of_switch->held, s->slots[sentry->live].c[0]))
        epi_qss_tell(s, (epi_qss_news){EPI_QSS_SWITCHED, sentry->of_switch->origin});
    return true;
}

void epi_qss_examine(epi_qss *s, int guard) {
    const epi_sentry *sentry = &s->sentries[guard];
    const epi_switch *of_switch = sentry->of_switch;
    epi_guard_state *guard_state = &s->guard_states[guard];
    const epi_series g = evaluate(s, &sentry->cone, s->now);
    const bool is_cubic = epi_cone_degree(s, &sentry->cone, -1) <= EPI_SERIES_ORDER;
    const unsigned side = epi_side_of(g.c[0]);
    if (!of_switch && guard_state->side && side != guard_state->side)
        epi_qss_tell(s, (epi_qss_news){EPI_QSS_CROSSED, guard - s->smooth.switches.count,
                                       (unsigned)guard_state->side, side});
    const bool is_stuck = guard_state->side && guard_state->due == s->now &&
                          g.c[0] == guard_state->value &&
                          (is_cubic || time_to_zero(g.c) < epi_qss_longest_reach(s));
    guard_state->patience =
        is_stuck && guard_state->patience < EPI_NEVER / 4 ? 2 * guard_state->patience : 1;
    guard_state->side = side;
    guard_state->value = g.c[0];

    if (of_switch && !update_switch(s, sentry))
        guard_state->due = EPI_NEVER;
    else if (is_cubic)
        guard_state->due = short_of(s, guard_state, time_to_zero(g.c));
    else
        guard_state->due = look_ahead(s, &sentry->cone, guard_state, g);
    epi_agenda_set(&s->agenda, s->count + guard, guard_state->due);
    if (of_switch && guard_state->due == s->now + 1 &&
        !(side_at(s, &sentry->cone, guard_state->due) & epi_switch_sides(of_switch->op, side)))
        epi_qss_tell(s, (epi_qss_news){EPI_QSS_IMPENDING, of_switch->origin});
}
