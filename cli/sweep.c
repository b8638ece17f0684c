/* epicycle sweep: many runs over parameter values and seeds. */
#include "cli/sweep.h"

#include "cli/report.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const cli_line *line;
    const cli_mpi *mpi; /* NULL without a launcher */
    epicycle_cluster cluster;
    cli_setup setup;
    epicycle_sweep *sweep;
    FILE *screen; /* standard output, unless the table goes there */
    cli_meter meter;
} session;

static const struct {
    const char *option;
    epicycle_sweep_setting setting;
} settings[] = {
    {"runs", EPICYCLE_SWEEP_RUNS},
    {"jobs", EPICYCLE_SWEEP_THREADS},
    {"timeout", EPICYCLE_SWEEP_TIMEOUT},
    {"resume", EPICYCLE_SWEEP_RESUME},
};

/* Rank 0 has said whatever is the same on all. */
static void print_own_problem(void *unused, const epicycle_problem *problem) {
    const epicycle_status status = epicycle_problem_status(problem);
    if (status && status != EPICYCLE_INTERRUPTED) cli_print_problem(NULL, problem);
}

static epicycle_status apply(session *s, const char *option, const char *text) {
    if (strcmp(option, "summary") == 0) return epicycle_sweep_add_summary(s->sweep, text);
    for (size_t i = 0; i < sizeof settings / sizeof *settings; i++)
        if (strcmp(option, settings[i].option) == 0)
            return epicycle_sweep_set(s->sweep, settings[i].setting,
                                      *text ? strtod(text, NULL) : 1);
    return EPICYCLE_OK;
}

static epicycle_status set_up(session *s) {
    const cli_line *line = s->line;
    epicycle_problem_callback *print = s->cluster.rank ? print_own_problem : cli_print_problem;
    epicycle_status status = cli_begin(&s->setup, line);
    epicycle_model_on_problem(s->setup.model, print, NULL);
    if (!status) status = epicycle_model_load_file(s->setup.model, line->operand);
    if (status) return status;
    epicycle_run *pattern = cli_need(epicycle_run_new(s->setup.model));
    status = cli_configure(pattern, line);
    s->sweep = cli_need(epicycle_sweep_new(pattern));
    epicycle_run_free(pattern);
    epicycle_sweep_on_problem(s->sweep, print, NULL);
    epicycle_sweep_set_cluster(s->sweep, &s->cluster);
    if (!status) status = cli_add_cases(s->sweep, line, &s->screen);
    for (int i = 0; !status && i < line->count; i++)
        status = apply(s, line->given[i].option->name, line->given[i].text);
    return status;
}

/* Rank 0 goes first, so that a mistake is reported once. */
static epicycle_status set_up_all(session *s) {
    if (!s->mpi) return set_up(s);
    const bool leads = s->cluster.rank == 0;
    const epicycle_status status = s->mpi->agree(leads ? set_up(s) : EPICYCLE_OK);
    return status ? status : s->mpi->agree(leads ? EPICYCLE_OK : set_up(s));
}

static void show_progress(void *user, const epicycle_sweep *sweep) {
    session *s = user;
    if (!cli_meter_is_due(&s->meter)) return;
    const int64_t rows = epicycle_sweep_count(sweep, EPICYCLE_SWEEP_ROWS),
                  done = epicycle_sweep_count(sweep, EPICYCLE_SWEEP_DONE),
                  resumed = epicycle_sweep_count(sweep, EPICYCLE_SWEEP_RESUMED);
    char text[80];
    snprintf(text, sizeof text, "%" PRId64 " of %" PRId64 " runs", done, rows);
    if (done > resumed)
        cli_meter_show(&s->meter, (double)(done - resumed) / (double)(rows - resumed), text);
    else
        cli_show_status(text);
}

static void tell_of(const session *s, epicycle_sweep_counter counter, const char *what) {
    const int64_t count = epicycle_sweep_count(s->sweep, counter);
    if (!count) return;
    fflush(stdout);
    fprintf(stderr, "epicycle: %s: %" PRId64 " run%s %s%s: ",
            counter == EPICYCLE_SWEEP_FAILED ? "error" : "warning", count, count == 1 ? "" : "s",
            what, count == 1 ? "" : "; the first");
    cli_print_text(stderr, epicycle_sweep_message(s->sweep, counter));
    fputc('\n', stderr);
    if (counter == EPICYCLE_SWEEP_FAILED) cli_print_repeat(stderr, s->sweep, s->line);
}

