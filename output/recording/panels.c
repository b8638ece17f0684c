/* From tracks to series and panels. */
#include "output/recording/panels.h"

#include "output/figure/order.h"

enum { MOST_SPREAD_BINS = 40, MOST_LANES = 12 };

typedef EPI_VECTOR(epi_plot_series) series_list;
typedef EPI_VECTOR(epi_point) point_list;

static epi_mark_style mark_of(const epi_sink *sink, const epi_track *track) {
    if (sink->kind == EPI_PLOT_BAR_GRAPH) return EPI_BARS;
    if (sink->unconnected) return sink->stems ? EPI_STEMS : EPI_DOTS;
    if (sink->kind == EPI_PLOT_TIME && !track->holds) return EPI_STEMS;
    if (track->trace.count == 1) return EPI_DOTS;
    return sink->stems ? EPI_MARKED_LINE : EPI_LINE;
}

static epi_plot_series trace_series(epi_ctx *cx, const epi_sink *sink, const epi_track *track) {
    epi_point *points = EPI_NEW(cx, epi_point, track->trace.count);
    bool shows = false;
    for (int i = 0; i < track->trace.count; i++) {
        points[i] = track->trace.samples[i].at;
        shows |= isfinite(points[i].x) && isfinite(points[i].y);
    }
    return (epi_plot_series){track->legend, mark_of(sink, track), points,
                             shows * track->trace.count};
}

/* The empty bin at the end gives even a lone bar its width. */
static epi_plot_series histogram_series(epi_ctx *cx, const epi_track *track, double width) {
    epi_histogram h = *track->histogram;
    while (h.width < width) epi_histogram_coarsen(&h);
    const int count = (int)(h.last - h.first) + 1;
    epi_point *points = EPI_NEW(cx, epi_point, count + 1);
    for (int i = 0; i <= count; i++)
        points[i] = (epi_point){h.origin + (h.first + i + 0.5) * h.width,
                                i < count ? (double)h.counts[i] : NAN};
    return (epi_plot_series){track->legend, EPI_BARS, points, count ? count + 1 : 0};
}

/* The bins of one panel are alike. Unless the model sets them, there are about √n. */
static double bin_width(const epi_sink *sink, const epi_tracks *tracks) {
    double width = 0;
    for (int i = 0; sink->kind == EPI_PLOT_HISTOGRAM && i < tracks->count; i++) {
        epi_histogram h = *tracks->items[i]->histogram;
        const double bins = fmin(MOST_SPREAD_BINS, 4 + 2 * sqrt((double)tracks->items[i]->samples));
        while (!sink->bin_width && h.last - h.first > bins) epi_histogram_coarsen(&h);
        width = fmax(width, sink->bin_width || h.last > h.first ? h.width : 0);
    }
    return width ? width : 1;
}

static void set_axes(const epi_recording *rec, const epi_sink *sink, epi_plot *plot) {
    static const char *const x_labels[] = {"time", "sample", NULL, "value", "index", "index"};
    epi_panel *panel = &plot->panel;
    panel->x = (epi_axis){sink->x_label ? sink->x_label : x_labels[plot->kind], sink->x_log};
    panel->y = (epi_axis){sink->y_label, sink->y_log};
    panel->x.range = sink->x_range;
    panel->y.range = sink->y_range;
    panel->tall = plot->kind == EPI_PLOT_XY;
    if (plot->kind == EPI_PLOT_HISTOGRAM) {
        panel->y.whole = true;
        if (!panel->y.label) panel->y.label = "count";
    } else if (plot->kind == EPI_PLOT_TIME) {
        panel->x.tight = true;
        panel->x.from = rec->start;
        panel->x.to = rec->end;
    } else if (plot->kind != EPI_PLOT_XY) {
        panel->x.whole = sink->stride == 1;
    }
}

static epi_plot plot_of(const epi_recording *rec, const epi_sink *sink, epi_tracks all) {
    epi_ctx *cx = rec->cx;
    epi_plot plot = {{sink->title}, sink->kind};
    if (sink->kind == EPI_PLOT_TIME && rec->is_untimed) plot.kind = EPI_PLOT_SEQUENCE;
    const double width = bin_width(sink, &all);
    series_list series = {0};
    for (int i = 0; i < all.count; i++) {
        const epi_plot_series s = all.items[i]->histogram
                                      ? histogram_series(cx, all.items[i], width)
                                      : trace_series(cx, sink, all.items[i]);
        if (!s.count) continue;
        EPI_APPEND(cx, series, s);
        EPI_APPEND(cx, plot.tracks, all.items[i]);
    }
    plot.panel.series = series.items;
    plot.panel.series_count = series.count;
    set_axes(rec, sink, &plot);
    epi_order_apply(rec->run->model->figure, &plot.panel);
    return plot;
}

