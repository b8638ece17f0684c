/* Plots of a sweep: outcomes against each parameter or, if none is varied, their histograms. */
#include "api/sweep/sweep.h"

#include "output/report/page.h"

#include <inttypes.h>
#include <stdlib.h>

enum { MOST_DOTS = 1000, MOST_LEVELS = 256, MOST_OUTCOMES = 24, MOST_PANELS = 48, BINS = 30 };

typedef struct {
    int64_t row;
    double *factors, outcomes[MOST_OUTCOMES];
} dot;

typedef struct {
    epi_stream *stream;
    bool is_page;
} destination;

struct epi_plots {
    EPI_VECTOR(destination) destinations;
    epi_ints shown; /* outcomes, those of most interest first */
    /* By factor: NULL, or the moments of all rows by level, then by outcome shown. */
    epi_moments **means;
    dot dots[MOST_DOTS]; /* a uniform sample of the rows */
    int dot_count;
};

static void choose_outcomes(epicycle_sweep *s) {
    static const int ranks[EPI_MEASURES] = {[EPI_MEAN] = 2, [EPI_MAXIMUM] = 3, [EPI_MINIMUM] = 4};
    epi_ints *shown = &s->plots->shown;
    for (int rank = 0; rank <= EPI_MEASURES; rank++)
        for (int i = 0; i < s->outcomes.count && shown->count < MOST_OUTCOMES; i++)
            if (rank == (i < EPI_MEASURES * s->signal_count ? ranks[i % EPI_MEASURES] : 1))
                EPI_APPEND(&s->cx, *shown, i);
}

void epi_plots_add_output(epicycle_sweep *s, epi_stream *out, bool is_page) {
    epi_ctx *cx = &s->cx;
    const int factors = s->design.factors.count;
    if (!s->plots) {
        s->plots = EPI_NEW(cx, struct epi_plots, 1);
        choose_outcomes(s);
        s->plots->means = EPI_NEW(cx, epi_moments *, factors);
        for (int i = 0; i < factors; i++) {
            const epi_factor *f = &s->design.factors.items[i];
            if (!f->law && f->levels <= MOST_LEVELS)
                s->plots->means[i] = EPI_NEW(cx, epi_moments, f->levels * MOST_OUTCOMES);
        }
        for (int i = 0; i < MOST_DOTS; i++)
            s->plots->dots[i].factors = EPI_NEW(cx, double, factors);
    }
    EPI_APPEND(cx, s->plots->destinations, (destination){out, is_page});
}

void epi_plots_add(epicycle_sweep *s, int64_t row) {
    struct epi_plots *p = s->plots;
    const int factors = s->design.factors.count;
    const double *outcomes = s->numbers + factors + EPI_OUTCOME_CELLS;
    for (int i = 0; i < factors; i++) {
        const int64_t level = epi_row_level(&s->design, &s->design.factors.items[i], row);
        for (int k = 0; p->means[i] && k < p->shown.count; k++)
            epi_moments_add(&p->means[i][level * MOST_OUTCOMES + k], outcomes[p->shown.items[k]]);
    }
    /* Vitter's algorithm R. */
    const uint64_t place =
        row < MOST_DOTS ? (uint64_t)p->dot_count++ : epi_mix((uint64_t)row) % (uint64_t)(row + 1);
    if (place >= MOST_DOTS) return;
    dot *d = &p->dots[place];
    d->row = row;
    memcpy(d->factors, s->numbers, (size_t)factors * sizeof(double));
    for (int k = 0; k < p->shown.count; k++) d->outcomes[k] = outcomes[p->shown.items[k]];
}

/* Drawing */

typedef EPI_VECTOR(epi_point) points;

/* The place of each level on the axis: its number or, if any is not one, its index. */
static double *place_levels(epi_ctx *cx, const epi_factor *f, epi_axis *axis) {
    const int count = (int)f->levels;
    double *places = EPI_NEW(cx, double, count), low = INFINITY, high = -INFINITY;
    const char **names = EPI_NEW(cx, const char *, count);
    for (int i = 0; i < count; i++) {
        names[i] = epi_level_text(cx, f, i);
        const epi_value v = epi_closed_value(cx, names[i]);
        const bool is_number = v.kind >= EPI_BYTE && v.kind <= EPI_DOUBLE;
        places[i] = !is_number ? NAN : v.kind >= EPI_FLOAT ? v.real : (double)v.integer;
        if (!isfinite(places[i])) axis->name_count = count;
        low = fmin(low, places[i]);
        high = fmax(high, places[i]);
    }
    for (int i = 0; i < axis->name_count; i++) places[i] = i;
    axis->names = axis->name_count ? names : NULL;
    axis->logarithmic = !axis->names && low > 0 && high >= 1000 * low;
    return places;
}

static int by_place(const void *a, const void *b) {
    const epi_point *p = a, *q = b;
    return (p->x > q->x) - (p->x < q->x);
}

