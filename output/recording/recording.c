/* Turns tokens and changes of state into tracks. */
#include "output/recording/recording.h"

#include "kernel/director.h"
#include "output/csv.h"
#include "output/figure/order.h"
#include "output/markup.h"

enum {
    ALL_SAMPLES = 120000,   /* shared among the tracks, within the next two bounds */
    HIDDEN_SAMPLES = 60000, /* the same for those that no plot shows */
    FEWEST_SAMPLES = 64,
    MOST_SAMPLES = 16384,
    MOST_ELEMENTS = 1024, /* of an array */
    CURVE_SAMPLES = 16,   /* between two smooth tokens */
};

static epi_track *new_track(epi_recording *rec, const char *name, int kin, bool is_hidden) {
    const epi_model *model = rec->run->model;
    const int64_t share = is_hidden ? HIDDEN_SAMPLES / kin / model->hidden_signals
                                    : ALL_SAMPLES / kin / (model->signals.count + 1);
    epi_track *track = EPI_NEW(rec->cx, epi_track, 1);
    *track = (epi_track){rec->tracks.count, name};
    track->trace = epi_trace_new(rec->cx, share < FEWEST_SAMPLES ? FEWEST_SAMPLES
                                          : share > MOST_SAMPLES ? MOST_SAMPLES
                                                                 : (int)share);
    EPI_APPEND(rec->cx, rec->tracks, track);
    return track;
}

/* `elements` is 0 unless the signal carries arrays. */
static void add_track(epi_recording *rec, int signal, int elements) {
    epi_ctx *cx = rec->cx;
    epi_recorded *s = &rec->signals[signal];
    epi_track *track = new_track(rec, NULL, elements ? elements : 1, !s->sink);
    track->is_dense = s->is_continuous;
    track->is_wire = s->is_wire;
    const char *suffix = elements ? epi_format(cx, "(%d)", s->tracks.count) : "";
    EPI_APPEND(cx, s->tracks, track);
    if (!s->sink) return;
    const char *legend = epi_sink_legend(cx, s->sink, &rec->run->model->signals.items[signal]);
    if (legend || elements) track->legend = epi_format(cx, "%s%s", legend ? legend : "", suffix);
    track->name = epi_format(cx, "%s%s", s->heading, suffix);
    if (s->sink->kind != EPI_PLOT_HISTOGRAM) return;
    track->histogram = EPI_NEW(cx, epi_histogram, 1);
    *track->histogram = epi_histogram_new(s->sink->bin_origin, s->sink->bin_width);
}

static void find_period(epi_recording *rec, const epi_model *model) {
    const epi_unit *top = model->units.items[0];
    if (!top->director_node) return;
    const epi_domain domain = top->def->directing->domain;
    const bool ticks = domain == EPI_DOMAIN_SDF || domain == EPI_DOMAIN_SR;
    if (ticks)
        rec->period = epi_plotted_number(epi_initial_value(model, top->director_node, "period"));
    rec->is_untimed = ticks ? rec->period == 0 : domain == EPI_DOMAIN_ALGEBRAIC;
}

void epi_recording_begin(epi_recorder *r) {
    const epi_model *model = r->run->model;
    epi_recording *rec = r->state;
    *rec = (epi_recording){r->cx, r->run, .start = INFINITY, .end = -INFINITY};
    find_period(rec, model);
    rec->signals = EPI_NEW(r->cx, epi_recorded, epi_all_signals(model));
    const char **headings = epi_csv_headings(r->cx, model);
    epi_sink *sink = NULL;
    for (int i = 0; i < epi_all_signals(model); i++) {
        const epi_endpoint at = model->signals.items[i].at;
        const epi_unit *unit = model->units.items[at.unit];
        if (at.port < 0) continue;
        rec->signals[i].is_continuous =
            epi_domain_of(&r->run->actors[at.unit]) == EPI_DOMAIN_CONTINUOUS;
        rec->signals[i].is_sampled = epi_comes_from_sampler(model, at);
        rec->signals[i].is_wire = i >= model->signals.count;
        if (rec->signals[i].is_wire) continue;
        if (!sink || sink->unit != unit || !epi_sink_takes(sink, &model->signals.items[i])) {
            sink = EPI_NEW(r->cx, epi_sink, 1);
            *sink = epi_sink_of(r->cx, model, unit);
            epi_sink_fit_variables(r->cx, model, sink, &model->signals.items[i]);
            /* Signals that are picked by name are wanted against time, or each other. */
            if (model->figure->panels.count && sink->kind == EPI_PLOT_XY)
                *sink = (epi_sink){unit, EPI_PLOT_TIME, sink->title};
            EPI_APPEND(r->cx, rec->sinks, sink);
        }
        rec->signals[i].sink = sink;
        rec->signals[i].heading = headings[i];
    }
    for (const epi_prop *prop = model->props.items;
         prop && prop < model->props.items + model->props.count; prop++)
        for (const epi_quantity *q = prop->quantities.items;
             q && q < prop->quantities.items + prop->quantities.count; q++)
            for (int i = 0; i < q->signals; i++) rec->signals[q->first_signal + i].is_wire = false;
}

