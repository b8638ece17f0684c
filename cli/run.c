/* epicycle run: simulate a model. */
#include "cli/report.h"

#include <inttypes.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    const cli_line *line;
    const epicycle_model *model;
    epicycle_run *run;
    FILE *screen; /* standard output, unless the result goes there */
    cli_summary *summary;
    cli_instants *instants;
    int outputs;
    bool unread; /* the screen is a closed pipe, and nothing else is being written */
    const char *saved_to;
    double load_seconds, run_seconds;
} session;

static void check_screen(session *s) {
    if (s->outputs || !ferror(s->screen)) return;
    s->unread = true;
    epicycle_run_on_problem(s->run, NULL, NULL);
    epicycle_run_interrupt(s->run);
}

static void on_signal(void *user, int signal, epicycle_tag tag, epicycle_value value) {
    session *s = user;
    if (s->summary) cli_summary_signal(s->summary, signal, tag, value);
    if (!s->instants) return;
    cli_instants_signal(s->instants, signal, tag, value);
    check_screen(s);
}

static void on_text(void *user, const char *text) {
    session *s = user;
    cli_print_text(s->screen, text);
    check_screen(s);
}

static void subscribe(session *s) {
    if (cli_get(s->line, "realtime")) setvbuf(stdout, NULL, _IOLBF, 0);
    if (!cli_get(s->line, "quiet")) {
        s->summary = cli_summary_new(s->model);
        epicycle_run_on_statistic(s->run, cli_summary_statistic, s->summary);
        epicycle_run_on_text(s->run, on_text, s);
    }
    if (cli_get(s->line, "microsteps")) {
        s->instants = cli_instants_new(s->model, s->screen);
        epicycle_run_on_mode(s->run, cli_instants_mode, s->instants);
    }
    if (s->summary || s->instants) epicycle_run_on_signal(s->run, on_signal, s);
}

static epicycle_status open_outputs(session *s) {
    epicycle_status status = EPICYCLE_OK;
    const char *path;
    for (int at = 0; !status && (path = cli_next(s->line, "output", &at)); s->outputs++) {
        if (strcmp(path, "-") == 0) s->screen = stderr;
        status = epicycle_run_add_output(s->run, path);
    }
    return status;
}

static epicycle_status add_choices(const session *s) {
    epicycle_status status = EPICYCLE_OK;
    const char *text;
    for (int at = 0; !status && (text = cli_next(s->line, "choices", &at));) {
        char *list = cli_need(strdup(text)), *rest = list;
        for (const char *choice; !status && (choice = strsep(&rest, ","));)
            status = epicycle_run_add_choice(s->run, choice);
        free(list);
    }
    return status;
}

static epicycle_status write_stats(const session *s, epicycle_file *file) {
    static const char *const names[] = {
        [EPICYCLE_COUNT_ITERATIONS] = "iterations",
        [EPICYCLE_COUNT_STEPS] = "steps",
        [EPICYCLE_COUNT_REJECTED_STEPS] = "rejected_steps",
        [EPICYCLE_COUNT_EVENTS] = "events",
        [EPICYCLE_COUNT_EVALUATIONS] = "evaluations",
        [EPICYCLE_COUNT_TAPE_EVALUATIONS] = "tape_evaluations",
    };
    char text[128];
    for (size_t i = 0; i < sizeof names / sizeof *names; i++) {
        snprintf(text, sizeof text, "%s\"%s\":%" PRId64 ",", i ? "" : "{", names[i],
                 epicycle_run_count(s->run, (epicycle_counter)i));
        epicycle_file_print(file, text);
    }
    uint64_t seed;
    if (epicycle_run_used_seed(s->run, &seed)) {
        snprintf(text, sizeof text, "\"seed\":%" PRIu64 ",", seed);
        epicycle_file_print(file, text);
    }
    snprintf(text, sizeof text, "\"load_seconds\":%.6f,\"run_seconds\":%.6f}\n", s->load_seconds,
             s->run_seconds);
    epicycle_file_print(file, text);
    fflush(stdout);
    return epicycle_file_close(file);
}

static double number_or_infinity(const cli_line *line, const char *option) {
    return cli_get(line, option) ? strtod(cli_get(line, option), NULL) : INFINITY;
}

static epicycle_status advance(session *s) {
    const double began = cli_seconds();
    const cli_journey journey = {
        /* Progress would break into rows that go to the same terminal. */
        .shows_progress = s->summary && !(s->screen == stderr && isatty(STDOUT_FILENO)),
        .iterations = number_or_infinity(s->line, "iterations"),
        .checkpoint = cli_get(s->line, "checkpoint"),
        .save_every = number_or_infinity(s->line, "checkpoint-every"),
        .watcher = s->line->watcher,
    };
    epicycle_status status = cli_advance(s->run, &journey);
    if (s->unread && status == EPICYCLE_INTERRUPTED) status = EPICYCLE_OK;
    if (journey.checkpoint && (!status || status == EPICYCLE_INTERRUPTED)) {
        const epicycle_status saved = epicycle_run_save(s->run, journey.checkpoint);
        s->saved_to = saved ? NULL : journey.checkpoint;
        if (saved) status = saved;
    }
    const epicycle_status finished = epicycle_run_finish(s->run);
    s->run_seconds = cli_seconds() - began;
    return status ? status : finished;
}

