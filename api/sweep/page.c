/* The page of a sweep: what went wrong, its plots, its numbers and its settings. */
#include "api/sweep/sweep.h"

#include "output/markup.h"
#include "output/report/page.h"

#include <inttypes.h>

enum { MOST_PANELS = 48, MOST_CELLS = 200000, MOST_COLUMNS = 400 };

static void write_incidents(epi_stream *out, const epicycle_sweep *s, const epi_incidents *list,
                            int64_t total, const char *title) {
    epi_ctx *cx = out->cx;
    if (!total) return;
    epi_grid grid = {5, 5};
    for (const char *const *heading =
             (const char *[]){"row", "values", "seed", "status", "message", NULL};
         *heading; heading++)
        EPI_APPEND(cx, grid.cells, *heading);
    for (const epi_incident *i = list->items; i < list->items + list->count; i++) {
        EPI_APPEND(cx, grid.cells, epi_format(cx, "%" PRId64, i->row + 1));
        EPI_APPEND(cx, grid.cells, epi_row_name(cx, &s->design, i->row, true));
        EPI_APPEND(cx, grid.cells, epi_format(cx, "%" PRIu64, epi_row_seed(&s->design, i->row)));
        EPI_APPEND(cx, grid.cells, i->status);
        EPI_APPEND(cx, grid.cells, i->message);
    }
    epi_markup(out, "<section class='card incidents'><h2>%s: %s</h2>\n", title,
               epi_format(cx, "%" PRId64, total));
    epi_grid_write_html(out, &grid);
    if (total > list->count)
        epi_markup(out, "<p class='note'>These are the first %d; the .csv table has them all.</p>",
                   list->count);
    epi_markup(out, "</section>\n");
}

static void write_plots(epi_stream *out, const epicycle_sweep *s, const epi_study *study) {
    const epi_study_figure figure = epi_study_draw(study, MOST_PANELS, false);
    epi_page_panels(out, figure.panels.items, figure.panels.count);
    epi_markup(out, "<p class='note'>%s",
               !figure.panels.count ? "No run has recorded a number to plot."
               : study->order->panels.count
                   ? "The plots are of the outcomes that --y names."
                   : "An outcome that is constant, or repeats another, has no plot.");
    if (figure.left_out)
        epi_markup(out, " %d further plots are left out; --y picks among them.", figure.left_out);
    if (s->counts[EPICYCLE_SWEEP_DONE] > s->sample_size)
        epi_markup(out, " Histograms, and dots against a drawn value, are of a sample of %d runs.",
                   s->sample_size);
    epi_markup(out, "</p>\n");
}

static void write_numbers(epi_stream *out, const epicycle_sweep *s, const epi_study *study) {
    epi_ints outcomes = {0};
    for (int i = 0; i < s->outcomes.count && i < MOST_COLUMNS; i++)
        EPI_APPEND(out->cx, outcomes, i);
    const int rows = (int)fmin(study->cases.count, MOST_CELLS / (outcomes.count + 10.0));
    const epi_grid grid = epi_summary_grid(s, study, outcomes, rows);
    epi_markup(out, "<section class='card' id='cases'><h2>%s</h2>\n",
               epi_summary_caption(s, study));
    epi_grid_write_html(out, &grid);
    if (rows < s->design.cases || outcomes.count < s->outcomes.count)
        epi_markup(
            out, "<p class='note'>These are the first %d cases and %d outcomes, of %s and %d.</p>",
            rows, outcomes.count, epi_format(out->cx, "%" PRId64, s->design.cases),
            s->outcomes.count);
    epi_markup(out, "</section>\n");
}

static const char *levels_text(epi_ctx *cx, const epi_factor *f) {
    enum { MOST_LISTED = 12 };
    if (f->law) return f->law_text;
    epi_text text = {.cx = cx};
    for (int64_t i = 0; i < f->levels; i++) {
        if (i == MOST_LISTED - 1 && f->levels > MOST_LISTED) {
            i = f->levels - 1;
            epi_text_printf(&text, ", …");
        }
        epi_text_printf(&text, "%s%s", i ? ", " : "", epi_level_text(cx, f, i));
    }
    return epi_text_chars(&text);
}

static void write_settings(epi_stream *out, const epicycle_sweep *s) {
    epi_ctx *cx = out->cx;
    epi_markup(out,
               "<section class='card'><h2>Settings</h2>\n<table class='facts' id='settings'>\n");
    epi_page_fact(out, "model", s->model->path);
    for (const epi_factor *f = s->design.factors.items;
         f && f < s->design.factors.items + s->design.factors.count; f++)
        epi_page_fact(out, epi_format(cx, "--vary %s", f->path), levels_text(cx, f));
    epi_page_fact(out, "--runs", epi_format(cx, "%" PRId64, s->design.runs));
    if (isfinite(s->timeout)) epi_page_fact(out, "--timeout", epi_format(cx, "%g", s->timeout));
    if (s->settings.has_seed)
        epi_page_fact(out, "--seed", epi_format(cx, "%" PRIu64, s->settings.seed));
    epi_page_settings(out, &s->model->core, &s->settings);
    epi_markup(out, "</table></section>\n");
}

void epi_sweep_write_page(epi_stream *out, const epicycle_sweep *s, const epi_study *study) {
    epi_ctx *cx = out->cx;
    const int64_t failed = s->counts[EPICYCLE_SWEEP_FAILED];
    epi_page_begin(out, epi_format(cx, "A sweep of %s", epicycle_model_name(s->model)),
                   epi_format(cx, "%" PRId64 " of %" PRId64 " runs, of which %" PRId64 " failed.",
                              s->counts[EPICYCLE_SWEEP_DONE], s->design.rows, failed));
    epi_page_problems(out, s->model->warnings, s->model->warning_count,
                      s->model->warnings_left_out);
    write_incidents(out, s, &s->failures, failed, "Runs that failed");
    write_incidents(out, s, &s->warnings, s->counts[EPICYCLE_SWEEP_WARNED],
                    "Runs that gave a warning");
    write_plots(out, s, study);
    write_numbers(out, s, study);
    write_settings(out, s);
    epi_page_end(out);
}
