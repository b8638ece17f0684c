/* The summary of a sweep: a row for each case. */
#include "api/sweep/sweep.h"

#include "output/csv.h"

#include <inttypes.h>

enum {
    LINE_WIDTH = 100,
    MOST_LINES = 200,
    MOST_COLUMNS = 12,
    MOST_SIGNALS = 24,
    PAPER_COLUMNS = 3
};

/* "1.234 ± 0.056": to the second digit of the margin. */
static const char *mean_text(epi_ctx *cx, const epi_study_point *p, int outcome) {
    const double mean = p->values[outcome] + 0.0, margin = p->high[outcome] - mean;
    if (isnan(mean)) return "–";
    if (isnan(margin)) return epi_format(cx, mean == rint(mean) ? "%.15g" : "%.6g", mean);
    const int decimals = 1 - (int)floor(log10(margin));
    if (decimals <= 6 && fabs(mean) + margin < 1e9)
        return epi_format(cx, "%.*f ± %.*f", decimals < 0 ? 0 : decimals, mean,
                          decimals < 0 ? 0 : decimals, margin);
    const double digits = 1 + decimals + floor(log10(fabs(mean)));
    return epi_format(cx, "%.*g ± %.2g", (int)fmin(12, fmax(2, digits)), mean, margin);
}

static bool has_interval(const epi_study *study, int first, int count) {
    for (int c = 0; c < study->cases.count; c++)
        for (int i = first; i < first + count; i++)
            if (!isnan(study->cases.items[c].low[i])) return true;
    return false;
}

const char *epi_summary_caption(const epicycle_sweep *s, const epi_study *study) {
    if (s->design.runs == 1) return "One run of each case";
    return epi_format(
        study->cx, "Means over the runs of %s%s%s",
        s->design.cases > 1 ? "each case" : "the one case",
        s->counts[EPICYCLE_SWEEP_FAILED] ? " that did not fail" : "",
        has_interval(study, 0, study->outcomes.count) ? ", with 95% confidence intervals" : "");
}

/* The cells that say how the runs of a case ended, or their headings for -1. */
static void add_verdict(const epicycle_sweep *s, const epi_study *study, int c, epi_grid *grid) {
    epi_ctx *cx = study->cx;
    const int pass = s->outcomes.count;
    const bool has_rate = s->has_tests && s->design.runs > 1,
               has_ends = has_interval(study, pass, 1);
    if (!s->has_tests && !s->counts[EPICYCLE_SWEEP_FAILED]) return;
    if (c < 0) {
        EPI_APPEND(cx, grid->cells, s->has_tests ? "passed" : "ok");
        if (has_rate) EPI_APPEND(cx, grid->cells, "%");
        if (has_ends) EPI_APPEND(cx, grid->cells, "95% interval");
        return;
    }
    const epi_study_point *p = &study->cases.items[c];
    const epi_case_counts counts = s->case_counts[c];
    const int decimals = (int)fmax(1, ceil(log10((double)s->design.runs)) - 2);
    EPI_APPEND(cx, grid->cells,
               s->design.runs == 1
                   ? (counts.ok ? "yes" : "no")
                   : epi_format(cx, "%" PRId64 "/%" PRId64, counts.ok, counts.done));
    if (has_rate) EPI_APPEND(cx, grid->cells, epi_format(cx, "%.*f", decimals, p->values[pass]));
    if (has_ends)
        EPI_APPEND(cx, grid->cells,
                   epi_format(cx, "%.*f–%.*f", decimals, p->low[pass], decimals, p->high[pass]));
}

epi_grid epi_summary_grid(const epicycle_sweep *s, const epi_study *study, epi_ints outcomes,
                          int most) {
    epi_ctx *cx = study->cx;
    epi_grid grid = {0};
    for (int c = -1; c < study->cases.count && c < most; c++) {
        const epi_study_point *p = c < 0 ? NULL : &study->cases.items[c];
        for (int i = 0; i < study->factors.count; i++)
            if (!study->factors.items[i].is_drawn)
                EPI_APPEND(cx, grid.cells, p ? p->texts[i] : study->factors.items[i].name);
        if (!p) grid.labels = grid.cells.count;
        add_verdict(s, study, c, &grid);
        for (int i = 0; i < outcomes.count; i++)
            if (outcomes.items[i] < s->outcomes.count)
                EPI_APPEND(cx, grid.cells,
                           p ? mean_text(cx, p, outcomes.items[i])
                             : study->outcomes.items[outcomes.items[i]].name);
        if (!p) grid.columns = grid.cells.count;
    }
    return grid;
}

/* In the terminal */

