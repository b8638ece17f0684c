/* Samples within a step, so that straight lines between them draw each signal.
 *
 * A stretch of the step is evaluated at the five points of Lobatto's rule, and halved until every
 * signal is close to its quartic through them. The quartics then say how many samples the stretch
 * needs, where the extremes are, and what area the straight lines leave out. All is measured
 * against the range that a signal has had so far, which is never more than its range in the end. */
#include "directors/continuous/sampling.h"

#include "kernel/run/forecast.h"

#include <gsl/gsl_poly.h>
#include <stdlib.h>

#define CHORD_ERROR 1e-3 /* of a signal's range */
#define FIT_ERROR 3e-4
#define INNER_NODE 0.6546536707079771 /* sqrt(3/7) */
enum { NODES = 5, SHORTEST = 16 /* ticks */, MOST_PIECES = 64, MOST_JUMPS = 3 };
/* An extreme of one signal is a row of all, so among many only the most marked get one. */
enum { MOST_EXTREMES = 32, EXTREMES_TIMES_COLUMNS = 8192 };

/* Run state, for each number in the signals. */
typedef struct {
    double low, high;
    double noise; /* it moves this much from tick to tick */
    int64_t is_known;
} range;

typedef struct {
    double u, excess;
    int column;
} extreme;

typedef struct {
    const epi_sampler *sampler;
    epi_actor *self;
    double accuracy;
    int columns, jumps;
    int *signals; /* by column; -1 for an element of an array */
    range *ranges;
    epi_value *row;
    double *quartics; /* by column, in u from -1 to 1 over the stretch */
    double *numbers;  /* a workspace of two rows */
    epi_time end;
} drawing;

bool epi_draws_curves(const epi_sampler *s) {
    const epi_run *run = s->engine->self->run;
    return s->signals.count && run->settings.interval == 0 && !run->settings.old_defaults &&
           !s->engine->state->redoing;
}

static int width_of(epi_value v) { return v.kind == EPI_ARRAY ? (int)v.box->count : 1; }

/* Leaves the signals in d->row, and their numbers in `to`. Other tokens count as NaN. */
static void evaluate(drawing *d, epi_time t, double *to) {
    epi_sampler_take(d->sampler, t, d->row);
    int column = 0;
    for (int i = 0; i < d->sampler->signals.count; i++) {
        const epi_value *items = d->row[i].kind == EPI_ARRAY ? d->row[i].box->items : &d->row[i];
        for (int k = 0; k < width_of(d->row[i]) && column < d->columns; k++)
            to[column++] = items[k].kind == EPI_DOUBLE ? items[k].real : NAN;
    }
    while (column < d->columns) to[column++] = NAN;
    for (int i = 0; i < d->columns; i++) {
        range *r = &d->ranges[i];
        if (!isfinite(to[i])) continue;
        if (!r->is_known) *r = (range){to[i], to[i], 0, true};
        if (to[i] < r->low) r->low = to[i];
        if (to[i] > r->high) r->high = to[i];
    }
}

static double allowed(const drawing *d, int column, double share) {
    const range *r = &d->ranges[column];
    const double size = r->high > -r->low ? r->high : -r->low;
    return share * (r->high - r->low) + fmin(d->accuracy, 1e-6) * size + r->noise;
}

typedef struct {
    epi_time first, last;
} stretch;

static epi_time tick_at(stretch s, double u) {
    return s.first + (epi_time)((u + 1) / 2 * (double)(s.last - s.first) + 0.5);
}

static double place_of(stretch s, epi_time t) {
    return 2 * (double)(t - s.first) / (double)(s.last - s.first) - 1;
}

static double value_at(const double *c, double u) { return gsl_poly_eval(c, NODES, u); }

/* Newton's divided differences, multiplied out. `u` has the nodes as ticks have rounded them. */
static void fit(const drawing *d, const double *u, const double *const *values) {
    double inverse[NODES][NODES];
    for (int k = 1; k < NODES; k++)
        for (int j = k; j < NODES; j++) inverse[k][j] = 1 / (u[j] - u[j - k]);
    for (ptrdiff_t i = 0; i < d->columns; i++) {
        double *c = d->quartics + NODES * i;
        for (int j = 0; j < NODES; j++) c[j] = values[j][i];
        for (int k = 1; k < NODES; k++)
            for (int j = NODES - 1; j >= k; j--) c[j] = (c[j] - c[j - 1]) * inverse[k][j];
        for (int k = NODES - 2; k >= 0; k--)
            for (int j = k; j < NODES - 1; j++) c[j] -= u[k] * c[j + 1];
    }
}

/* Its highest Chebyshev coefficients, of which either may be zero by symmetry. */
static double doubt_of(const double *c) { return fabs(c[4]) / 8 + fabs(c[3]) / 32; }