epi_plot epi_plot_of(const epi_recording *rec, const epi_sink *sink) {
    epi_ctx *cx = rec->cx;
    epi_tracks all = {0};
    for (int p = 0; p < sink->unit->port_count; p++) {
        const epi_port *port = &sink->unit->ports[p];
        for (int c = 0; port->flags & EPI_RECORDED && c < port->receivers; c++) {
            if (sink->is_one_variable && rec->signals[port->first_signal + c].sink != sink)
                continue;
            const epi_tracks *tracks = &rec->signals[port->first_signal + c].tracks;
            for (int i = 0; i < tracks->count; i++) EPI_APPEND(cx, all, tracks->items[i]);
        }
    }
    return plot_of(rec, sink, all);
}

epi_plot epi_plot_of_signal(const epi_recording *rec, const epi_recorded *signal) {
    return plot_of(rec, signal->sink, signal->tracks);
}

epi_panel epi_machine_panel(const epi_recording *rec, const epi_recorded_machine *machine) {
    epi_ctx *cx = rec->cx;
    const int count = machine->states.count;
    const char **names = EPI_NEW(cx, const char *, count);
    for (int i = 0; i < count; i++) names[i] = machine->states.items[i]->site.name;
    epi_plot_series *series = EPI_NEW(cx, epi_plot_series, 1);
    *series = trace_series(cx, &(epi_sink){0}, machine->track);
    epi_panel panel = {machine->track->name,
                       {"time", .tight = true, .from = rec->start, .to = rec->end},
                       {.from = -0.3, .to = count - 0.7, .names = names, count},
                       series,
                       1};
    epi_order_apply(rec->run->model->figure, &panel);
    return panel;
}

/* Microsteps */

/* The numbers that a held signal goes through in an instant, each from its microstep on. */
static point_list steps_of(const epi_recording *rec, const epi_instant *instant,
                           const epi_track *track) {
    point_list steps = {0};
    const epi_change *first = &rec->changes.items[instant->first];
    for (const epi_change *c = first; track->flows && c < first + instant->count; c++)
        if (c->track == track && !c->value.text[0] && !c->is_absent)
            EPI_APPEND(rec->cx, steps, (epi_point){fmax(0, (double)c->microstep), c->value.number});
    return steps;
}

/* Whether one signal of the plot changes twice in the instant, and another changes too. */
static bool hides_order(const epi_recording *rec, const epi_instant *instant,
                        const epi_plot *plot) {
    int changing = 0, most = 0;
    for (int i = 0; i < plot->tracks.count && i < MOST_LANES; i++) {
        const int changes = steps_of(rec, instant, plot->tracks.items[i]).count - 1;
        changing += changes > 0;
        if (changes > most) most = changes;
    }
    return changing > 1 && most > 1;
}

/* Each series has a lane of its own, the first at the top, in which it is drawn to one scale. */
static epi_panel lanes(const epi_recording *rec, const epi_instant *instant, epi_plot plot) {
    epi_ctx *cx = rec->cx;
    const int count = plot.tracks.count < MOST_LANES ? plot.tracks.count : MOST_LANES;
    point_list steps[MOST_LANES];
    double low = 0, high = 0, end = 0;
    for (int i = 0; i < count; i++) {
        steps[i] = steps_of(rec, instant, plot.tracks.items[i]);
        for (int j = 0; j < steps[i].count; j++) {
            low = fmin(low, steps[i].items[j].y);
            high = fmax(high, steps[i].items[j].y);
            end = fmax(end, steps[i].items[j].x + 1);
        }
    }
    epi_plot_series *series = EPI_NEW(cx, epi_plot_series, plot.tracks.count);
    const char **names = EPI_NEW(cx, const char *, count);
    for (int i = 0; i < count; i++) {
        const int lane = count - 1 - i;
        epi_point *points = EPI_NEW(cx, epi_point, 2 * steps[i].count);
        series[i] = (epi_plot_series){NULL, EPI_LINE, points, 2 * steps[i].count};
        for (const epi_point *s = steps[i].items; s < steps[i].items + steps[i].count; s++) {
            const double y = lane + 0.7 * s->y / (high - low);
            *points++ = (epi_point){s->x, y};
            *points++ = (epi_point){s + 1 < steps[i].items + steps[i].count ? s[1].x : end, y};
        }
        const epi_track *track = plot.tracks.items[i];
        names[lane] = track->legend ? track->legend : track->name;
    }
    return (epi_panel){
        epi_format(cx, "%s, inside the instant t = %.10g", plot.panel.title, instant->time),
        {"microstep", .tight = true, .whole = true},
        {epi_format(cx, "each from %.3g to %.3g", low, high), .from = 0, .to = count - 1,
         .names = names, count},
        series,
        plot.tracks.count};
}

epi_panel epi_instant_panel(const epi_recording *rec, const epi_plot *plot) {
    for (int i = 0; plot->kind == EPI_PLOT_TIME && i < rec->instants.count; i++)
        if (hides_order(rec, &rec->instants.items[i], plot))
            return lanes(rec, &rec->instants.items[i], *plot);
    return (epi_panel){0};
}
