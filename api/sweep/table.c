/* The outputs of a sweep. */
#include "api/sweep/sweep.h"

#include "output/csv.h"

static void open_output(epicycle_sweep *s, const char *path) {
    epi_ctx *cx = &s->cx;
    const bool is_table = epi_same(path, "-") || epi_has_extension(path, ".csv");
    if (!is_table && !epi_has_extension(path, ".html") && !epi_is_figure_path(path))
        epi_raise(cx,
                  "cannot tell the format of %s; end its name with .csv, .html, .svg, .pdf or .png",
                  path);
    epi_figure_require(cx, path);
    epi_stream *out = epi_stream_open(cx, path);
    if (is_table)
        EPI_APPEND(cx, s->tables, out);
    else
        EPI_APPEND(cx, s->views, out);
}

static void open_summary(epicycle_sweep *s, const char *path) {
    if (!epi_has_extension(path, ".csv") && !epi_has_extension(path, ".tex"))
        epi_raise(&s->cx, "cannot tell the format of %s; end its name with .csv or .tex", path);
    EPI_APPEND(&s->cx, s->views, epi_stream_open(&s->cx, path));
}

static const char *heading_of(epicycle_sweep *s) {
    epi_ctx *cx = &s->cx;
    epi_stream *out = epi_stream_in_memory(cx);
    for (int i = 0; i < s->design.factors.count; i++) {
        const char *path = s->design.factors.items[i].path;
        const bool is_taken = strstr(" seed status message sweep ", epi_format(cx, " %s ", path));
        epi_csv_text(out, is_taken ? epi_format(cx, "%s (parameter)", path) : path);
        epi_stream_char(out, ',');
    }
    epi_stream_text(out, "seed,status,");
    for (int i = 0; i < s->outcomes.count; i++) {
        const epi_run_outcome *o = &s->outcomes.items[i];
        epi_csv_text(out, epi_format(cx, "%s.%s", o->subject, o->measure));
        epi_stream_char(out, ',');
    }
    epi_stream_text(out, "message,sweep\n");
    return epi_copy_text(cx, out->bytes, out->length);
}

void epi_outputs_open(epicycle_sweep *s) {
    epi_estimates_begin(s);
    const epi_study study = epi_sweep_study(s);
    epi_study_check(&study);
    for (int i = 0; i < s->outputs.count; i++) open_output(s, s->outputs.items[i]);
    s->first_summary = s->views.count;
    for (int i = 0; i < s->summaries.count; i++) open_summary(s, s->summaries.items[i]);
    s->heading = heading_of(s);
    const bool has_heading = s->resumes && epi_table_resume(s);
    for (int i = 0; i < s->tables.count; i++) {
        epi_stream_show(s->tables.items[i]);
        if (!has_heading) epi_stream_text(s->tables.items[i], s->heading);
    }
    s->is_open = true;
}

void epi_outputs_add(epicycle_sweep *s, const char *line) {
    for (int i = 0; i < s->tables.count; i++) epi_stream_text(s->tables.items[i], line);
    epi_estimates_add(s, line);
}

void epi_outputs_flush(epicycle_sweep *s) {
    s->is_unread = s->tables.count && !s->views.count;
    for (int i = 0; i < s->tables.count; i++) {
        epi_stream_flush(s->tables.items[i]);
        s->is_unread &= epi_stream_is_closed(s->tables.items[i]);
    }
}

static void write_views(epicycle_sweep *s, epi_ending ending) {
    const epi_study study = epi_sweep_study(s);
    if (s->kept_cases < s->design.cases)
        epi_warn(&s->cx, NULL,
                 "figures and summaries have only the first %d cases; the table has them all",
                 s->kept_cases);
    for (int i = 0; i < s->views.count; i++) {
        epi_stream *out = s->views.items[i];
        if (i >= s->first_summary)
            epi_summary_write_file(out, s, &study);
        else if (epi_is_figure_path(out->file->path))
            epi_study_save(&study, out, epicycle_model_name(s->model));
        else
            epi_sweep_write_page(out, s, &study);
        epi_stream_close(out, ending);
    }
}

void epi_outputs_close(epicycle_sweep *s) {
    if (!s->is_open) return;
    const bool is_whole = s->counts[EPICYCLE_SWEEP_DONE] == s->design.rows;
    for (int i = 0; i < s->tables.count; i++) {
        const epi_output_file *file = s->tables.items[i]->file;
        epi_stream_close(s->tables.items[i], is_whole ? EPI_WHOLE : EPI_UNFINISHED);
        if (!is_whole && file->earlier_size && !file->in_place)
            epi_warn(
                &s->cx, NULL,
                "%s keeps its earlier table; the rows so far are in %s, where --resume finds them",
                file->path, file->draft);
    }
    if (s->views.count) write_views(s, is_whole ? EPI_WHOLE : EPI_WORTHLESS);
}
