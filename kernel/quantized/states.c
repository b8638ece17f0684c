/* The events of states: fitting x to its rate, renewing q, and predicting when they will part.
 *
 * A rate whose series is cut short is only trusted for a while, its reach: otherwise x' = cos(t)
 * would stay the straight line that it starts as. The reach at most doubles from event to event. */
#include "kernel/quantized/internal.h"
#include "kernel/quantized/roots.h"

enum { MOST_HURRIED_EVENTS = 100000, HURRIED_TICKS = 16, MOST_QUANTA_MISSED = 10 };
/* Beyond this, the squares in the formulas for roots overflow. */
#define LARGEST_STATE 1e150
/* A wait that is this much longer than the one before it is checked. */
#define SUSPECT_GROWTH 1.25

static double lesser(double a, double b) { return a < b ? a : b; }
static double greater(double a, double b) { return a > b ? a : b; }

/* When a parabola e that is within the band leaves it. With the parabola opening upwards, it leaves
 * below only if it is falling, and dips that far. */
static inline double parabola_exit(const double *e, double low, double high) {
    const bool flips = e[2] < 0 || (e[2] == 0 && e[1] < 0);
    const double a = fabs(e[2]), b = flips ? -e[1] : e[1];
    const double above = flips ? e[0] - low : high - e[0], below = flips ? high - e[0] : e[0] - low;
    const double dip = b * b - 4 * a * below;
    if (b < 0 && dip >= 0) return 2 * below / (sqrt(dip) - b);
    const double sum = sqrt(b * b + 4 * a * above) + fabs(b);
    return b < 0 ? sum / (2 * a) : 2 * above / sum;
}

static double cubic_exit(const double *e, double low, double high) {
    if (e[1] == 0 && e[2] == 0) return cbrt(((e[3] > 0 ? high : low) - e[0]) / e[3]);
    const double tolerance = 1e-6, residual = tolerance * (high - low);
    const double under[] = {e[0] - low, e[1], e[2], e[3]}, over[] = {e[0] - high, e[1], e[2], e[3]};
    return lesser(epi_least_positive_root(under, residual, tolerance),
                  epi_least_positive_root(over, residual, tolerance));
}

double epi_series_exit(const epi_series *p, double low, double high) {
    if (!(p->c[0] > low && p->c[0] < high)) return 0;
    return p->c[3] == 0 ? parabola_exit(p->c, low, high) : cubic_exit(p->c, low, high);
}

/* The seconds until x - q leaves its band. x must be anchored now. */
EPI_QSS_INLINE double time_to_part(const epi_qss *s, const epi_trajectory *t, int order) {
    double e[EPI_SERIES_ORDER + 1] = {0};
    for (int k = 0; k < order; k++) e[k] = t->q[k];
    epi_shift(e, order - 1, epi_qss_since(s, t->tq, s->now));
    for (int k = 0; k <= order; k++) e[k] = t->x[k] - e[k];
    if (!(e[0] > t->low && e[0] < t->high)) return 0;
    if (order == 1) return e[1] == 0 ? INFINITY : ((e[1] > 0 ? t->high : t->low) - e[0]) / e[1];
    return e[3] == 0 ? parabola_exit(e, t->low, t->high) : cubic_exit(e, t->low, t->high);
}

EPI_QSS_INLINE void set_due(const epi_qss *s, int state, epi_time due) {
    s->tracks[state].due = due;
    epi_agenda_set(&s->agenda, state, due);
}

/* Fitting */

/* Fills x[1..order] from the rate about time t. A derivative that does not exist there, as that of
 * sqrt(x) at 0, is left out. Returns whether the rate's inputs are moving. */
EPI_QSS_INLINE bool expand(const epi_qss *s, int state, epi_time t, int order, double *x) {
    const epi_cone *cone = &s->nodes[state].rate;
    const bool moves = epi_cone_load_q(s, cone, t, order - 1);
    const epi_series *rate = epi_cone_run(s, cone, order - 1);
    x[1] = rate->c[0];
    for (int k = 2; k <= order; k++) x[k] = isfinite(rate->c[k - 1]) ? rate->c[k - 1] / k : 0;
    return moves;
}

