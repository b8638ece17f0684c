/* epicycle explore: every outcome of a model's nondeterministic choices. */
#include "cli/report.h"
#include "cli/sweep.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_ROWS = 50, MOST_COLUMNS = 12, MOST_DIGITS = 18 };
enum { VALUES_WIDTH = 90, CHOICES_WIDTH = 60 };

typedef struct {
    const epicycle_model *model;
    const epicycle_exploration *found;
    FILE *file;
    int rows, columns, hidden_columns, paths_width;
    struct {
        int signal, width;
    } column[MOST_COLUMNS];
} table;

static const char *plural(bool is_one) { return is_one ? "" : "s"; }

static const char *brief_count(const char *digits, char text[CLI_BRIEF_SIZE]) {
    const size_t length = strlen(digits);
    if (length <= MOST_DIGITS) return digits;
    snprintf(text, CLI_BRIEF_SIZE, "%.1s.%.5se+%zu", digits, digits + 1, length - 1);
    return text;
}

/* Outcomes are told apart to 1e-9, so what is far smaller is rounding. */
static const char *cell(const table *t, int outcome, int signal, char text[CLI_BRIEF_SIZE]) {
    const epicycle_value value = epicycle_outcome_value(t->found, outcome, signal);
    if (epicycle_value_kind(value) == EPICYCLE_ABSENT) return ".";
    const bool is_dust =
        epicycle_value_kind(value) == EPICYCLE_REAL && fabs(epicycle_value_real(value)) < 1e-12;
    return is_dust ? "0" : cli_brief(value, text);
}

static void widen(int *width, const char *text) {
    if (cli_width(text) > *width) *width = cli_width(text);
}

/* Columns go to the signals that tell the outcomes apart. */
static void lay_out(table *t) {
    char text[CLI_BRIEF_SIZE];
    const int outcomes = epicycle_exploration_outcome_count(t->found);
    t->rows = outcomes < MOST_ROWS ? outcomes : MOST_ROWS;
    for (int signal = 0, used = 0; signal < epicycle_model_signal_count(t->model); signal++) {
        if (outcomes > 1 && !epicycle_exploration_signal_varies(t->found, signal)) continue;
        if (t->columns == MOST_COLUMNS || used > VALUES_WIDTH) {
            t->hidden_columns++;
            continue;
        }
        t->column[t->columns].signal = signal;
        int *width = &t->column[t->columns++].width;
        widen(width, cli_signal_label(t->model, signal));
        for (int row = 0; row < t->rows; row++) widen(width, cell(t, row, signal, text));
        used += *width + 2;
    }
    widen(&t->paths_width, "paths");
    for (int row = 0; row < t->rows; row++)
        widen(&t->paths_width, brief_count(epicycle_outcome_paths(t->found, row), text));
}

/* As the argument of --choices, so in quotes if a shell would take it apart. */
static void print_choices(const table *t, int row) {
    const char *choice, *quote = "";
    int count = 0;
    for (int used = 0;
         used < CHOICES_WIDTH && (choice = epicycle_outcome_choice(t->found, row, count));
         count++) {
        used += cli_width(choice) + 1;
        if (strpbrk(choice, " <>|&;#$*?()[]{}")) quote = "'";
    }
    if (count) fprintf(t->file, "  %s", quote);
    for (int i = 0; i < count; i++) {
        if (i) fputc(',', t->file);
        cli_print_text(t->file, epicycle_outcome_choice(t->found, row, i));
    }
    fputs(epicycle_outcome_choice(t->found, row, count) ? ",..." : "", t->file);
    fputs(quote, t->file);
}

static void print_row(const table *t, int row) {
    char text[CLI_BRIEF_SIZE];
    const char *paths = brief_count(epicycle_outcome_paths(t->found, row), text);
    cli_print_padded(t->file, paths, -t->paths_width - 2);
    for (int i = 0; i < t->columns; i++)
        cli_print_padded(t->file, cell(t, row, t->column[i].signal, text), -t->column[i].width - 2);
    print_choices(t, row);
    const epicycle_problem *error = epicycle_outcome_error(t->found, row);
    if (error) {
        fputs("\n    ", t->file);
        cli_print_text(t->file, epicycle_problem_text(error));
    }
    fputc('\n', t->file);
}

