/* The parts of the report that are plain text: parameters, settings and statistics. */
#include "kernel/solvers.h"
#include "kernel/value/decimal.h"
#include "output/markup.h"
#include "output/report/page.h"
#include "output/report/report.h"

#include <inttypes.h>

enum { WIDEST_VALUE = 100 };

static bool says_its_value(const char *text, const char *printed) {
    const char *end;
    epi_strtod(text, &end);
    if (end > text && !*end) return true;
    for (;; text++, printed++) {
        text += strspn(text, " \"");
        printed += strspn(printed, " \"");
        if (*text != *printed || !*text) return *text == *printed;
    }
}

static void write_parameter(epi_stream *out, const epi_model *model, const epi_node *node) {
    const epi_value value = epi_initial_value(model, model->tree, node->site.name);
    if (!epi_is_present(value) || !node->text || node->site.name[0] == '_') return;
    const char *printed =
        value.kind == EPI_STRING ? epi_chars(out->cx, value) : epi_print(out->cx, value);
    epi_markup(out, "<tr><th>%s</th><td>%s", node->site.name,
               epi_text_fit(out->cx, node->text, 1, WIDEST_VALUE));
    if (!says_its_value(node->text, printed))
        epi_markup(out, " = %s", epi_text_fit(out->cx, printed, 1, WIDEST_VALUE));
    epi_markup(out, "</td><td class='note'>%s</td></tr>\n", epi_node_doc(node));
}

static void write_count(epi_stream *out, const char *name, int64_t count) {
    if (count) epi_page_fact(out, name, epi_format(out->cx, "%" PRId64, count));
}

static void write_statistics(epi_stream *out, const epi_report_state *report) {
    epi_ctx *cx = out->cx;
    const epi_run *run = report->recording.run;
    const epi_unit *top = run->model->units.items[0];
    if (top->director_node) {
        const double end = epi_shown_seconds(run->actors->inside->now.time, run->resolution);
        const double stop = epi_shown_seconds(run->actors->inside->stop, run->resolution);
        epi_page_fact(out, "director", strrchr(top->def->name, '.') + 1);
        epi_page_fact(out, "solver", epi_solver_name_of(run->model, top->director_node));
        if (!report->recording.is_untimed)
            epi_page_fact(out, "stop time", isinf(stop) ? "none" : epi_format(cx, "%.10g", stop));
        if (!report->recording.is_untimed)
            epi_page_fact(out, "end time", epi_format(cx, "%.10g", end));
    }
    write_count(out, "iterations", run->counters.iterations);
    write_count(out, "steps", run->counters.steps);
    write_count(out, "rejected steps", run->counters.rejected_steps);
    write_count(out, "events", run->counters.events);
    write_count(out, "evaluations", run->counters.evaluations);
    write_count(out, "tape evaluations", run->counters.tape_evaluations);
    if (cx->used_entropy)
        epi_page_fact(out, "seed", epi_format(cx, "%" PRIu64, run->settings.seed));
    for (int i = 0; i < report->statistics.count; i++) {
        const epi_statistic *s = &report->statistics.items[i];
        epi_page_fact(
            out, epi_format(cx, "%s: %s", epi_site_path(cx, &s->actor->site), s->name),
            epi_format(cx, s->value == rint(s->value) || fabs(s->value) >= 1e6 ? "%.15g" : "%.6g",
                       s->value));
    }
}

void epi_report_write_facts(epi_stream *out, const epi_report_state *report) {
    const epi_model *model = report->recording.run->model;
    const epi_nodes *properties = &model->tree->members[EPI_PROPERTY];
    epi_markup(out, "<div class='columns'><section class='card'><h2>Parameters</h2>\n"
                    "<table class='facts' id='parameters'>\n");
    for (int i = 0; i < properties->count; i++) write_parameter(out, model, properties->items[i]);
    epi_page_settings(out, model, &report->recording.run->settings);
    epi_markup(out, "</table></section>\n<section class='card'><h2>Statistics</h2>\n"
                    "<table class='facts' id='statistics'>\n");
    write_statistics(out, report);
    epi_markup(out, "</table></section></div>\n");
}
