/* The slope of a signal, and its jumps. The slope is that of a polynomial through the last few
 * samples, and steps are kept so short that its highest term is negligible. */
#include "kernel/stepping.h"
#include "kernel/support/quirks.h"

#include <float.h>

enum { INPUT, DERIVATIVE, IMPULSE };
enum { SAMPLES = 5, SHORTEST_TICKS = 200 };
static const double TOLERANCE = 1e-7, MOST_GROWTH = 2, SAFETY = 0.8;
static const double SURPRISE = 20; /* a highest term so many times too large means a kink */

typedef struct {
    epi_time times[SAMPLES]; /* since the last event, the latest first */
    double inputs[SAMPLES];
    double latest; /* the input at the last commit, which may have been too near to be a sample */
    double slope, steepest;
    double next_step;
    int64_t count;
} history;

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN, "double"},
    [DERIVATIVE] = {"derivative", EPI_OUT, "double"},
    [IMPULSE] = {"impulse", EPI_OUT | EPI_EVENTS, "double"},
};

static void start(epi_actor *a, void *state) { *(history *)state = (history){0}; }

static void migrate(epi_actor *a, void *state, const void *old, int version) {
    const struct {
        epi_time time;
        double input, slope;
        int64_t exists;
    } *last = old;
    *(history *)state =
        (history){{last->time}, {last->input}, last->input, last->slope, .count = last->exists};
}

static bool is_controlled(const epi_actor *a) {
    return epi_step_of(a) && !epi_has_quirk(a, EPI_QUIRK_CRUDE_DERIVATIVE);
}

static bool has_time_passed(const epi_actor *a, const history *h) {
    return h->count && epi_now(a) != h->times[0];
}

static bool is_instant(const epi_actor *a, const history *h) {
    return is_controlled(a) && h->count ? epi_step_of(a)->size == 0 : !has_time_passed(a, h);
}

typedef struct {
    double slope, last_term;
} estimate;

/* By Newton's divided differences, through `count` points at these seconds from now. */
static estimate slope_through(const double *t, double *u, int count) {
    estimate e = {0};
    double product = 1, rate = 0; /* of (0 - t[0]) ... (0 - t[k - 1]), and its derivative */
    for (int k = 1; k < count; k++) {
        for (int i = count - 1; i >= k; i--) u[i] = (u[i] - u[i - 1]) / (t[i] - t[i - k]);
        rate = product - rate * t[k - 1];
        product *= -t[k - 1];
        e.slope += e.last_term = u[k] * rate;
    }
    return e;
}

enum { WITH_PRESENT, PAST_ONLY };

static estimate slope(const epi_actor *a, const history *h, int skipped) {
    if (!has_time_passed(a, h) || h->count == skipped) return (estimate){h->slope};
    double t[SAMPLES + 1] = {0}, u[SAMPLES + 1] = {epi_in_real(a, INPUT)};
    const int count = is_controlled(a) ? (int)h->count : 1;
    for (int i = 0; i < count; i++) {
        t[i + 1] = epi_seconds(a, h->times[i] - epi_now(a));
        u[i + 1] = h->inputs[i];
    }
    return slope_through(t + skipped, u + skipped, count + 1 - skipped);
}

/* Over a few ticks, a difference is mostly rounding. */
static bool is_too_near(const epi_actor *a, const history *h) {
    return is_controlled(a) && epi_now(a) - h->times[0] < SHORTEST_TICKS;
}

/* The highest term as a multiple of what it may be. */
static double excess(const epi_actor *a, const history *h) {
    if (!is_controlled(a) || h->count < SAMPLES || is_too_near(a, h) || !epi_present(a, INPUT))
        return 0;
    epi_time gap = epi_now(a) - h->times[0];
    for (int i = 1; i < SAMPLES; i++)
        if (h->times[i - 1] - h->times[i] < gap) gap = h->times[i - 1] - h->times[i];
    const double rounding =
        (100 * DBL_EPSILON * fabs(h->inputs[0]) / a->run->resolution + h->steepest) / (double)gap;
    return fabs(slope(a, h, WITH_PRESENT).last_term) /
           (TOLERANCE * h->steepest + rounding + DBL_MIN);
}

/* The input of a stage within a step is rough, so there the past alone counts. */
static void fire(epi_actor *a, void *state) {
    const history *h = state;
    if (!epi_present(a, INPUT)) return;
    const bool is_rough = is_too_near(a, h) || (is_controlled(a) && epi_step_of(a)->early);
    epi_send_real(a, DERIVATIVE, slope(a, h, is_rough ? PAST_ONLY : WITH_PRESENT).slope);
    const double jump = epi_in_real(a, INPUT) - h->latest;
    if (is_instant(a, h) && jump != 0) epi_send_real(a, IMPULSE, jump);
}

static void add_sample(const epi_actor *a, history *h) {
    memmove(h->times + 1, h->times, (SAMPLES - 1) * sizeof *h->times);
    memmove(h->inputs + 1, h->inputs, (SAMPLES - 1) * sizeof *h->inputs);
    h->times[0] = epi_now(a);
    h->inputs[0] = h->latest;
    h->count += h->count < SAMPLES;
}

static void commit(epi_actor *a, void *state) {
    history *h = state;
    if (!epi_present(a, INPUT)) {
        start(a, h);
        return;
    }
    const double error = excess(a, h), step = epi_seconds(a, epi_now(a) - h->times[0]);
    h->latest = epi_in_real(a, INPUT);
    /* Samples keep their own spacing, however short the solver's steps are. */
    if (!is_instant(a, h) &&
        (is_too_near(a, h) || (is_controlled(a) && step < h->next_step / 2 && error < SURPRISE)))
        return;
    h->slope = slope(a, h, is_too_near(a, h) ? PAST_ONLY : WITH_PRESENT).slope;
    h->steepest = fmax(h->steepest, fabs(h->slope));
    h->next_step = step * fmin(MOST_GROWTH, SAFETY * pow(error, -1.0 / (SAMPLES - 1)));
    /* The slope may change at any event. */
    if (is_instant(a, h) || error >= SURPRISE) {
        h->count = 0;
        h->next_step = 0;
    }
    add_sample(a, h);
}

static double suggest(epi_actor *a) {
    const history *h = a->state;
    return h->count && is_controlled(a) ? fmax(h->next_step, epi_seconds(a, SHORTEST_TICKS))
                                        : INFINITY;
}

static int guards(epi_actor *a, double *values) {
    if (values && is_controlled(a)) *values = 1 - fmin(excess(a, a->state) / SURPRISE, 2);
    return is_controlled(a);
}

static bool objects(epi_actor *a, double *size) {
    const bool is_too_long = *size > MOST_GROWTH * suggest(a);
    if (!is_too_long &&
        (excess(a, a->state) < SURPRISE || *size < epi_seconds(a, SHORTEST_TICKS) * MOST_GROWTH))
        return false;
    *size = fmin(*size / MOST_GROWTH, suggest(a));
    return true;
}

static const epi_stepping stepping = {.guards = guards, .objects = objects, .suggest = suggest};

const epi_class epi_derivative_class = {
    .name = "ptolemy.domains.continuous.lib.Derivative",
    .doc = "Sends the derivative of its input, and each jump on impulse. It works from past "
           "values, so at an event it still has the slope from before, and at the start 0.",
    EPI_PORTS(ports),
    .state = EPI_SHAPE(history, 0, 0),
    .state_version = 1,
    .migrate = migrate,
    .start = start,
    .fire = fire,
    .commit = commit,
    .stepping = &stepping,
};