/* q may be outside the rate's domain where x is not, so the inputs are renewed first. If that does
 * not help, the state's own event a tick later is a failure. */
static void note_fault(epi_qss *s, int state, double rate) {
    epi_trajectory *t = &s->tracks[state];
    const epi_cone *cone = &s->nodes[state].rate;
    t->fault = isnan(rate) ? EPI_QSS_NAN : EPI_QSS_INFINITE;
    s->moving -= t->x[1] != 0;
    t->x[1] = t->x[2] = t->x[3] = 0;
    set_due(s, state, s->now + 1);
    for (int i = 0; i < cone->state_count; i++) {
        if (s->tracks[cone->states[i]].tq == s->now) continue;
        s->tracks[cone->states[i]].is_review = false;
        set_due(s, cone->states[i], s->now);
    }
}

EPI_QSS_INLINE void fit(epi_qss *s, int state, int order) {
    epi_trajectory *t = &s->tracks[state];
    const epi_qss_node *node = &s->nodes[state];
    double old[EPI_SERIES_ORDER + 1], x[EPI_SERIES_ORDER + 1];
    for (int k = 0; k <= order; k++) old[k] = t->x[k];
    epi_shift(old, order, epi_qss_since(s, t->tx, s->now));
    t->x[0] = old[0];
    t->tx = s->now;
    const bool moves = expand(s, state, s->now, order, x);
    epi_qss_soil(s, &node->guards);
    if (!isfinite(x[1])) {
        note_fault(s, state, x[1]);
        return;
    }
    t->fault = 0;
    s->moving += (x[1] != 0) - (t->x[1] != 0);
    for (int k = 1; k <= order; k++) t->x[k] = x[k];
    if (node->is_followed && memcmp(old + 1, x + 1, (size_t)order * sizeof *x) != 0)
        epi_qss_tell(s, (epi_qss_news){EPI_QSS_MOVED, state});

    /* A state that is exact, and whose q nobody reads, needs no events. */
    const bool is_quantized =
        node->reads_itself || node->readers.count || node->is_followed || t->is_truncated;
    const double part = is_quantized ? time_to_part(s, t, order) : INFINITY;
    const double reach = t->is_truncated && moves ? t->reach : INFINITY;
    t->is_review = reach < part;
    const double ticks = lesser(reach, part) * s->ticks_per_second;
    set_due(s, state, epi_qss_after(s, ticks, t->tq == s->now || t->is_review));
}

/* Each order gets code of its own. */
static void fit_first(epi_qss *s, int state) { fit(s, state, 1); }
static void fit_second(epi_qss *s, int state) { fit(s, state, 2); }
static void fit_third(epi_qss *s, int state) { fit(s, state, 3); }

static void refit(epi_qss *s, int state) {
    static void (*const by_order[])(epi_qss *, int) = {NULL, fit_first, fit_second, fit_third};
    by_order[s->problem->method->order](s, state);
}

static void refit_with_readers(epi_qss *s, int state) {
    const epi_qss_node *node = &s->nodes[state];
    refit(s, state);
    for (int i = 0; i < node->readers.count; i++) refit(s, node->readers.items[i]);
    if (node->is_followed) epi_qss_tell(s, (epi_qss_news){EPI_QSS_MOVED, state});
}

/* Renewing */

epi_series epi_qss_rate(const epi_qss *s, int state) {
    const epi_cone *cone = &s->nodes[state].rate;
    epi_cone_load_q(s, cone, s->now, EPI_SERIES_ORDER - 1);
    return *epi_cone_run(s, cone, EPI_SERIES_ORDER - 1);
}

/* Sets q[k] from the rate along the coefficients below it. */
EPI_QSS_INLINE void extend(const epi_qss *s, int state, int k, int order) {
    const epi_cone *cone = &s->nodes[state].rate;
    epi_cone_load_q(s, cone, s->now, order - 1);
    const double c = epi_cone_run(s, cone, k - 1)->c[k - 1];
    s->tracks[state].q[k] = isfinite(c) ? c / k : 0;
}