/* Adds the series of the mean at each level, and of its confidence interval. */
static int add_means(epi_ctx *cx, const epi_moments *means, int levels, const double *places,
                     bool joins, epi_plot_series *series) {
    points order = {0}, line = {0}, band = {0};
    for (int i = 0; i < levels; i++) EPI_APPEND(cx, order, (epi_point){places[i], i});
    qsort(order.items, (size_t)levels, sizeof(epi_point), by_place);
    for (int i = 0; i < levels; i++) {
        const double x = order.items[i].x;
        const epicycle_estimate e =
            epi_moments_estimate(&means[(int)order.items[i].y * MOST_OUTCOMES]);
        if (e.count) EPI_APPEND(cx, line, (epi_point){x, e.mean});
        if (e.count < 2 || !joins) continue;
        EPI_APPEND(cx, band, (epi_point){x, e.mean - e.margin});
        EPI_APPEND(cx, band, (epi_point){x, e.mean + e.margin});
    }
    if (band.count) *series++ = (epi_plot_series){NULL, EPI_BAND, band.items, band.count};
    *series = (epi_plot_series){band.count ? "mean, with its 95% confidence interval" : "mean",
                                joins ? EPI_MARKED_LINE : EPI_DOTS, line.items, line.count};
    return 1 + (band.count > 0);
}

static epi_panel against(epicycle_sweep *s, int factor, int k) {
    epi_ctx *cx = &s->cx;
    const struct epi_plots *p = s->plots;
    const epi_factor *f = &s->design.factors.items[factor];
    epi_plot_series *series = EPI_NEW(cx, epi_plot_series, 3);
    epi_panel panel = {.x = {f->path}, .series = series};
    const double *places = p->means[factor] ? place_levels(cx, f, &panel.x) : NULL;
    points dots = {0};
    for (const dot *d = p->dots; d < p->dots + p->dot_count; d++) {
        const double x = places ? places[epi_row_level(&s->design, f, d->row)] : d->factors[factor];
        if (isfinite(x) && isfinite(d->outcomes[k]))
            EPI_APPEND(cx, dots, (epi_point){x, d->outcomes[k]});
    }
    const bool is_averaged = places && s->design.rows > f->levels;
    if (is_averaged || !places)
        series[panel.series_count++] = (epi_plot_series){"runs", EPI_DOTS, dots.items, dots.count};
    if (places)
        panel.series_count += add_means(cx, p->means[factor] + k, (int)f->levels, places,
                                        !panel.x.names, series + panel.series_count);
    panel.no_legend = !is_averaged;
    return panel;
}

static epi_panel histogram(epicycle_sweep *s, int k) {
    const struct epi_plots *p = s->plots;
    double low = INFINITY, high = -INFINITY;
    for (const dot *d = p->dots; d < p->dots + p->dot_count; d++) {
        if (!isfinite(d->outcomes[k])) continue;
        low = fmin(low, d->outcomes[k]);
        high = fmax(high, d->outcomes[k]);
    }
    const double width = high / (BINS - 1) - low / (BINS - 1);
    const int count = width > 0 ? BINS : low <= high;
    epi_point *bars = EPI_NEW(&s->cx, epi_point, BINS);
    for (int i = 0; i < count; i++) bars[i].x = i ? low + i * width : low;
    for (const dot *d = p->dots; d < p->dots + p->dot_count; d++)
        if (isfinite(d->outcomes[k]))
            bars[(int)fmin(count - 1, rint(d->outcomes[k] / width - low / width))].y +=
                100.0 / p->dot_count;
    epi_plot_series *series = EPI_NEW(&s->cx, epi_plot_series, 1);
    *series = (epi_plot_series){NULL, EPI_BARS, bars, count};
    return (epi_panel){.y = {"% of runs"}, .series = series, .series_count = 1, .no_legend = true};
}

static int make_panels(epicycle_sweep *s, epi_panel *panels) {
    int count = 0;
    for (int k = 0; k < s->plots->shown.count; k++) {
        const int outcome = s->plots->shown.items[k], before = count;
        const epi_run_outcome *o = &s->outcomes.items[outcome];
        const char *name = epi_format(&s->cx, "%s.%s", o->subject, o->measure);
        if (!s->moments[outcome].count) continue;
        for (int i = 0; i < s->design.factors.count && count < MOST_PANELS; i++) {
            const epi_factor *f = &s->design.factors.items[i];
            if (!f->law && f->levels == 1) continue;
            panels[count] = against(s, i, k);
            panels[count].y.label = name;
            panels[count++].title = epi_format(&s->cx, "%s against %s", name, f->path);
        }
        if (count > before || count == MOST_PANELS) continue;
        panels[count] = histogram(s, k);
        panels[count].x.label = name;
        panels[count++].title = name;
    }
    return count;
}

static const char *description_of(epicycle_sweep *s, int panels) {
    const int64_t done = s->counts[EPICYCLE_SWEEP_DONE];
    return epi_format(&s->cx, "%" PRId64 " of %" PRId64 " runs, of which %" PRId64 " failed.%s",
                      done, s->design.rows, s->counts[EPICYCLE_SWEEP_FAILED],
                      !panels            ? " None has recorded a number to plot."
                      : done > MOST_DOTS ? " Means are of all runs; dots and bars are of a sample."
                                         : "");
}

void epi_plots_write(epicycle_sweep *s, epi_ending ending) {
    epi_panel *panels = EPI_NEW(&s->cx, epi_panel, MOST_PANELS);
    const int count = make_panels(s, panels);
    const char *title = epi_format(&s->cx, "A sweep of %s", epicycle_model_name(s->model));
    for (int i = 0; i < s->plots->destinations.count; i++) {
        const destination d = s->plots->destinations.items[i];
        if (d.is_page) {
            epi_page_begin(d.stream, title, description_of(s, count));
            epi_page_panels(d.stream, panels, count);
            epi_page_end(d.stream);
        } else {
            epi_figure_write(d.stream, title, panels, count);
        }
        epi_stream_close(d.stream, ending);
    }
}