/* Even a quiet run tells the seed that it picked, or its result could never be had again. */
static void tell_seed(const session *s) {
    uint64_t seed;
    if (cli_get(s->line, "seed") || !epicycle_run_used_seed(s->run, &seed)) return;
    fprintf(s->summary ? s->screen : stderr,
            "seed %" PRIu64 " (--seed %" PRIu64 " repeats this run)\n", seed, seed);
}

static epicycle_status prepare(session *s) {
    const char *checkpoint = cli_get(s->line, "checkpoint"), *restore = cli_get(s->line, "restore");
    if (cli_get(s->line, "checkpoint-every") && !checkpoint)
        return cli_error("--checkpoint-every needs --checkpoint FILE, to say where");
    if (!(number_or_infinity(s->line, "checkpoint-every") > 0))
        return cli_error("--checkpoint-every needs a number of seconds above zero");
    epicycle_status status = cli_configure(s->run, s->line);
    if (!status) status = epicycle_run_set(s->run, EPICYCLE_PAUSE, checkpoint != NULL);
    if (!status && restore) status = epicycle_run_restore(s->run, restore);
    if (!status) status = add_choices(s);
    if (!status) status = open_outputs(s);
    if (!status && checkpoint) status = epicycle_run_check_save(s->run, checkpoint);
    return status ? status : epicycle_run_check(s->run);
}

static epicycle_status simulate(session *s) {
    epicycle_status status = prepare(s);
    if (status) return status;
    const char *stats_path = cli_get(s->line, "stats");
    epicycle_file *stats = stats_path ? epicycle_run_open_file(s->run, stats_path) : NULL;
    if (stats_path && !stats) return EPICYCLE_BAD_USAGE;
    if (stats && strcmp(stats_path, "-") == 0) s->screen = stderr;

    subscribe(s);
    status = advance(s);
    cli_instants_free(s->instants);
    if (s->summary && (!status || status == EPICYCLE_INTERRUPTED) && !cli_is_unread(s->line))
        cli_summary_print(s->summary, s->screen, s->run, s->load_seconds + s->run_seconds);
    if (s->summary && s->saved_to)
        fprintf(s->screen, "saved; --restore %s goes on from here\n", s->saved_to);
    cli_summary_free(s->summary);
    tell_seed(s);
    const epicycle_status written = stats ? write_stats(s, stats) : EPICYCLE_OK;
    epicycle_file_free(stats);
    return status ? status : written;
}

static epicycle_status run(const cli_line *line) {
    const double began = cli_seconds();
    cli_setup setup;
    epicycle_status status = cli_begin(&setup, line);
    const char *path;
    /* Animation adds to the state, and a checkpoint must suit any outputs. */
    const bool may_animate = !cli_get(line, "checkpoint") && !cli_get(line, "restore");
    for (int at = 0; may_animate && (path = cli_next(line, "output", &at));)
        if (cli_has_extension(path, ".html")) epicycle_model_set_animated(setup.model, true);
    if (!status) status = epicycle_model_load_file(setup.model, line->operand);
    const cli_watcher *watcher = line->watcher;
    for (int i = 0; watcher && (path = epicycle_model_input_file(setup.model, i)); i++)
        watcher->reads(watcher->user, path);
    if (!status) {
        session s = {line, setup.model, cli_need(epicycle_run_new(setup.model)), stdout};
        s.load_seconds = cli_seconds() - began;
        cli_catch_interrupts(s.run);
        status = simulate(&s);
        cli_catch_interrupts(NULL);
        for (int i = 0; watcher && (path = epicycle_run_input_file(s.run, i)); i++)
            watcher->reads(watcher->user, path);
        epicycle_run_free(s.run);
    }
    cli_end(&setup);
    return status;
}

static const cli_option options[] = {
    {"output", CLI_FILE, "FILE",
     "Write the result, as .csv, .jsonl, .html, .svg, .pdf or .png; - is CSV on standard output "
     "(repeatable).",
     'o'},
    {"stats", CLI_FILE, "FILE", "Write the run's counters as one JSON object."},
    {"microsteps", CLI_FLAG, NULL, "Print each instant that has events, microstep by microstep."},
    {"choices", CLI_TEXT, "A,B,...", "Make these nondeterministic choices, as explore lists them."},
    {"checkpoint", CLI_FILE, "FILE",
     "Save the run when it ends or is interrupted. An early --stop-time then only pauses it."},
    {"checkpoint-every", CLI_NUMBER, "S", "Also save it every S seconds of wall time."},
    {"restore", CLI_FILE, "FILE", "Go on from a checkpoint."},
    {"quiet", CLI_FLAG, NULL, "Print no summary, progress or Display output.", 'q'},
    {0},
};

const cli_command cli_run_command = {
    .name = "run",
    .operand = "MODEL.xml",
    .summary = "simulate a model",
    .description = "Simulates a model, and prints a summary. The result is every token that its "
                   "plotters, displays and test actors take, and every probed port.",
    .tables = {options, cli_model_options, cli_run_options, cli_figure_options, cli_class_options},
    .main = run,
};