static void print_constants(const table *t) {
    int count = 0;
    for (int i = 0; i < epicycle_model_signal_count(t->model) && count <= MOST_COLUMNS; i++) {
        if (epicycle_exploration_signal_varies(t->found, i)) continue;
        fputs(count ? ", " : "\nIn every outcome: ", t->file);
        if (count++ == MOST_COLUMNS) {
            fputs("...", t->file);
            break;
        }
        cli_print_text(t->file, cli_signal_label(t->model, i));
        fputs(" = ", t->file);
        cli_print_text(t->file, cell(t, 0, i, (char[CLI_BRIEF_SIZE]){0}));
    }
    if (count) fputc('\n', t->file);
}

static void print_table(table *t) {
    lay_out(t);
    fputc('\n', t->file);
    cli_print_padded(t->file, "paths", -t->paths_width - 2);
    for (int i = 0; i < t->columns; i++)
        cli_print_padded(t->file, cli_signal_label(t->model, t->column[i].signal),
                         -t->column[i].width - 2);
    fputs("  choices\n", t->file);
    for (int row = 0; row < t->rows; row++) print_row(t, row);
    const int hidden = epicycle_exploration_outcome_count(t->found) - t->rows;
    if (hidden)
        fprintf(t->file, "  and %d more outcome%s; -o FILE.csv writes them all\n", hidden,
                plural(hidden == 1));
    if (t->hidden_columns)
        fprintf(t->file, "  and %d more signal%s; -o FILE.csv writes them all\n", t->hidden_columns,
                plural(t->hidden_columns == 1));
    if (t->rows > 1) print_constants(t);
}

static void print_report(table *t, const char *name, double seconds) {
    const int outcomes = epicycle_exploration_outcome_count(t->found);
    const char *paths = epicycle_exploration_paths(t->found);
    const int64_t branches = epicycle_exploration_branches(t->found);
    const bool is_partial = epicycle_exploration_coverage(t->found) != EPICYCLE_EXPLORED_ALL;
    cli_print_text(t->file, *name ? name : epicycle_model_name(t->model));
    fprintf(t->file, " has %s%d outcome%s, by %s path%s\n", is_partial ? "at least " : "", outcomes,
            plural(outcomes == 1), brief_count(paths, (char[CLI_BRIEF_SIZE]){0}),
            plural(strcmp(paths, "1") == 0));
    if (*name) return;
    if (outcomes) print_table(t);
    if (branches)
        fprintf(t->file, "\n%" PRId64 " branch%s, in %.3g s; run --choices replays an outcome\n",
                branches, branches == 1 ? "" : "es", seconds);
    else if (!is_partial)
        fputs("\nThe run makes no nondeterministic choice.\n", t->file);
}

static void warn_if_partial(const epicycle_exploration *found) {
    static const char *const reasons[] = {
        [EPICYCLE_EXPLORED_TO_BRANCH_LIMIT] = "the limit on branches was reached; raise "
                                              "--max-branches, or shorten the run",
        [EPICYCLE_EXPLORED_TO_MEMORY_LIMIT] = "the limit on memory was reached; raise "
                                              "--max-memory, or shorten the run",
        [EPICYCLE_EXPLORED_TO_INTERRUPT] = "the search was interrupted",
    };
    const char *reason = reasons[epicycle_exploration_coverage(found)];
    if (reason) fprintf(stderr, "epicycle: warning: the list is partial: %s\n", reason);
}

/* That of the first outcome that fails, which the table may not show. */
static epicycle_status status_of(const epicycle_exploration *found) {
    if (epicycle_exploration_coverage(found) == EPICYCLE_EXPLORED_TO_INTERRUPT)
        return EPICYCLE_INTERRUPTED;
    for (int i = 0; i < epicycle_exploration_outcome_count(found); i++) {
        const epicycle_problem *error = epicycle_outcome_error(found, i);
        if (!error) continue;
        cli_print_problem(NULL, error);
        return epicycle_problem_status(error);
    }
    return EPICYCLE_OK;
}