static void summarise(const session *s, epicycle_status status) {
    const int64_t done = epicycle_sweep_count(s->sweep, EPICYCLE_SWEEP_DONE),
                  rows = epicycle_sweep_count(s->sweep, EPICYCLE_SWEEP_ROWS),
                  resumed = epicycle_sweep_count(s->sweep, EPICYCLE_SWEEP_RESUMED);
    epicycle_sweep_summarise(s->sweep, cli_print_text, s->screen);
    fprintf(s->screen, "\n%" PRId64, done);
    if (done < rows) fprintf(s->screen, " of %" PRId64, rows);
    fprintf(s->screen, " run%s", rows == 1 ? "" : "s");
    if (resumed) fprintf(s->screen, " (%" PRId64 " resumed)", resumed);
    if (s->mpi) fprintf(s->screen, " on %d ranks", s->cluster.size);
    fprintf(s->screen, ", in %.3g s%s\n", cli_seconds() - s->meter.began,
            !cli_get(s->line, "output") ? "; -o FILE.csv writes a row for each"
            : status                    ? "; --resume does the rest"
                                        : "");
}

static epicycle_status carry_out(session *s) {
    const bool is_quiet = cli_get(s->line, "quiet") || s->cluster.rank;
    /* Progress would break into rows that go to the same terminal. */
    s->meter = cli_meter_start(!is_quiet && !(s->screen == stderr && isatty(STDOUT_FILENO)));
    epicycle_sweep_on_progress(s->sweep, show_progress, s);
    cli_catch_sweep_interrupts(s->sweep);
    const epicycle_status status = epicycle_sweep_run(s->sweep);
    cli_catch_interrupts(NULL);
    cli_erase_status();
    if (status && status != EPICYCLE_INTERRUPTED) return status;
    if (!is_quiet && !cli_is_unread(s->line)) summarise(s, status);
    tell_of(s, EPICYCLE_SWEEP_FAILED, "failed");
    tell_of(s, EPICYCLE_SWEEP_WARNED, "gave a warning");
    return !status && epicycle_sweep_count(s->sweep, EPICYCLE_SWEEP_FAILED) ? EPICYCLE_RUN_FAILED
                                                                            : status;
}

static epicycle_status sweep(const cli_line *line) {
    session s = {line, .cluster.size = 1, .screen = stdout};
    epicycle_status status =
        cli_get(line, "no-mpi") ? EPICYCLE_OK : cli_join_launch(&s.mpi, &s.cluster);
    if (!status) status = set_up_all(&s);
    if (!status) status = carry_out(&s);
    epicycle_sweep_free(s.sweep);
    cli_end(&s.setup);
    fflush(stdout);
    if (s.mpi) s.mpi->leave();
    return status;
}

static const cli_option options[] = {
    {"runs", CLI_NUMBER, "N", "Run each case N times, with the same N seeds for every case."},
    {"jobs", CLI_NUMBER, "N", "Use N threads (default: one for each processor, or 1 under MPI).",
     'j'},
    {"timeout", CLI_NUMBER, "S", "Give up a run after S seconds of wall time."},
    {"output", CLI_FILE, "FILE",
     "Write the table as .csv, a page as .html, or a figure as .svg, .pdf or .png; - is CSV on "
     "standard output "
     "(repeatable).",
     'o'},
    {"summary", CLI_FILE, "FILE", "Write a row for each case, as .csv or .tex (repeatable)."},
    {"resume", CLI_FLAG, NULL, "Keep the rows that the table has, and do the rest."},
    {"no-mpi", CLI_FLAG, NULL, "Work alone, even if started by mpirun or srun."},
    {"quiet", CLI_FLAG, NULL, "Print no summary or progress.", 'q'},
    {0},
};

const cli_command cli_sweep_command = {
    .name = "sweep",
    .operand = "MODEL.xml",
    .summary = "many runs over parameter values and seeds",
    .description = "Runs a model for every combination of the varied values, on every processor "
                   "or, under mpirun, on every rank. Each run is a row: its values, seed and "
                   "status, and each signal's final, least, greatest and mean value.",
    .tables = {cli_case_options, options, cli_figure_options, cli_model_options, cli_run_options,
               cli_class_options},
    .main = sweep,
};