/* The most marked come first. */
static int add_extremes(const drawing *d, int column, extreme *all, int count, int most) {
    const double *c = d->quartics + NODES * (ptrdiff_t)column;
    const double bend = 2 * fabs(c[2]) + 3 * fabs(c[3]) + 4 * fabs(c[4]);
    if (!(fabs(c[1]) < bend)) return count;
    const double slope[] = {c[1], 2 * c[2], 3 * c[3], 4 * c[4]};
    double edges[4] = {-1, 1, 1, 1}, a = 1, b = 1;
    gsl_poly_solve_quadratic(3 * slope[3], 2 * slope[2], slope[1], &a, &b);
    edges[1] = fmin(fmax(a, -1), 1);
    edges[2] = fmin(fmax(b, edges[1]), 1);
    for (int k = 0; k < 3; k++) {
        double low = edges[k], high = edges[k + 1];
        const bool rises = gsl_poly_eval(slope, 4, low) > 0;
        if (rises == (gsl_poly_eval(slope, 4, high) > 0)) continue;
        for (int round = 0; round < 30; round++) {
            const double middle = (low + high) / 2;
            *((gsl_poly_eval(slope, 4, middle) > 0) == rises ? &low : &high) = middle;
        }
        const double top = value_at(c, low);
        const double excess =
            fmin(fabs(top - value_at(c, edges[k ? k - 1 : 0])), fabs(top - value_at(c, 1)));
        if (!(excess > allowed(d, column, 0) / 16)) continue;
        const extreme found = {low, excess / allowed(d, column, 1), column};
        int place = count < most ? count++ : most;
        for (; place > 0 && all[place - 1].excess < found.excess; place--)
            all[place] = all[place - 1];
        all[place] = found;
    }
    return count;
}

/* One step of Newton's method, with the slope of the signal itself. */
static epi_time polish(drawing *d, stretch s, extreme x) {
    const double *c = d->quartics + NODES * (ptrdiff_t)x.column;
    const epi_time t = tick_at(s, x.u), aside = (s.last - s.first) / 1000;
    if (!aside || t - aside < s.first || t + aside > s.last ||
        doubt_of(c) <= 1000 * allowed(d, x.column, 0))
        return t;
    evaluate(d, t - aside, d->numbers);
    evaluate(d, t + aside, d->numbers + d->columns);
    const double slope = (d->numbers[d->columns + x.column] - d->numbers[x.column]) /
                         (place_of(s, t + aside) - place_of(s, t - aside));
    const double shift = slope / (2 * c[2] + x.u * (6 * c[3] + 12 * c[4] * x.u));
    return fabs(shift) < 0.01 && fabs(x.u - shift) < 1 ? tick_at(s, x.u - shift) : t;
}

static int by_time(const void *a, const void *b) {
    return (*(const epi_time *)a > *(const epi_time *)b) -
           (*(const epi_time *)a < *(const epi_time *)b);
}

/* The area between each quartic and its chord. */
static void tell_areas(const drawing *d, stretch s, epi_time from, epi_time to) {
    const double a = place_of(s, from), b = place_of(s, to), m = (a + b) / 2, r = (b - a) / 2;
    const epi_time t = epi_global_time(d->self, to);
    const double ticks = (double)(t - epi_global_time(d->self, from));
    for (ptrdiff_t i = 0; i < d->columns; i++) {
        const double *c = d->quartics + NODES * i;
        const double bend = c[2] + m * (3 * c[3] + 6 * c[4] * m);
        const double area = -ticks * r * r * (2 * bend / 3 + 0.8 * c[4] * r * r);
        if (d->signals[i] >= 0 && isfinite(area))
            epi_forecast_add(d->self->run, (epi_forecast){epi_double(area),
                                                          {t, EPI_FORECAST_AREA},
                                                          d->signals[i],
                                                          d->self->unit->index});
    }
}

static void record_at(drawing *d, epi_time t) {
    if (t == d->end) return;
    evaluate(d, t, d->numbers);
    epi_sampler_record(d->sampler, epi_global_time(d->self, t), d->row);
}

static void draw_quartics(drawing *d, stretch s) {
    const int most = (int)fmin(MOST_EXTREMES, (double)EXTREMES_TIMES_COLUMNS / d->columns);
    extreme extremes[MOST_EXTREMES + 1];
    int extreme_count = 0, count = 0;
    double worst = 1;
    for (int i = 0; i < d->columns; i++) {
        const double *c = d->quartics + NODES * (ptrdiff_t)i;
        const double error = fabs(c[2]) + 3 * fabs(c[3]) + 6 * fabs(c[4]),
                     limit = allowed(d, i, CHORD_ERROR);
        if (error > worst * limit) worst = error / limit;
        if (most) extreme_count = add_extremes(d, i, extremes, extreme_count, most);
    }
    const int pieces = (int)fmin(MOST_PIECES, ceil(sqrt(worst)));
    epi_time times[MOST_PIECES + MOST_EXTREMES];
    for (int k = 1; k < pieces; k++) times[count++] = tick_at(s, 2.0 * k / pieces - 1);
    for (int k = 0; k < extreme_count; k++) times[count++] = polish(d, s, extremes[k]);
    times[count++] = s.last;
    if (count > 1) qsort(times, (size_t)count, sizeof *times, by_time);
    epi_time previous = s.first;
    for (int k = 0; k < count; k++) {
        if (times[k] <= previous || times[k] > s.last) continue;
        if (d->self->run->observer.area) tell_areas(d, s, previous, times[k]);
        record_at(d, previous = times[k]);
    }
}