/* Slopes that are simply copied from x belong to the old q, and make the new one chatter. */
void epi_qss_follow_rate(const epi_qss *s, int state) {
    if (s->problem->method->order == 2) extend(s, state, 1, 2);
    if (s->problem->method->order < 3) return;
    extend(s, state, 1, 3);
    extend(s, state, 2, 3);
}

#define ESCAPE_ADVICE                                                                              \
    "; the solution may escape to infinity here, or the quantum (--atol) may be larger than some " \
    "state"

static _Noreturn void fail(const epi_qss *s, int state, const char *message) {
    s->problem->director->inside->now = (epi_tag){s->now, 0};
    epi_fail(s->problem->system->states.items[state].owner, "%s", message);
}

static void quantize(const epi_qss *s, int state) {
    epi_trajectory *t = &s->tracks[state];
    const epi_qss_node *node = &s->nodes[state];
    epi_shift(t->x, EPI_SERIES_ORDER, epi_qss_since(s, t->tx, s->now));
    if (!(fabs(t->x[0]) < LARGEST_STATE))
        fail(s, state,
             isnan(t->x[0]) ? "its state is NaN"
                            : "its state has grown beyond 1e150" ESCAPE_ADVICE);
    t->tx = t->tq = s->now;
    t->q[0] = t->x[0];
    t->high = greater(node->absolute, node->relative * fabs(t->x[0]));
    t->low = -t->high;
}

static bool is_implicit(const epi_qss *s, int state) {
    return s->problem->method->is_implicit && s->nodes[state].reads_itself;
}

static void complete(const epi_qss *s, int state) {
    epi_qss_follow_rate(s, state);
    if (is_implicit(s, state)) epi_qss_choose_implicitly(s, state);
}

/* How far the rate is from its series at a later time. */
static double departure_at(const epi_qss *s, int state, epi_time later) {
    const epi_cone *cone = &s->nodes[state].rate;
    const double *x = s->tracks[state].x, h = epi_qss_since(s, s->now, later);
    epi_cone_load_q(s, cone, later, EPI_SERIES_ORDER - 1);
    return fabs(epi_cone_run(s, cone, 0)->c[0] - (x[1] + h * (2 * x[2] + h * 3 * x[3])));
}

/* Shortens the reach of a state just fitted until what its series leaves out is worth less than a
 * quantum. A stiff state forgets an error in its rate within its time constant. */
static void check_reach(epi_qss *s, int state, double last_wait) {
    epi_trajectory *t = &s->tracks[state];
    const epi_qss_node *node = &s->nodes[state];
    if (!t->is_truncated || t->fault || t->due == EPI_NEVER) return;
    const bool is_steady = epi_qss_since(s, s->now, t->due) < SUSPECT_GROWTH * last_wait;
    if (is_steady && !t->is_review && !node->rate.reads_time) return;
    const double damping = is_implicit(s, state) ? greater(-epi_qss_gain(s, state), 0) : 0;
    const double quantum = greater(node->absolute, node->relative * fabs(t->x[0]));
    epi_time wait = t->due - s->now;
    while (wait > 1 && departure_at(s, state, s->now + wait) >
                           quantum * (s->ticks_per_second / (double)wait + damping))
        wait /= 2;
    if (wait == t->due - s->now) return;
    t->reach = (double)wait * s->resolution;
    t->is_review = true;
    set_due(s, state, s->now + wait);
}

