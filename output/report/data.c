/* The recording as JSON, which output/report/web/modules/data.js describes. */
#include "output/figure/scale.h"
#include "output/json.h"
#include "output/report/report.h"

#include <stdio.h>

/* Members and items are each followed by a comma, which closing takes back. */

static void key(epi_stream *out, const char *name) {
    if (!name) return;
    epi_json_string(out, name);
    epi_stream_char(out, ':');
}

static void open_with(epi_stream *out, const char *name, char bracket) {
    key(out, name);
    epi_stream_char(out, bracket);
}

static void close_with(epi_stream *out, char bracket) {
    if (out->bytes[out->length - 1] == ',') out->length--;
    epi_stream_add(out, (char[]){bracket, ','}, 2);
}

static void text(epi_stream *out, const char *name, const char *value) {
    if (!value) return;
    key(out, name);
    epi_json_string(out, value);
    epi_stream_char(out, ',');
}

static void exact(epi_stream *out, const char *name, double value) {
    key(out, name);
    if (isfinite(value))
        epi_stream_real(out, value);
    else
        epi_stream_text(out, "null");
    epi_stream_char(out, ',');
}

static void to_digits(epi_stream *out, const char *name, double value, int digits) {
    enum { ROOM = 32 };
    key(out, name);
    char *room = epi_stream_room(out, ROOM);
    out->length += (size_t)(isfinite(value) ? snprintf(room, ROOM, "%.*g,", digits, value)
                                            : snprintf(room, ROOM, "null,"));
}

static void rounded(epi_stream *out, const char *name, double value) {
    to_digits(out, name, value, 10);
}

/* Enough to show a small change in a large value, but not rounding errors. */
static int digits_for(const epi_trace *trace) {
    double low = INFINITY, high = -INFINITY;
    bool is_whole = true;
    for (int i = 0; i < trace->count; i++) {
        is_whole &= !(fabs(fmod(trace->samples[i].at.y, 1)) > 0);
        low = fmin(low, trace->samples[i].at.y);
        high = fmax(high, trace->samples[i].at.y);
    }
    const double size = fmax(-low, high);
    if (is_whole) return 17;
    return (int)fmin(
        12, 7 + fmax(0, log10(size / (epi_is_level(low, high) ? size / 100 : high - low))));
}

static bool has_same_x(const epi_trace *a, const epi_trace *b) {
    for (int i = 0; a->count == b->count && i < a->count; i++)
        if (a->samples[i].at.x != b->samples[i].at.x) return false;
    return a->count == b->count;
}

/* Most signals are sampled together, so a track names an earlier one that has its x. */
static void write_abscissas(epi_stream *out, const epi_tracks *tracks, int index) {
    enum { NEIGHBOURS = 32 };
    const epi_trace *trace = &tracks->items[index]->trace;
    for (int other = index - 1; other >= 0 && other >= index - NEIGHBOURS; other--) {
        if (!has_same_x(trace, &tracks->items[other]->trace)) continue;
        rounded(out, "xOf", other);
        return;
    }
    open_with(out, "x", '[');
    for (int i = 0; i < trace->count; i++) exact(out, NULL, trace->samples[i].at.x);
    close_with(out, ']');
}

static void write_track(epi_stream *out, const epi_tracks *tracks, int index) {
    const epi_track *track = tracks->items[index];
    const epi_sample *const first = track->trace.samples, *const end = first + track->trace.count;
    open_with(out, NULL, '{');
    text(out, "name", track->name);
    rounded(out, "flows", track->flows);
    rounded(out, "dense", track->is_dense);
    rounded(out, "wire", track->is_wire);
    text(out, "kind", track->has_text ? "text" : track->is_boolean ? "boolean" : NULL);
    rounded(out, "reduced", track->trace.reduced);
    write_abscissas(out, tracks, index);
    const int digits = digits_for(&track->trace);
    rounded(out, "digits", digits - 2);
    open_with(out, "y", '[');
    for (const epi_sample *s = first; s < end; s++) to_digits(out, NULL, s->at.y, digits);
    close_with(out, ']');
    close_with(out, '}');
}

static void write_series(epi_stream *out, const epi_plot *plot, int index) {
    static const char *const marks[] = {"line", "marked", "dots", "stems", "bars", "band"};
    const epi_track *track = plot->tracks.items[index];
    open_with(out, NULL, '{');
    rounded(out, "track", track->index);
    text(out, "name", track->legend);
    text(out, "colour", epi_series_colour(out->cx, index, plot->tracks.count));
    text(out, "mark", marks[plot->panel.series[index].mark]);
    open_with(out, "times", '[');
    for (int i = 0; plot->kind == EPI_PLOT_XY && i < track->trace.count; i++)
        exact(out, NULL, track->trace.samples[i].time);
    close_with(out, ']');
    close_with(out, '}');
}

static void write_range(epi_stream *out, const char *name, epi_range range) {
    open_with(out, name, '[');
    exact(out, NULL, range.has_low ? range.low : NAN);
    exact(out, NULL, range.has_high ? range.high : NAN);
    close_with(out, ']');
}

static void write_plot(epi_stream *out, const epi_plot *plot) {
    static const char *const kinds[] = {"time", "sequence", "xy", "histogram", "array", "array"};
    open_with(out, NULL, '{');
    text(out, "kind", kinds[plot->kind]);
    text(out, "title", plot->panel.title);
    text(out, "xLabel", plot->panel.x.label);
    text(out, "yLabel", plot->panel.y.label);
    rounded(out, "xLog", plot->panel.x.logarithmic);
    rounded(out, "yLog", plot->panel.y.logarithmic);
    write_range(out, "xRange", plot->panel.x.range);
    write_range(out, "yRange", plot->panel.y.range);
    open_with(out, "series", '[');
    for (int i = 0; i < plot->tracks.count; i++) write_series(out, plot, i);
    close_with(out, ']');
    close_with(out, '}');
}