/* Returns the time in seconds. */
static double note(epi_recording *rec, epi_track *track, epi_tag tag, double number,
                   const char *text, const epi_node *transition) {
    const double time = epi_shown_seconds(tag.time, rec->run->resolution);
    if (isfinite(time) && time < rec->start) rec->start = time;
    if (isfinite(time) && time > rec->end) rec->end = time;
    epi_instants_note(rec, track, tag, number, text, transition);
    track->tag = tag;
    track->samples++;
    return time;
}

/* The x that goes with a y of an XY plot; an XY plotter's signals are all its x, then all its y. */
static double abscissa(const epi_recording *rec, int signal) {
    const epi_endpoint at = rec->run->model->signals.items[signal].at;
    const epi_port *xs = rec->signals[signal].sink->unit->ports;
    if (at.channel >= xs->receivers) return NAN;
    const epi_tracks *tracks = &rec->signals[xs->first_signal + at.channel].tracks;
    return tracks->count ? tracks->items[0]->latest.number : NAN;
}

/* Between smooth tokens a signal follows the polynomial of the earlier one. */
static void follow_curve(const epi_recording *rec, const epi_recorded *s, epi_track *track,
                         epi_time to) {
    const epi_time from = track->tag.time;
    if (!s->smooth.order || s->is_sampled || to <= from || !epi_time_is_finite(from)) return;
    const int steps = track->trace.reduced || s->smooth.order == 1 ? 1 : CURVE_SAMPLES;
    for (int i = 1; i <= steps; i++) {
        const epi_time t = to - (to - from) / steps * (steps - i);
        const double time = epi_shown_seconds(t, rec->run->resolution);
        const double value = epi_smooth_at(&s->smooth, t, rec->run->resolution).d[0];
        epi_trace_add(&track->trace, (epi_sample){time, {time, value}, time});
    }
}

/* A continuous signal that was present until now is present at microstep 0. */
static bool has_been_absent(const epi_recording *rec, const epi_track *track, epi_tag tag) {
    if (!track->samples || tag.time <= track->tag.time) return false;
    if (track->is_dense) return tag.microstep > 0;
    return rec->period > 0 &&
           (double)(tag.time - track->tag.time) * rec->run->resolution > 1.5 * rec->period;
}

static void break_line(epi_track *track) {
    if (!track->trace.count) return;
    epi_sample gap = track->trace.samples[track->trace.count - 1];
    gap.at.y = NAN;
    epi_trace_add(&track->trace, gap);
}

/* What has been events is about to become a line, which must not join them. */
static void part_events(epi_recording *rec, epi_track *track) {
    const epi_trace events = track->trace;
    if (!events.count) return;
    track->trace = epi_trace_new(rec->cx, events.capacity);
    track->trace.reduced = events.reduced;
    for (int i = 0; i < events.count; i++) {
        epi_trace_add(&track->trace, events.samples[i]);
        break_line(track);
    }
}

static void sample(epi_recording *rec, int signal, epi_track *track, epi_tag tag, double number,
                   const char *text) {
    const epi_recorded *s = &rec->signals[signal];
    const epi_plot_kind kind = s->sink ? s->sink->kind : EPI_PLOT_TIME;
    const double count = (double)track->samples;
    const bool is_timed = kind == EPI_PLOT_TIME && epi_time_is_finite(tag.time);
    const bool is_quantized =
        s->sink && s->sink->quantized && tag.time == rec->run->actors->inside->start;
    if (is_timed) follow_curve(rec, s, track, tag.time);
    const bool breaks = has_been_absent(rec, track, tag);
    if (!track->holds && !tag.microstep && track->is_dense) part_events(rec, track);
    track->holds |= is_quantized || rec->is_untimed || !tag.microstep;
    track->flows |=
        track->holds && (track->is_dense || (!s->is_sampled && (s->smooth.order || is_quantized)));
    const double time = note(rec, track, tag, number, text, NULL);
    if (breaks && (is_timed || kind == EPI_PLOT_XY) && track->holds) break_line(track);
    if (track->histogram)
        epi_histogram_add(track->histogram, number);
    else if (kind == EPI_PLOT_XY && signal >= s->sink->unit->ports[1].first_signal)
        epi_trace_add(&track->trace, (epi_sample){count, {abscissa(rec, signal), number}, time});
    else if (kind == EPI_PLOT_SEQUENCE)
        epi_trace_add(
            &track->trace,
            (epi_sample){count, {s->sink->first + count * s->sink->stride, number}, time});
    else if (is_timed && rec->is_untimed)
        epi_trace_add(&track->trace, (epi_sample){count, {count, number}, time});
    else if (is_timed)
        (track->flows ? epi_trace_extend : epi_trace_add)(&track->trace,
                                                          (epi_sample){time, {time, number}, time});
}