static bool serve(epi_qss *s, int state) {
    epi_trajectory *t = &s->tracks[state];
    if (t->fault && t->tx < s->now)
        fail(s, state,
             t->fault == EPI_QSS_NAN ? "its derivative is NaN"
                                     : "its derivative is infinite" ESCAPE_ADVICE);
    const double longest = lesser(2 * t->reach, epi_qss_longest_reach(s));
    if (t->is_review) {
        t->reach = longest;
        refit(s, state);
        check_reach(s, state, 0);
        return false;
    }
    const double wait = epi_qss_since(s, t->tq, s->now);
    /* A stiff state regains its balance in a burst of events, which says nothing of its pace. */
    const double kept = is_implicit(s, state) ? t->reach : t->reach / 2;
    t->reach = lesser(longest, greater(kept, 4 * wait));
    t->hurried = s->now - t->tq > 1 ? 0 : t->hurried + 1;
    if (t->hurried > MOST_HURRIED_EVENTS)
        fail(s, state,
             "its state moves by more than a quantum in each tick; the solution may escape to "
             "infinity here, or else use a larger quantum, a finer timeResolution, or for a stiff "
             "model --solver liqss2");
    quantize(s, state);
    complete(s, state);
    refit_with_readers(s, state);
    check_reach(s, state, wait);
    return true;
}

/* A rate that changes this much within a tick cannot be followed, as at a pole. */
bool epi_qss_serve(epi_qss *s, int state) {
    const epi_trajectory *t = &s->tracks[state];
    if (s->now - t->tx > HURRIED_TICKS || s->now == t->tx) return serve(s, state);
    const double h = epi_qss_since(s, t->tx, s->now), band = t->high - t->low;
    const double expected = t->x[1] + h * (2 * t->x[2] + h * 3 * t->x[3]);
    const bool is_renewed = serve(s, state);
    const bool is_damped = is_implicit(s, state) && epi_qss_gain(s, state) < 0;
    if (!t->fault && !is_damped &&
        fabs(t->x[1] - expected) * s->resolution > MOST_QUANTA_MISSED * band)
        fail(s, state,
             "its derivative changes too much within a tick; the solution may escape to infinity "
             "here, or else use a finer timeResolution");
    return is_renewed;
}

/* Changes from outside */

void epi_qss_refit(epi_qss *s) {
    s->samples->known_degree = -1;
    for (int i = 0; i < s->count; i++) refit(s, i);
}

/* A state that happens to be zero must not pass for a factor that always is. */
static int degree_of_rate(const epi_qss *s, const epi_cone *cone, int order) {
    for (int i = 0; i < cone->state_count; i++) s->slots[s->scratch + i].c[0] = NAN;
    epi_cone_run(s, cone, 0);
    return epi_cone_degree(s, cone, order - 1);
}

/* The inputs have not been renewed since the last fit, so an unchanged rate gives the same bits.
 * That makes it harmless to doubt all states, as a run does when it has been restored. */
static void recheck(epi_qss *s, int state) {
    epi_trajectory *t = &s->tracks[state];
    const int order = s->problem->method->order;
    double x[EPI_SERIES_ORDER + 1];
    expand(s, state, t->tx, order, x);
    const bool is_truncated = degree_of_rate(s, &s->nodes[state].rate, order) >= order;
    bool is_same = is_truncated == t->is_truncated && !t->fault;
    for (int k = 1; k <= order; k++) is_same &= x[k] == t->x[k];
    if (is_same) return;
    t->is_truncated = is_truncated;
    t->reach = epi_qss_first_reach(s);
    if (!s->nodes[state].has_jumped) refit(s, state);
}

void epi_qss_settle_states(epi_qss *s) {
    for (int i = 0; i < s->doubted.count; i++) {
        s->nodes[s->doubted.items[i]].is_doubted = false;
        recheck(s, s->doubted.items[i]);
    }
    const int *jumped = s->jumped.items, count = s->jumped.count;
    s->doubted.count = s->jumped.count = 0;
    for (int i = 0; i < count; i++) {
        s->nodes[jumped[i]].has_jumped = false;
        s->tracks[jumped[i]].reach = epi_qss_first_reach(s);
        quantize(s, jumped[i]);
    }
    /* Second coefficients need the first ones of all the others. */
    for (int i = 0; i < count && s->problem->method->order > 2; i++) extend(s, jumped[i], 1, 3);
    for (int i = 0; i < count; i++) complete(s, jumped[i]);
    for (int i = 0; i < count; i++) refit_with_readers(s, jumped[i]);
}
