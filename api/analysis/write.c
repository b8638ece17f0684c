/* The results of an analysis as text, as JSON and as a page. */
#include "api/analysis/analysis.h"

#include "output/grid.h"
#include "output/json.h"
#include "output/markup.h"
#include "output/report/page.h"

static double rss_of(const epicycle_analysis *a) {
    const epi_result *series = &a->results[EPICYCLE_SERIES];
    double rss = 0;
    for (int i = 0; i < series->rows; i++) rss += epi_result_row(series, i)[1];
    return rss;
}

/* JSON */

static void write_key(epi_stream *out, const char *before, const char *key) {
    epi_stream_text(out, before);
    epi_json_string(out, key);
    epi_stream_text(out, ": ");
}

static void write_names(epi_stream *out, const char *before, const char *key, const epi_result *r) {
    write_key(out, before, key);
    epi_stream_char(out, '[');
    for (int i = 0; i < r->rows; i++) {
        epi_stream_text(out, i ? ", " : "");
        epi_json_string(out, r->names[i]);
    }
    epi_stream_char(out, ']');
}

static void write_matrix(epi_stream *out, const char *key, const epi_result *r) {
    write_key(out, ",\n ", key);
    epi_stream_char(out, '[');
    for (int i = 0; i < r->rows; i++) {
        epi_stream_text(out, i ? ", [" : "[");
        for (int j = 0; j < r->columns; j++) {
            epi_stream_text(out, j ? ", " : "");
            epi_json_real(out, epi_result_row(r, i)[j]);
        }
        epi_stream_char(out, ']');
    }
    epi_stream_char(out, ']');
}

/* A result of two columns is one of estimates. */
static void write_values(epi_stream *out, const char *before, const char *key,
                         const epi_result *r) {
    write_key(out, before, key);
    epi_stream_char(out, '{');
    for (int i = 0; i < r->rows; i++) {
        write_key(out, i ? ", " : "", r->names[i]);
        if (r->columns == 2) write_key(out, "{", "value");
        epi_json_real(out, epi_result_row(r, i)[0]);
        if (r->columns != 2) continue;
        write_key(out, ", ", "standard_error");
        epi_json_real(out, epi_result_row(r, i)[1]);
        epi_stream_char(out, '}');
    }
    epi_stream_char(out, '}');
}

static const char *const lists[] = {"states", "inputs", "outputs"};
static const char *const matrices[] = {"A", "B", "C", "D"};

static void write_json(epi_stream *out, const epicycle_analysis *a) {
    const epi_result *r = a->results;
    if (a->question == EPICYCLE_FIT) {
        write_values(out, "{", "parameters", &r[EPICYCLE_PARAMETERS]);
        write_key(out, ",\n ", "rss");
        epi_json_real(out, rss_of(a));
        write_key(out, ",\n ", "points");
        epi_stream_integer(out, r[EPICYCLE_POINTS].rows);
        write_matrix(out, "covariance", &r[EPICYCLE_COVARIANCE]);
    } else if (a->question == EPICYCLE_STEADY) {
        for (int i = 0; i < EPI_COUNT(lists); i++)
            if (!i || r[i].rows) write_values(out, i ? ",\n " : "{", lists[i], &r[i]);
    } else {
        for (int i = 0; i < EPI_COUNT(lists); i++)
            write_names(out, i ? ",\n " : "{", lists[i], &r[i]);
        for (int i = 0; i < EPI_COUNT(matrices); i++)
            write_matrix(out, matrices[i], &r[EPICYCLE_MATRIX_A + i]);
        write_key(out, ",\n ", "point");
        write_key(out, "{", "time");
        epi_json_real(out, a->time);
        for (int i = 0; i < EPI_COUNT(lists); i++) write_values(out, ", ", lists[i], &r[i]);
        epi_stream_char(out, '}');
    }
    if (a->has_poles) write_matrix(out, "poles", &r[EPICYCLE_POLES]);
    epi_stream_text(out, "}\n");
}

/* Tables for people */

typedef struct {
    epi_stream *out;
    bool is_page;
    int most_rows, most_columns;
} writer;

static void write_grid(const writer *w, const epi_grid *grid, int left_out) {
    const char *note = left_out > 0
                           ? epi_format(w->out->cx, "and %d more, which -o FILE.json has", left_out)
                           : NULL;
    if (w->is_page) {
        epi_markup(w->out, "<section class='card'>");
        epi_grid_write_html(w->out, grid);
        if (note) epi_markup(w->out, "<p class='note'>%s</p>", note);
        epi_markup(w->out, "</section>\n");
        return;
    }
    epi_stream_char(w->out, '\n');
    epi_grid_write_text(w->out, grid);
    if (note) epi_stream_text(w->out, epi_format(w->out->cx, "  %s\n", note));
}

static void write_table(const writer *w, const char *corner, const char *const *headings,
                        const char *const *names, const epi_result *r, int digits) {
    epi_ctx *cx = w->out->cx;
    if (!r->rows || !r->columns || r->columns > w->most_columns) return;
    epi_grid grid = {1 + r->columns, 1};
    for (int j = -1; j < r->columns; j++) EPI_APPEND(cx, grid.cells, j < 0 ? corner : headings[j]);
    for (int i = 0; i < r->rows && i < w->most_rows; i++)
        for (int j = -1; j < r->columns; j++)
            EPI_APPEND(cx, grid.cells,
                       j < 0 ? names[i] : epi_format(cx, "%.*g", digits, epi_result_row(r, i)[j]));
    write_grid(w, &grid, r->rows - w->most_rows);
}