typedef struct {
    const cli_line *line;
    FILE *screen;
    double began;
    epicycle_status status;
    bool has_told_seed;
} session;

static void report(void *user, const char *name, const epicycle_model *model,
                   const epicycle_run *run, const epicycle_exploration *found) {
    session *s = user;
    if (!found) return;
    if (!cli_get(s->line, "quiet") && !cli_is_unread(s->line))
        print_report(&(table){model, found, s->screen}, name, cli_seconds() - s->began);
    fflush(s->screen);
    warn_if_partial(found);
    const epicycle_status status = status_of(found);
    if (!s->status || status == EPICYCLE_INTERRUPTED) s->status = status;
    if (!epicycle_exploration_used_seed(found) || cli_get(s->line, "seed") || s->has_told_seed)
        return;
    uint64_t seed;
    epicycle_run_used_seed(run, &seed);
    fprintf(stderr,
            "the model also draws random numbers; these outcomes hold for --seed %" PRIu64 "\n",
            seed);
    s->has_told_seed = true;
}

/* 0 if it is not given, and negative, with a message, if it is no limit. */
static double limit(const cli_line *line, const char *option) {
    const char *text = cli_get(line, option);
    if (!text) return 0;
    if (strtod(text, NULL) >= 1) return fmin(strtod(text, NULL), 0x1p42);
    cli_error("--%s must be at least 1, not %s", option, text);
    return -1;
}

static epicycle_status search(const cli_line *line, const epicycle_run *pattern) {
    session s = {line, stdout, cli_seconds()};
    const double branches = limit(line, "max-branches"), mebibytes = limit(line, "max-memory");
    if (branches < 0 || mebibytes < 0) return EPICYCLE_BAD_USAGE;
    epicycle_sweep *cases = cli_need(epicycle_sweep_new(pattern));
    epicycle_sweep_on_problem(cases, cli_print_problem, NULL);
    epicycle_status status = cli_add_cases(cases, line, &s.screen);
    cli_catch_sweep_interrupts(cases);
    if (!status)
        status =
            epicycle_sweep_explore(cases, (int64_t)branches, (size_t)mebibytes << 20, report, &s);
    cli_catch_interrupts(NULL);
    epicycle_sweep_free(cases);
    return status ? status : s.status;
}

static epicycle_status explore(const cli_line *line) {
    cli_setup setup;
    epicycle_status status = cli_begin(&setup, line);
    if (!status) status = epicycle_model_load_file(setup.model, line->operand);
    if (!status) {
        epicycle_run *run = cli_need(epicycle_run_new(setup.model));
        status = cli_configure(run, line);
        if (!status) status = search(line, run);
        epicycle_run_free(run);
    }
    cli_end(&setup);
    return status;
}

static const cli_option options[] = {
    {"output", CLI_FILE, "FILE",
     "Write the outcomes as .jsonl or .csv, or draw them as .svg, .pdf or .png; - is CSV on "
     "standard output (repeatable).",
     'o'},
    {"max-branches", CLI_NUMBER, "N", "Stop after trying N alternatives (default: 200000)."},
    {"max-memory", CLI_NUMBER, "MIB", "Stop when the search holds this much (default: 1024)."},
    {"quiet", CLI_FLAG, NULL, "Print no table.", 'q'},
    {0},
};

const cli_command cli_explore_command = {
    .name = "explore",
    .operand = "MODEL.xml",
    .summary = "list every outcome of a model's nondeterministic choices",
    .description = "Runs a model through every alternative of each nondeterministic choice, and "
                   "lists the distinct outcomes: the last values of its signals. Each has its "
                   "number of paths, and one of them for 'run --choices' to replay. With --vary it "
                   "does so for each case.",
    .tables = {options, cli_case_options, cli_figure_options, cli_model_options, cli_run_options,
               cli_class_options},
    .main = explore,
};