static void keep_array(epi_recording *rec, epi_recorded *s, epi_value value) {
    epi_trace *trace = &s->tracks.items[0]->trace;
    trace->count = 0;
    for (int i = 0; value.kind == EPI_ARRAY && i < epi_length(rec->cx, value); i++) {
        const epi_point at = {s->sink->first + i * s->sink->stride,
                              epi_plotted_number(epi_items(rec->cx, value)[i])};
        epi_trace_add(trace, (epi_sample){i, at});
    }
}

/* NULL for a number, and for anything once no more instants are kept. */
static const char *text_of(const epi_recording *rec, epi_value value) {
    const bool is_number = value.kind != EPI_BOOL && !isnan(epi_plotted_number(value));
    if (is_number || epi_instants_are_full(rec)) return NULL;
    return epi_text_fit(rec->cx, epi_print(rec->cx, value), 1, EPI_BRIEF / 4.0);
}

void epi_recording_record(epi_recorder *r, int signal, epi_tag tag, epi_value value) {
    epi_recording *rec = r->state;
    epi_recorded *s = &rec->signals[signal];
    if (r->run->model->signals.items[signal].at.port < 0) return;
    const bool shows_last = s->sink && s->sink->kind >= EPI_PLOT_ARRAY;
    int elements = value.kind == EPI_ARRAY && !shows_last ? epi_length(r->cx, value) : 0;
    rec->has_long_arrays |= elements > MOST_ELEMENTS && s->sink;
    if (s->is_wire) elements = 0;
    if (elements > MOST_ELEMENTS) elements = MOST_ELEMENTS;
    const epi_value *items = elements ? epi_items(r->cx, value) : &value;
    for (int i = 0; !i || i < elements; i++) {
        const char *text = shows_last ? NULL : text_of(rec, items[i]);
        epi_arena *heap = epi_use_arena(r->cx, (epi_arena *)&r->run->fixed);
        if (i == s->tracks.count) add_track(rec, signal, elements);
        s->tracks.items[i]->is_boolean = items[i].kind == EPI_BOOL;
        s->tracks.items[i]->has_text |= epi_is_boxed(items[i]) && items[i].kind != EPI_SMOOTH;
        if (shows_last)
            keep_array(rec, s, value);
        else
            sample(rec, signal, s->tracks.items[i], tag, epi_plotted_number(items[i]), text);
        epi_use_arena(r->cx, heap);
    }
    s->smooth.order = 0;
    if (value.kind == EPI_SMOOTH) s->smooth = *epi_smooth_of(value);
}

static epi_recorded_machine *machine_of(epi_recording *rec, const epi_node *node) {
    epi_recorded_machine *machine = epi_table_get(&rec->machine_of_node, node, "");
    if (machine) return machine;
    const char *name = node->site.parent ? epi_site_path(rec->cx, &node->site) : node->site.name;
    machine = EPI_NEW(rec->cx, epi_recorded_machine, 1);
    machine->node = node;
    machine->track = new_track(rec, name, 1 + rec->machines.count, false);
    machine->track->holds = machine->track->flows = true;
    epi_table_put(rec->cx, &rec->machine_of_node, node, "", machine);
    EPI_APPEND(rec->cx, rec->machines, machine);
    return machine;
}

static void add_state(epi_track *track, double time, double index) {
    if (!isfinite(time)) return;
    const epi_trace *trace = &track->trace;
    const double before = trace->count ? trace->samples[trace->count - 1].at.y : NAN;
    if (!isnan(before)) epi_trace_extend(&track->trace, (epi_sample){time, {time, before}});
    epi_trace_extend(&track->trace, (epi_sample){time, {time, index}});
}

void epi_recording_mode(epi_recorder *r, const epi_mode_change *change) {
    epi_recording *rec = r->state;
    epi_arena *heap = epi_use_arena(r->cx, (epi_arena *)&r->run->fixed);
    epi_recorded_machine *machine = machine_of(rec, change->machine);
    const epi_node *state = change->state;
    int index = 0;
    while (index < machine->states.count && machine->states.items[index] != state) index++;
    if (state && index == machine->states.count) EPI_APPEND(r->cx, machine->states, state);
    const epi_tag tag = {change->tag.time, change->tag.microstep + change->follows};
    const double number = state ? (double)index : NAN;
    add_state(
        machine->track,
        note(rec, machine->track, tag, number, state ? state->site.name : NULL, change->transition),
        number);
    epi_use_arena(r->cx, heap);
}

void epi_recording_end(epi_recorder *r) {
    epi_recording *rec = r->state;
    const double now = epi_shown_seconds(r->run->actors->inside->now.time, r->run->resolution);
    if (rec->machines.count && isfinite(now)) rec->end = fmax(rec->end, now);
    epi_instants_close(rec);
    for (int i = 0; i < rec->machines.count; i++) {
        epi_track *track = rec->machines.items[i]->track;
        if (!isnan(track->latest.number)) add_state(track, rec->end, track->latest.number);
    }
}