/* One row for a conjugate pair. */
static void write_poles(const writer *w, const epi_result *poles) {
    epi_ctx *cx = w->out->cx;
    epi_grid grid = {3, 1};
    int left_out = 0;
    for (const char *const *h = (const char *[]){"pole", "frequency (rad/s)", "damping", NULL}; *h;
         h++)
        EPI_APPEND(cx, grid.cells, *h);
    for (int i = 0; i < poles->rows; i++) {
        const double *pole = epi_result_row(poles, i), size = hypot(pole[0], pole[1]);
        left_out += grid.cells.count > 3 * w->most_rows;
        if (pole[1] < 0 || left_out) continue;
        const double real = epi_pole_side(poles, i) ? pole[0] : 0;
        EPI_APPEND(cx, grid.cells,
                   pole[1] > 0 ? epi_format(cx, "%.6g ± %.6gi", real, pole[1])
                               : epi_format(cx, "%.6g", real));
        EPI_APPEND(cx, grid.cells, epi_format(cx, "%.6g", hypot(real, pole[1])));
        EPI_APPEND(cx, grid.cells,
                   real != 0 || pole[1] > 0 ? epi_format(cx, "%.4g", 0.0 - real / size) : "");
    }
    if (poles->rows) write_grid(w, &grid, left_out);
}

static void write_tables(const writer *w, const epicycle_analysis *a) {
    const epi_result *r = a->results;
    static const char *const corners[] = {"state", "input", "output", "parameter", "data"};
    static const char *const headings[][2] = {
        {"value"}, {"value"}, {"value"}, {"value", "standard error"}, {"points", "sum of squares"}};
    for (int i = 0; i < EPI_COUNT(corners); i++)
        write_table(w, corners[i], headings[i], r[i].names, &r[i],
                    i < EPICYCLE_PARAMETERS ? 10 : 8);
    for (int i = 0; a->question == EPICYCLE_LINEARIZE && i < EPI_COUNT(matrices); i++)
        write_table(w, matrices[i], r[i % 2 ? EPICYCLE_INPUTS : EPICYCLE_STATES].names,
                    r[i / 2 ? EPICYCLE_OUTPUTS : EPICYCLE_STATES].names, &r[EPICYCLE_MATRIX_A + i],
                    6);
    write_poles(w, &r[EPICYCLE_POLES]);
}

static const char *verdict_of(epicycle_analysis *a) {
    const epi_result *poles = &a->results[EPICYCLE_POLES];
    const int points = a->results[EPICYCLE_POINTS].rows;
    if (a->question == EPICYCLE_FIT)
        return epi_format(&a->cx, "A fit to %d points. The residual sum of squares is %.8g.",
                          points, rss_of(a));
    static const char *const sides[] = {
        " It is stable.", " It has a pole on the imaginary axis, and none to the right.",
        " It is unstable."};
    const char *stability = poles->rows && a->is_at_rest ? sides[1 + epi_pole_side(poles, 0)] : "";
    if (a->question == EPICYCLE_STEADY)
        return a->results[EPICYCLE_STATES].rows
                   ? epi_format(&a->cx, "A steady state was found.%s", stability)
                   : "The model has no continuous state in its present modes.";
    if (a->settles) return epi_format(&a->cx, "Linearised at a steady state.%s", stability);
    return epi_format(&a->cx, "Linearised at time %.10g, where the model is %sat rest.%s", a->time,
                      a->is_at_rest ? "" : "not ", stability);
}

static void write_page(epi_stream *out, epicycle_analysis *a) {
    static const char *const titles[] = {"The steady state of", "A linearisation of", "A fit of"};
    const char *title = a->base->figure.title;
    epi_page_begin(
        out,
        title ? title
              : epi_format(&a->cx, "%s %s", titles[a->question], epicycle_model_name(a->base)),
        verdict_of(a));
    epi_page_problems(out, a->warnings, a->warning_count, a->warnings_left_out);
    const epi_analysis_panels panels = epi_analysis_draw(a);
    epi_markup(out, "<div class='gallery'>\n");
    /* A panel without a title goes below the one before. */
    for (int first = 0, count; first < panels.count; first += count) {
        count = 1 + (first + 1 < panels.count && !panels.items[first + 1].title);
        epi_markup(out, "<section class='card figure'>");
        epi_figure_write(out, panels.items[first].title, &panels.items[first], count,
                         (epi_size){1.3 * EPI_COLUMN_WIDTH});
        epi_markup(out, "</section>\n");
    }
    epi_markup(out, "</div>\n");
    write_tables(&(writer){out, true, 200, 40}, a);
    epi_markup(out, "<section class='card'><h2>Settings</h2>\n<table class='facts'>\n");
    epi_page_fact(out, "model", a->base->path);
    epi_settings settings = {
        .rtol = a->settings.rtol, .atol = a->settings.atol, .step = a->settings.step};
    epi_page_settings(out, &a->base->core, &settings);
    epi_markup(out, "</table></section>\n");
    epi_page_end(out);
}

void epi_analysis_write(epi_stream *out, epicycle_analysis *a, epicycle_form form) {
    if (form == EPICYCLE_AS_JSON) {
        write_json(out, a);
    } else if (form == EPICYCLE_AS_PAGE) {
        write_page(out, a);
    } else {
        epi_stream_text(out, verdict_of(a));
        epi_stream_char(out, '\n');
        write_tables(&(writer){out, false, 40, 8}, a);
    }
}