/* A row for each signal and statistic. */
static void write_one_case(epi_stream *out, const epicycle_sweep *s, const epi_study *study) {
    epi_ctx *cx = study->cx;
    const epi_study_point *p = study->cases.items;
    const int shown = s->signal_count < MOST_SIGNALS ? s->signal_count : MOST_SIGNALS;
    epi_grid signals = {1 + EPI_MEASURES, 1}, statistics = {2, 1}, verdict = {0};
    for (int i = -1; shown && i < shown; i++) {
        EPI_APPEND(cx, signals.cells, i < 0 ? "" : s->outcomes.items[EPI_MEASURES * i].subject);
        for (int m = 0; m < EPI_MEASURES; m++)
            EPI_APPEND(cx, signals.cells,
                       i < 0 ? s->outcomes.items[m].measure
                             : mean_text(cx, p, EPI_MEASURES * i + m));
    }
    for (int i = EPI_MEASURES * s->signal_count; i < s->outcomes.count; i++) {
        EPI_APPEND(cx, statistics.cells, study->outcomes.items[i].name);
        EPI_APPEND(cx, statistics.cells, mean_text(cx, p, i));
    }
    add_verdict(s, study, -1, &verdict);
    verdict.columns = verdict.cells.count;
    add_verdict(s, study, 0, &verdict);
    epi_grid_write_text(out, &signals);
    if (shown < s->signal_count)
        epi_stream_text(out, epi_format(cx, "  and %d more signals\n", s->signal_count - shown));
    if (statistics.cells.count) epi_stream_char(out, '\n');
    epi_grid_write_text(out, &statistics);
    if (verdict.columns) epi_stream_char(out, '\n');
    epi_grid_write_text(out, &verdict);
}

static int line_width(const epi_grid *grid) {
    int width = 0;
    for (int i = 0; i < grid->columns; i++) width += epi_grid_width(grid, i);
    return width;
}

static void write_cases(epi_stream *out, const epicycle_sweep *s, const epi_study *study) {
    epi_ctx *cx = study->cx;
    epi_ints shown = epi_study_outcomes_of_note(study);
    const int noted = shown.count;
    const bool is_ordered = study->order->panels.count > 0;
    for (int i = 0; !noted && i < s->outcomes.count; i++)
        if (!study->outcomes.items[i].rank) EPI_APPEND(cx, shown, i);
    if (!is_ordered && shown.count > MOST_COLUMNS) shown.count = MOST_COLUMNS;
    epi_grid grid = epi_summary_grid(s, study, shown, MOST_LINES);
    while (!is_ordered && shown.count > 1 && line_width(&grid) > LINE_WIDTH) {
        shown.count--;
        grid = epi_summary_grid(s, study, shown, MOST_LINES);
    }
    epi_grid_write_text(out, &grid);
    if (s->design.cases > MOST_LINES)
        epi_stream_text(
            out, epi_format(cx, "  and %" PRId64 " more cases; --summary FILE.csv lists them\n",
                            s->design.cases - MOST_LINES));
    if (shown.count < noted)
        epi_stream_text(
            out,
            epi_format(cx, "  Outcomes that vary and are not shown: %d; --y picks among them.\n",
                       noted - shown.count));
    if (!noted && s->outcomes.count)
        epi_stream_text(out, "  No outcome differs from case to case.\n");
}

void epi_summary_write_text(epi_stream *out, const epicycle_sweep *s, const epi_study *study) {
    if (!s->outcomes.count && !s->has_tests) {
        epi_stream_text(out, "It records no signals; add a plotter, or use --probe PORT.\n");
        return;
    }
    epi_stream_text(out, epi_format(study->cx, "%s\n\n", epi_summary_caption(s, study)));
    (s->design.cases == 1 ? write_one_case : write_cases)(out, s, study);
}

/* In a file */

static void add_number(epi_stream *out, double number) {
    epi_stream_char(out, ',');
    if (!isnan(number)) epi_stream_real(out, number);
}

static void write_csv(epi_stream *out, const epicycle_sweep *s, const epi_study *study) {
    const int count = s->outcomes.count + s->has_tests;
    bool *has_ends = EPI_NEW(study->cx, bool, count);
    for (int i = 0; i < count; i++) has_ends[i] = has_interval(study, i, 1);
    for (int c = -1; c < study->cases.count; c++) {
        const epi_study_point *p = c < 0 ? NULL : &study->cases.items[c];
        for (int i = 0; i < study->factors.count; i++) {
            if (study->factors.items[i].is_drawn) continue;
            if (p)
                epi_row_add_value(out, &s->design.factors.items[i], p->texts[i]);
            else
                epi_csv_text(out, study->factors.items[i].name);
            epi_stream_char(out, ',');
        }
        epi_stream_text(out, p ? epi_format(study->cx, "%" PRId64 ",%" PRId64,
                                            s->case_counts[c].done, s->case_counts[c].ok)
                               : "runs,ok");
        for (int i = 0; i < count; i++)
            for (int part = 0; part < (has_ends[i] ? 3 : 1); part++) {
                if (p) {
                    add_number(out, (const double *[]){p->values, p->low, p->high}[part][i]);
                    continue;
                }
                epi_stream_char(out, ',');
                epi_csv_text(out, epi_format(study->cx, "%s%s", study->outcomes.items[i].name,
                                             (const char *[]){"", ".low", ".high"}[part]));
            }
        epi_stream_char(out, '\n');
        epi_stream_end_record(out);
    }
}

void epi_summary_write_file(epi_stream *out, const epicycle_sweep *s, const epi_study *study) {
    if (!epi_has_extension(out->file->path, ".tex")) {
        write_csv(out, s, study);
        return;
    }
    epi_ints shown = epi_study_outcomes_of_note(study);
    const int most = s->has_tests ? 0 : PAPER_COLUMNS;
    if (!study->order->panels.count && shown.count > most) shown.count = most;
    const epi_grid grid = epi_summary_grid(s, study, shown, study->cases.count);
    epi_stream_text(out, epi_format(study->cx, "%% %s\n", epi_summary_caption(s, study)));
    epi_grid_write_latex(out, &grid);
}
