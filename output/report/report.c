/* The HTML format: one page with everything about a run. */
#include "output/report/report.h"

#include "output/diagram/sheet.h"
#include "output/markup.h"
#include "output/report/page.h"

/* Beyond this a chart would be slow to draw, and its legend useless. */
enum { MOST_CHARTED_SERIES = 40 };

static void statistic(epi_recorder *r, const epi_node *actor, const char *name, double value) {
    epi_report_state *report = r->state;
    epi_arena *heap = epi_use_arena(r->cx, (epi_arena *)&r->run->fixed);
    EPI_APPEND(r->cx, report->statistics, (epi_statistic){actor, epi_trim(r->cx, name), value});
    epi_use_arena(r->cx, heap);
}

/* The last place is kept for an error. */
static void problem(epi_recorder *r, const epi_problem *found) {
    epi_report_state *report = r->state;
    if (report->problem_count < EPI_SHOWN_PROBLEMS - !found->fault)
        report->problems[report->problem_count++] = *found;
    else
        report->problems_left_out++;
}

static bool is_charted(const epi_plot *plot) {
    const epi_panel *panel = &plot->panel;
    bool has_extent = false;
    for (int i = 0; i < panel->series_count; i++) has_extent |= panel->series[i].count > 1;
    return *epi_chart_library && has_extent && plot->kind <= EPI_PLOT_SEQUENCE &&
           !panel->x.logarithmic && panel->series_count <= MOST_CHARTED_SERIES;
}

/* The script fills a section that is left empty with a chart. */
static void write_plots(epi_stream *out, epi_report_state *report) {
    const epi_recording *rec = &report->recording;
    for (int i = 0; i < rec->sinks.count; i++) {
        const epi_plot plot = epi_plot_of(rec, rec->sinks.items[i]);
        if (!plot.panel.series_count) continue;
        EPI_APPEND(out->cx, report->plots, plot);
        epi_markup(out, "<section class='card plot %s'>", is_charted(&plot) ? "" : "figure");
        if (!is_charted(&plot))
            epi_figure_write(out, plot.panel.title, &plot.panel, 1, (epi_size){EPI_PAGE_WIDTH});
        epi_markup(out, "</section>\n");
    }
    if (rec->has_long_arrays)
        epi_markup(out,
                   "<p class='note'>Of long arrays, only the first elements are plotted.</p>\n");
    if (!report->plots.count)
        epi_markup(out, "<section class='card'>No plotter or probe recorded a number.</section>\n");
}

static void write_script(epi_stream *out, const char *type, const unsigned char *text) {
    epi_markup(out, "<script type='%s'>\n", type);
    epi_stream_text(out, (const char *)text);
    epi_markup(out, "</script>\n");
}

static void end(epi_recorder *r) {
    epi_report_state *report = r->state;
    epi_stream *out = r->stream;
    const epi_node *tree = r->run->model->tree;
    epi_recording_end(r);
    epi_page_begin(out, epi_shown_name(tree), epi_node_doc(tree));
    epi_page_problems(out, report->problems, report->problem_count, report->problems_left_out);
    epi_markup(out, "<div class='columns'><main>\n");
    write_plots(out, report);
    epi_markup(out, "</main><aside></aside></div>\n");
    epi_markup(out, "<section class='card' id='diagram'><h2>Diagram</h2>\n");
    const epi_settings *settings = &r->run->settings;
    epi_diagram_write_sheets(
        out, tree,
        (epi_diagram_run){
            r->run->model->solver,
            settings->has_stop_time ? epi_format(r->cx, "%.15g", settings->stop_time) : NULL,
            settings->iterations ? epi_format(r->cx, "%lld", (long long)settings->iterations)
                                 : NULL});
    epi_markup(out, "</section>\n");
    epi_report_write_facts(out, report);
    epi_markup(out, "<script type='application/json' id='data'>");
    epi_report_write_data(out, report);
    epi_markup(out, "</script>\n");
    if (*epi_chart_library) write_script(out, "text/javascript", epi_chart_library);
    write_script(out, "module", epi_page_script);
    epi_page_end(out);
}

const epi_format_def epi_html_format = {
    .extension = ".html",
    .state_size = sizeof(epi_report_state),
    .begin = epi_recording_begin,
    .record = epi_recording_record,
    .record_hidden = epi_recording_record,
    .mode = epi_recording_mode,
    .statistic = statistic,
    .problem = problem,
    .end = end,
};
