/* The summary of a run: each signal's final value and shape, actors' statistics, and the cost. */
#include "cli/report.h"

#include "cli/sparkline.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_SIGNALS = 24, PLOT_WIDTH = 24, NAME_SIZE = 256 };

typedef struct {
    int64_t samples;
    cli_sparkline by_time;
    cli_sparkline by_sample; /* kept only while time stands still, as it may for ever */
} trace;

struct cli_summary {
    const epicycle_model *model;
    int shown;
    trace traces[MOST_SIGNALS];
    double from, to;
    struct statistic {
        char *actor, *name;
        double value;
    } * statistics;
    size_t statistic_count;
};

const char *cli_signal_label(const epicycle_model *model, int signal) {
    const char *legend = epicycle_model_signal_legend(model, signal);
    return legend && *legend ? legend : epicycle_model_signal_name(model, signal);
}

cli_summary *cli_summary_new(const epicycle_model *model) {
    cli_summary *summary = cli_need(calloc(1, sizeof *summary));
    const int count = epicycle_model_signal_count(model);
    summary->model = model;
    summary->shown = count < MOST_SIGNALS ? count : MOST_SIGNALS;
    summary->from = INFINITY;
    summary->to = -INFINITY;
    return summary;
}

void cli_summary_free(cli_summary *summary) {
    for (size_t i = 0; summary && i < summary->statistic_count; i++) {
        free(summary->statistics[i].actor);
        free(summary->statistics[i].name);
    }
    if (summary) free(summary->statistics);
    free(summary);
}

void cli_summary_signal(void *user, int signal, epicycle_tag tag, epicycle_value value) {
    cli_summary *summary = user;
    if (signal >= summary->shown || !isfinite(tag.time)) return;
    trace *t = &summary->traces[signal];
    const double y = epicycle_value_real(value);
    if (tag.time < summary->from) summary->from = tag.time;
    if (tag.time > summary->to) summary->to = tag.time;
    cli_sparkline_add(&t->by_time, tag.time, y);
    if (summary->from == summary->to) cli_sparkline_add(&t->by_sample, (double)t->samples++, y);
}

void cli_summary_statistic(void *user, const char *actor, const char *name, double value) {
    cli_summary *s = user;
    s->statistics = cli_resize(s->statistics, s->statistic_count + 1, sizeof *s->statistics);
    s->statistics[s->statistic_count++] =
        (struct statistic){cli_need(strdup(actor)), cli_need(strdup(name)), value};
}

static int larger(int a, int b) { return a > b ? a : b; }

static const char *title(const cli_summary *summary, int signal, char text[NAME_SIZE]) {
    const char *name = epicycle_model_signal_name(summary->model, signal),
               *label = cli_signal_label(summary->model, signal);
    if (label == name) return name;
    int widest = 0;
    for (int i = 0; i < summary->shown; i++)
        widest = larger(widest, cli_width(epicycle_model_signal_name(summary->model, i)));
    snprintf(text, NAME_SIZE, "%s%*s%s", name, widest - cli_width(name) + 2, "", label);
    return text;
}

static void print_shape(const cli_summary *summary, FILE *file, const trace *t) {
    const cli_range range = t->by_time.all;
    if (!range.used) return;
    fputs("  ", file);
    if (summary->from < summary->to)
        cli_sparkline_print(&t->by_time, file, summary->from, summary->to, PLOT_WIDTH);
    else
        cli_sparkline_print(&t->by_sample, file, 0, t->by_sample.end, PLOT_WIDTH);
    if (cli_range_is_flat(range)) return;
    /* Enough digits to tell the ends apart. */
    const double magnitude = fmax(fabs(range.low), fabs(range.high));
    const int digits = (int)fmin(17, fmax(3, 2 + log10(magnitude / (range.high - range.low))));
    fprintf(file, "  %.*g to %.*g", digits, range.low + 0.0, digits, range.high + 0.0);
}

static void print_signals(const cli_summary *summary, FILE *file, const epicycle_run *run) {
    char name[NAME_SIZE], finals[MOST_SIGNALS][CLI_BRIEF_SIZE];
    int name_width = cli_width("signal"), value_width = cli_width("final");
    for (int i = 0; i < summary->shown; i++) {
        name_width = larger(name_width, cli_width(title(summary, i, name)));
        cli_brief(epicycle_run_read(run, i, NULL), finals[i]);
        value_width = larger(value_width, cli_width(finals[i]));
    }
    fprintf(file, "  %-*s  %*s\n", name_width, "signal", value_width, "final");
    for (int i = 0; i < summary->shown; i++) {
        fputs("  ", file);
        cli_print_padded(file, title(summary, i, name), name_width + 2);
        cli_print_padded(file, finals[i], -value_width);
        print_shape(summary, file, &summary->traces[i]);
        fputc('\n', file);
    }
    const int hidden = epicycle_model_signal_count(summary->model) - summary->shown;
    if (hidden) fprintf(file, "  and %d more; -o FILE.csv writes them all\n", hidden);
}

static void print_statistics(const cli_summary *summary, FILE *file) {
    const struct statistic *first = summary->statistics;
    int actor_width = 0, name_width = 0;
    for (size_t i = 0; i < summary->statistic_count; i++) {
        actor_width = larger(actor_width, cli_width(first[i].actor));
        name_width = larger(name_width, cli_width(first[i].name));
    }
    for (size_t i = 0; i < summary->statistic_count; i++) {
        const bool repeats = i && strcmp(first[i].actor, first[i - 1].actor) == 0;
        fputs(i ? "  " : "\n  ", file);
        cli_print_padded(file, repeats ? "" : first[i].actor, actor_width + 2);
        cli_print_padded(file, first[i].name, name_width + 2);
        fprintf(file, first[i].value == rint(first[i].value) ? "%.15g\n" : "%.6g\n",
                first[i].value);
    }
}

static void print_count(FILE *file, int64_t count, const char *noun) {
    fprintf(file, "%" PRId64 " %s%s", count, noun, count == 1 ? "" : "s");
}

static void print_cost(FILE *file, const epicycle_run *run, double seconds) {
    const int64_t steps = epicycle_run_count(run, EPICYCLE_COUNT_STEPS);
    const int64_t rejected = epicycle_run_count(run, EPICYCLE_COUNT_REJECTED_STEPS);
    if (steps)
        print_count(file, steps, "step");
    else
        print_count(file, epicycle_run_count(run, EPICYCLE_COUNT_ITERATIONS), "iteration");
    if (rejected) fprintf(file, " (and %" PRId64 " rejected)", rejected);
    fputs(", ", file);
    print_count(file, epicycle_run_count(run, EPICYCLE_COUNT_EVENTS), "event");
    fprintf(file, seconds < 1 ? ", in %.3g ms\n" : ", in %.1f s\n",
            seconds < 1 ? 1e3 * seconds : seconds);
}

void cli_summary_print(const cli_summary *summary, FILE *file, const epicycle_run *run,
                       double seconds) {
    cli_print_text(file, epicycle_model_name(summary->model));
    fprintf(file, " ran to time %.12g\n\n", epicycle_run_tag(run).time);
    if (summary->shown)
        print_signals(summary, file, run);
    else
        fputs("  It records no signals; add a plotter, or use --probe PORT.\n", file);
    print_statistics(summary, file);
    fputc('\n', file);
    print_cost(file, run, seconds);
}
