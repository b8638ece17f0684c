/* The summary of a sweep: the means of its outcomes, with their confidence intervals. */
#include "cli/sweep.h"

#include <inttypes.h>
#include <math.h>

enum { MEASURES = 4, MOST_SIGNALS = 24, MOST_LINES = 48, CELL_SIZE = 64 };

/* "1.234 ± 0.056": to the second digit of the margin. */
static const char *cell(epicycle_estimate e, char text[CELL_SIZE]) {
    if (!e.count) return "-";
    if (!(e.margin > 0)) {
        snprintf(text, CELL_SIZE, "%.6g", e.mean + 0.0);
        return text;
    }
    const double digits = 2 + floor(log10(fabs(e.mean))) - floor(log10(e.margin));
    snprintf(text, CELL_SIZE, "%.*g \u00b1 %.2g", (int)fmin(8, fmax(2, digits)), e.mean + 0.0,
             e.margin);
    return text;
}

typedef struct {
    const epicycle_sweep *sweep;
    FILE *file;
    int first_case, last_case;
    int signals, first_statistic, statistics;
    int subject_width, cell_width;
} table;

static int larger(int a, int b) { return a > b ? a : b; }

static bool is_shown(const table *t, int outcome) {
    return outcome < MEASURES * t->signals || outcome >= t->first_statistic;
}

static void measure_widths(table *t) {
    char text[CELL_SIZE];
    for (int i = 0; i < t->first_statistic + t->statistics; i++) {
        if (!is_shown(t, i)) continue;
        int width = cli_width(epicycle_sweep_outcome_subject(t->sweep, i));
        if (i >= t->first_statistic)
            width += 1 + cli_width(epicycle_sweep_outcome_measure(t->sweep, i));
        t->subject_width = larger(t->subject_width, width);
        for (int c = t->first_case; c <= t->last_case; c++)
            t->cell_width = larger(t->cell_width,
                                   cli_width(cell(epicycle_sweep_estimate(t->sweep, c, i), text)));
    }
}

static void print_line(const table *t, int case_index, int outcome, int count) {
    char text[4 * CELL_SIZE];
    snprintf(text, sizeof text, "  %s %s", epicycle_sweep_outcome_subject(t->sweep, outcome),
             count == 1 ? epicycle_sweep_outcome_measure(t->sweep, outcome) : "");
    cli_print_padded(t->file, text, t->subject_width + 3);
    for (int i = outcome; i < outcome + count; i++)
        cli_print_padded(t->file, cell(epicycle_sweep_estimate(t->sweep, case_index, i), text),
                         -t->cell_width - 2);
    fputc('\n', t->file);
}

static void print_case(const table *t, int case_index) {
    const char *name = epicycle_sweep_case_name(t->sweep, case_index);
    if (name) cli_print_text(t->file, name);
    if (name) fputc('\n', t->file);
    for (int i = 0; i < t->signals; i++) print_line(t, case_index, MEASURES * i, MEASURES);
    for (int i = 0; i < t->statistics; i++) print_line(t, case_index, t->first_statistic + i, 1);
}

void cli_print_estimates(FILE *file, const epicycle_sweep *sweep) {
    const int signals = epicycle_sweep_signal_count(sweep);
    table t = {sweep,
               file,
               EPICYCLE_ALL_CASES,
               EPICYCLE_ALL_CASES,
               signals < MOST_SIGNALS ? signals : MOST_SIGNALS,
               MEASURES * signals,
               .cell_width = 5};
    while (epicycle_sweep_outcome_subject(sweep, t.first_statistic + t.statistics)) t.statistics++;
    if (!t.signals && !t.statistics) {
        fputs("It records no signals; add a plotter, or use --probe PORT.\n", file);
        return;
    }
    /* Replications are samples of their own case, and not of one population. */
    const int64_t cases = epicycle_sweep_count(sweep, EPICYCLE_SWEEP_CASES);
    const bool by_case = cases > 1 && epicycle_sweep_count(sweep, EPICYCLE_SWEEP_ROWS) > cases;
    if (by_case) {
        const int room = larger(2, MOST_LINES / (1 + t.signals + t.statistics));
        t.first_case = 0;
        t.last_case = (cases < room ? (int)cases : room) - 1;
    }
    measure_widths(&t);
    fprintf(file, "Means over %s, with 95%% confidence intervals\n\n",
            by_case ? "the runs of each case" : "all runs");
    for (int i = 0; t.signals && i < MEASURES; i++)
        fprintf(file, "%*s%s", t.cell_width + 2 + (i ? 0 : t.subject_width + 3),
                epicycle_sweep_outcome_measure(sweep, i), i == MEASURES - 1 ? "\n" : "");
    for (int c = t.first_case; c <= t.last_case; c++) print_case(&t, c);
    if (by_case && cases > t.last_case + 1)
        fprintf(file, "and %" PRId64 " more cases\n", cases - t.last_case - 1);
    if (signals > t.signals) fprintf(file, "and %d more signals\n", signals - t.signals);
}
