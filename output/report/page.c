/* The frame of a page. Its policy forbids every request, so it is the same offline. */
#include "output/report/page.h"

#include "output/markup.h"

void epi_page_begin(epi_stream *out, const char *title, const char *description) {
    epi_markup(out,
               "<!DOCTYPE html>\n<html lang='en'>\n<head>\n<meta charset='utf-8'>\n"
               "<meta name='viewport' content='width=device-width, initial-scale=1'>\n"
               "<meta http-equiv='Content-Security-Policy' content=\"default-src 'none'; "
               "script-src 'unsafe-inline'; style-src 'unsafe-inline'\">\n"
               "<title>%s</title>\n<style>\n",
               title);
    epi_stream_text(out, (const char *)epi_page_style);
    epi_markup(out, "</style>\n</head>\n<body>\n<header><h1>%s</h1>", title);
    if (description) epi_markup(out, "<p>%s</p>", description);
    epi_markup(out, "</header>\n");
}

void epi_page_panels(epi_stream *out, const epi_panel *panels, int count) {
    epi_markup(out, "<div class='gallery'>\n");
    for (int i = 0; i < count; i++) {
        epi_markup(out, "<section class='card figure'>");
        epi_figure_write(out, panels[i].title, &panels[i], 1, (epi_size){1.3 * EPI_COLUMN_WIDTH});
        epi_markup(out, "</section>\n");
    }
    epi_markup(out, "</div>\n");
}

void epi_page_problems(epi_stream *out, const epi_problem *problems, int count, int left_out) {
    for (const epi_problem *p = problems; p < problems + count; p++) {
        const char *kind = p->fault && p->fault != EPI_FAULT_INTERRUPTED ? "error" : "warning";
        epi_markup(out, "<div class='card problem %s'><b>%s:</b> %s%s%s", kind, kind, p->element,
                   *p->element ? ": " : "", p->message);
        if (p->has_tag)
            epi_markup(out, "\n%s", epi_format(out->cx, "at (%.10g, %d)", p->time, p->microstep));
        if (p->line) epi_markup(out, "\nin %s, line %d", p->file, p->line);
        epi_markup(out, "</div>\n");
    }
    if (left_out) epi_markup(out, "<div class='card problem'>and %d more</div>\n", left_out);
}

void epi_page_fact(epi_stream *out, const char *name, const char *text) {
    if (text && *text)
        epi_markup(out, "<tr data-name='%s'><th>%s</th><td>%s</td></tr>\n", name, name, text);
}

void epi_page_settings(epi_stream *out, const epi_model *model, const epi_settings *settings) {
    const struct {
        const char *option;
        double value;
    } numbers[] = {
        {"--iterations", (double)settings->iterations},
        {"--rtol", settings->rtol},
        {"--atol", settings->atol},
        {"--step", settings->step},
        {"--interval", settings->interval},
        {"--zeno-window", settings->zeno_window},
    };
    for (const char *const *set = model->overrides; set && *set; set++)
        epi_page_fact(out, "--set", *set);
    epi_page_fact(out, "--solver", model->solver);
    if (settings->has_stop_time)
        epi_page_fact(out, "--stop-time", epi_format(out->cx, "%.15g", settings->stop_time));
    for (int i = 0; i < EPI_COUNT(numbers); i++)
        if (numbers[i].value)
            epi_page_fact(out, numbers[i].option, epi_format(out->cx, "%.15g", numbers[i].value));
    if (settings->stop_at_zeno) epi_page_fact(out, "--zeno", "stop");
    if (model->as_ptolemy) epi_page_fact(out, "--as-ptolemy", "yes");
}

void epi_page_end(epi_stream *out) { epi_markup(out, "</body>\n</html>\n"); }
