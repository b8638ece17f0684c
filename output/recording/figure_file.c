/* The figure of a run: a panel for each sink and each probed machine, or those that are ordered. */
#include "output/csv.h"
#include "output/figure/order.h"
#include "output/recording/panels.h"

typedef EPI_VECTOR(epi_panel) panel_list;

/* By its heading, or by its name, in which "[0]" may be left out. */
static int signal_named(epi_ctx *cx, const epi_model *model, const char *name) {
    const char **headings = epi_csv_headings(cx, model);
    const char *first_channel = epi_format(cx, "%s[0]", name);
    epi_near near = {.wanted = name};
    for (int i = 0; i < model->signals.count; i++) {
        const char *own = model->signals.items[i].name;
        if (epi_same(name, headings[i]) || epi_same(name, own) || epi_same(first_channel, own))
            return i;
        epi_near_offer(&near, headings[i]);
    }
    const char *hint = epi_near_hint(cx, &near);
    epi_raise_at(cx, EPI_FAULT_USAGE, NULL, "the run records no signal '%s'%s", name,
                 *hint ? hint : "; name a column of its table, or record a port with --probe");
}

static bool is_against_signal(const epi_figure_order *order) {
    return order->x && !epi_same(order->x, "time");
}

static void check(epi_recorder *r) {
    const epi_model *model = r->run->model;
    const epi_figure_order *order = model->figure;
    if (is_against_signal(order)) signal_named(r->cx, model, order->x);
    if (is_against_signal(order) && !order->panels.count)
        epi_raise_at(r->cx, EPI_FAULT_USAGE, NULL, "say with --y what to draw against %s",
                     order->x);
    for (int i = 0; i < order->panels.count; i++)
        for (int j = 0; j < order->panels.items[i].count; j++)
            signal_named(r->cx, model, order->panels.items[i].items[j]);
}

static void add_machine(const epi_recording *rec, int signal, panel_list *panels) {
    const epi_model *model = rec->run->model;
    const epi_node *node = model->units.items[model->signals.items[signal].at.unit]->node;
    const epi_recorded_machine *machine = epi_table_get(&rec->machine_of_node, node, "");
    if (machine) EPI_APPEND(rec->cx, *panels, epi_machine_panel(rec, machine));
}

static void add_all(const epi_recording *rec, panel_list *panels) {
    const epi_model *model = rec->run->model;
    for (int i = 0; i < rec->sinks.count; i++) {
        const epi_plot plot = epi_plot_of(rec, rec->sinks.items[i]);
        const epi_panel instant = epi_instant_panel(rec, &plot);
        if (plot.panel.series_count) EPI_APPEND(rec->cx, *panels, plot.panel);
        if (instant.series_count) EPI_APPEND(rec->cx, *panels, instant);
    }
    for (int i = 0; i < model->signals.count; i++)
        if (model->signals.items[i].at.port < 0) add_machine(rec, i, panels);
}

/* Pairs each sample of y with what x is at its time; at a jump, sample by sample. */
static epi_plot_series against(epi_ctx *cx, epi_plot_series series, const epi_track *y,
                               const epi_track *x) {
    epi_point *points = EPI_NEW(cx, epi_point, y->trace.count);
    const epi_sample *a = x->trace.samples, *end = a + x->trace.count;
    for (int i = 0; i < y->trace.count; i++) {
        const epi_sample *s = &y->trace.samples[i];
        const bool repeats = i && s[-1].time == s->time;
        if (repeats && a + 1 < end && a[1].time == s->time) a++;
        while (a + 1 < end && a->time < s->time && a[1].time <= s->time) a++;
        points[i] = (epi_point){a < end && a->time == s->time ? a->at.y : NAN, s->at.y};
        if (x->flows && a + 1 < end && a->time < s->time)
            points[i].x =
                a->at.y + (a[1].at.y - a->at.y) * (s->time - a->time) / (a[1].time - a->time);
    }
    series.points = points;
    if (series.mark == EPI_STEMS) series.mark = EPI_DOTS;
    return series;
}

static void add_ordered(const epi_recording *rec, epi_name_list names, panel_list *panels) {
    epi_ctx *cx = rec->cx;
    const epi_model *model = rec->run->model;
    const epi_figure_order *order = model->figure;
    const epi_tracks *xs =
        is_against_signal(order) ? &rec->signals[signal_named(cx, model, order->x)].tracks : NULL;
    EPI_VECTOR(epi_plot_series) series = {0};
    epi_panel panel = {0};
    for (int i = 0; i < names.count; i++) {
        const int signal = signal_named(cx, model, names.items[i]);
        const epi_recorded *s = &rec->signals[signal];
        if (!s->sink) add_machine(rec, signal, panels);
        if (!s->sink || (xs && !xs->count)) continue;
        const epi_plot plot = epi_plot_of_signal(rec, s);
        if (!series.count) panel = plot.panel;
        for (int j = 0; j < plot.tracks.count; j++) {
            epi_plot_series one = plot.panel.series[j];
            one.name = plot.tracks.items[j]->name;
            EPI_APPEND(cx, series, xs ? against(cx, one, plot.tracks.items[j], xs->items[0]) : one);
        }
    }
    if (!series.count) return;
    panel.title = NULL;
    panel.series = series.items;
    panel.series_count = series.count;
    panel.no_legend = series.count == 1;
    if (series.count == 1)
        panel.y.label = panel.y.label ? epi_format(cx, "%s (%s)", series.items->name, panel.y.label)
                                      : series.items->name;
    if (xs) panel.x = (epi_axis){order->x};
    panel.tall |= xs != NULL;
    epi_order_apply(order, &panel);
    EPI_APPEND(cx, *panels, panel);
}

static void end(epi_recorder *r) {
    const epi_recording *rec = r->state;
    const epi_figure_order *order = r->run->model->figure;
    panel_list panels = {0};
    epi_recording_end(r);
    if (!order->panels.count) add_all(rec, &panels);
    for (int i = 0; i < order->panels.count; i++) add_ordered(rec, order->panels.items[i], &panels);
    if (order->title && panels.count) panels.items->title = order->title;
    epi_figure_save(r->stream, r->run->model->tree->site.name, panels.items, panels.count,
                    order->size.width ? order->size : (epi_size){EPI_PAGE_WIDTH});
}

#define FIGURE_FORMAT(extension)                                                                   \
    {                                                                                              \
        extension, sizeof(epi_recording), .check = check, .begin = epi_recording_begin,            \
                                          .record = epi_recording_record,                          \
                                          .mode = epi_recording_mode, .end = end                   \
    }

const epi_format_def epi_svg_format = FIGURE_FORMAT(".svg"), epi_pdf_format = FIGURE_FORMAT(".pdf"),
                     epi_png_format = FIGURE_FORMAT(".png");