/* A signal that is unsettled even over a few ticks has jumped. One that does so again and again is
 * only rounding error. */
static bool is_settled(drawing *d, bool is_shortest) {
    bool settled = true;
    for (int i = 0; i < d->columns; i++) {
        const double doubt = doubt_of(d->quartics + NODES * (ptrdiff_t)i);
        if (!(doubt > allowed(d, i, FIT_ERROR)) || isinf(doubt)) continue;
        settled = false;
        if (is_shortest && d->jumps >= MOST_JUMPS) d->ranges[i].noise = 8 * doubt;
    }
    d->jumps += is_shortest && !settled;
    return settled;
}

static void draw(drawing *d, stretch s, const double *first, const double *last) {
    if (s.last - s.first < SHORTEST / 2) {
        record_at(d, s.last);
        return;
    }
    const ptrdiff_t n = d->columns;
    double *inner = epi_alloc(d->self->cx, (size_t)(3 * n) * sizeof *inner),
           u[NODES] = {-1, [NODES - 1] = 1};
    for (int k = 1; k < NODES - 1; k++) {
        const epi_time t = tick_at(s, (k - 2) * INNER_NODE);
        u[k] = place_of(s, t);
        evaluate(d, t, inner + (k - 1) * n);
    }
    fit(d, u, (const double *[]){first, inner, inner + n, inner + 2 * n, last});
    const bool is_shortest = s.last - s.first < SHORTEST;
    if (is_settled(d, is_shortest)) {
        draw_quartics(d, s);
    } else if (is_shortest) {
        record_at(d, s.last);
    } else {
        epi_poll(d->self->cx);
        draw(d, (stretch){s.first, tick_at(s, 0)}, first, inner + n);
        draw(d, (stretch){tick_at(s, 0), s.last}, inner + n, last);
    }
}

/* The start is looked at a tick later, as the step sees it and with no event present. */
static void draw_all(const epi_sampler *sampler, epi_list *ranges, epi_time start, epi_time end,
                     double accuracy) {
    epi_actor *self = sampler->engine->self;
    epi_ctx *cx = self->cx;
    const int count = sampler->signals.count;
    drawing d = {sampler, self, accuracy, .row = EPI_NEW(cx, epi_value, sampler->signals.count),
                 .end = end};
    const stretch whole = {start + 1, end};
    if (!sampler->are_scalars) epi_sampler_take(sampler, whole.first, d.row);
    for (int i = 0; i < count; i++) d.columns += width_of(d.row[i]);
    if (epi_list_count(ranges) != d.columns) epi_list_clear(ranges);
    epi_list_resize(cx, ranges, (epi_shape)EPI_SHAPE(range, 0, 0), d.columns);
    if (!d.columns) return;
    const ptrdiff_t n = d.columns;
    d.ranges = (range *)ranges->items;
    d.signals = epi_alloc(cx, (size_t)n * sizeof *d.signals);
    for (int i = 0, column = 0; i < count; i++)
        for (int k = 0; k < width_of(d.row[i]); k++)
            d.signals[column++] = d.row[i].kind == EPI_ARRAY ? -1 : sampler->signals.items[i];
    d.quartics = epi_alloc(cx, (size_t)((NODES + 4) * n) * sizeof(double));
    d.numbers = d.quartics + NODES * n;
    double *first = d.numbers + 2 * n, *last = first + n;
    evaluate(&d, whole.first, first);
    evaluate(&d, end, last);
    draw(&d, whole, first, last);
}

static epi_sampler part_of(epi_sampler s, int first, int end) {
    s.signals.items += first;
    s.channels.items += first;
    s.signals.count = s.channels.count = end - first;
    return s;
}

/* A report's own signals get samples of their own, so that the result has the same without them.
 * They need none in steps that are too short to be seen. */
void epi_draw_curves(const epi_sampler *sampler, epi_time start, epi_time end, double accuracy) {
    enum { FEW_STEPS = 300, SEEN_PARTS = 1000 };
    if (end - start < SHORTEST) return;
    const epi_actor *self = sampler->engine->self;
    const epi_sampler shown = part_of(*sampler, 0, sampler->shown);
    const epi_sampler hidden = part_of(*sampler, sampler->shown, sampler->signals.count);
    if (shown.signals.count)
        draw_all(&shown, &sampler->engine->state->ranges, start, end, accuracy);
    const bool is_seen = self->run->counters.steps < FEW_STEPS ||
                         end - start > (end - self->inside->start) / SEEN_PARTS;
    if (hidden.signals.count && is_seen) draw_all(&hidden, &(epi_list){0}, start, end, accuracy);
}