static void write_machine(epi_stream *out, const epi_recording *rec,
                          const epi_recorded_machine *machine) {
    open_with(out, NULL, '{');
    rounded(out, "track", machine->track->index);
    text(out, "path", epi_site_path(rec->cx, &machine->node->site));
    open_with(out, "states", '[');
    for (int i = 0; i < machine->states.count; i++)
        text(out, NULL, machine->states.items[i]->site.name);
    close_with(out, ']');
    close_with(out, '}');
}

static void write_instant(epi_stream *out, const epi_recording *rec, const epi_instant *instant) {
    open_with(out, NULL, '{');
    exact(out, "time", instant->time);
    if (instant->lacks_wires) rounded(out, "lacksWires", 1);
    open_with(out, "changes", '[');
    for (int i = 0; i < instant->count; i++) {
        const epi_change *change = &rec->changes.items[instant->first + i];
        open_with(out, NULL, '[');
        rounded(out, NULL, change->track->index);
        rounded(out, NULL, (double)change->microstep);
        if (!change->is_absent) {
            rounded(out, NULL, change->lasts);
            to_digits(out, NULL, change->value.number, 15);
            if (change->value.text[0]) text(out, NULL, change->value.text);
            if (change->transition) text(out, NULL, change->transition->site.name);
        }
        close_with(out, ']');
    }
    close_with(out, ']');
    close_with(out, '}');
}

static void write_numbers(epi_stream *out, epi_value v) {
    if (v.kind != EPI_ARRAY) rounded(out, NULL, epi_plotted_number(v));
    for (int i = 0; v.kind == EPI_ARRAY && i < epi_length(out->cx, v); i++)
        write_numbers(out, epi_items(out->cx, v)[i]);
}

static void write_quantity(epi_stream *out, const epi_recording *rec, const epi_quantity *q) {
    open_with(out, q->name, '[');
    for (int s = q->first_signal; s < q->first_signal + q->signals; s++) {
        for (int i = 0; i < rec->signals[s].tracks.count; i++) {
            open_with(out, NULL, '{');
            rounded(out, "track", rec->signals[s].tracks.items[i]->index);
            close_with(out, '}');
        }
    }
    if (!q->port) write_numbers(out, q->value);
    close_with(out, ']');
}

static void write_prop(epi_stream *out, const epi_recording *rec, const epi_prop *prop) {
    open_with(out, NULL, '{');
    text(out, "kind", prop->kind);
    open_with(out, "quantities", '{');
    for (int i = 0; i < prop->quantities.count; i++)
        write_quantity(out, rec, &prop->quantities.items[i]);
    close_with(out, '}');
    close_with(out, '}');
}

/* By the path of each probed port: its tracks. */
static void write_wires(epi_stream *out, const epi_recording *rec) {
    const epi_model *model = rec->run->model;
    open_with(out, "wires", '{');
    for (int u = 0; u < model->units.count; u++) {
        const epi_port *port = model->units.items[u]->ports;
        if (model->units.items[u]->def != &epi_probe_class || port->first_signal < 0) continue;
        open_with(out, epi_site_path(out->cx, &port->node->site), '[');
        for (int c = 0; c < port->receivers; c++) {
            const epi_tracks *tracks = &rec->signals[port->first_signal + c].tracks;
            if (!tracks->count) rounded(out, NULL, NAN);
            for (int i = 0; i < tracks->count; i++) rounded(out, NULL, tracks->items[i]->index);
        }
        close_with(out, ']');
    }
    close_with(out, '}');
}

#define WRITE_LIST(out, name, vector, write_item)                                                  \
    do {                                                                                           \
        open_with(out, name, '[');                                                                 \
        for (int i = 0; i < (vector).count; i++) write_item;                                       \
        close_with(out, ']');                                                                      \
    } while (0)

void epi_report_write_data(epi_stream *page, const epi_report_state *report) {
    const epi_recording *rec = &report->recording;
    const epi_model *model = rec->run->model;
    epi_stream *out = epi_stream_in_memory(page->cx);
    open_with(out, NULL, '{');
    exact(out, "start", rec->start);
    exact(out, "end", rec->end);
    exact(out, "instantsSeen", (double)rec->instants_seen);
    rounded(out, "lastInstantCut", rec->is_cut);
    WRITE_LIST(out, "tracks", rec->tracks, write_track(out, &rec->tracks, i));
    WRITE_LIST(out, "plots", report->plots, write_plot(out, &report->plots.items[i]));
    WRITE_LIST(out, "machines", rec->machines, write_machine(out, rec, rec->machines.items[i]));
    WRITE_LIST(out, "instants", rec->instants, write_instant(out, rec, &rec->instants.items[i]));
    rounded(out, "followsWires", model->follows_wires);
    write_wires(out, rec);
    WRITE_LIST(out, "props", model->props, write_prop(out, rec, &model->props.items[i]));
    close_with(out, '}');
    for (size_t i = 0; i + 1 < out->length; i++) {
        if (out->bytes[i] == '<')
            epi_stream_text(page, "\\u003c");
        else
            epi_stream_char(page, out->bytes[i]);
    }
}
