/* The options that several commands share, and how they reach the library. */
#include "cli/cli.h"

#include <stdlib.h>
#include <string.h>
#include <unistd.h>

const cli_option cli_class_options[] = {
    {"class-path", CLI_FOLDER, "DIR", "Also look for classes in DIR (repeatable).", 'L'},
    {"plugin", CLI_FILE, "FILE.so", "Load actors from a shared library (repeatable)."},
    {"no-native", CLI_FLAG, NULL, "Refuse plugins, and native code that comes with a model."},
    {0},
};

const cli_option cli_model_options[] = {
    {"set", CLI_TEXT, "PATH=EXPR", "Override a parameter, as in Ball.x_0=2*h (repeatable)."},
    {0},
};

const cli_option cli_run_options[] = {
    {"probe", CLI_TEXT, "PORT",
     "Also record this port, or the state of this machine; * matches within a name (repeatable)."},
    {"stop-time", CLI_NUMBER, "T", "Stop at time T, whatever the model says."},
    {"iterations", CLI_NUMBER, "N", "Stop after N iterations of the top level."},
    {"seed", CLI_WHOLE, "N", "Seed every source of randomness."},
    {"solver", CLI_TEXT, "NAME", "Use this solver in place of the model's.",
     .suggest = epicycle_solver_name},
    {"as-ptolemy", CLI_FLAG, NULL, "For a saved file, give Ptolemy II's samples even if wrong."},
    {"rtol", CLI_NUMBER, "X", "The solver's relative tolerance."},
    {"atol", CLI_NUMBER, "X", "The solver's absolute tolerance."},
    {"step", CLI_NUMBER, "DT", "The step size of a fixed-step solver."},
    {"interval", CLI_NUMBER, "DT", "Record continuous signals on this grid, and at events."},
    {"zeno", CLI_CHOICE, "warn|stop", "With stop, end the run where events accumulate."},
    {"zeno-window", CLI_NUMBER, "DT", "Report accumulating events this near their limit time."},
    {"max-chatter", CLI_NUMBER, "N", "Fail after N events in a row that hardly advance time."},
    {"max-microsteps", CLI_NUMBER, "N", "Fail after N microsteps at one instant."},
    {"realtime", CLI_FLAG, NULL, "Honour the model's synchronizeToRealTime."},
    {"allow-write", CLI_FLAG, NULL, "Let the model write files outside the working directory."},
    {0},
};

const cli_option cli_figure_options[] = {
    {"y", CLI_TEXT, "A,B,...", "Draw these in a panel of the figure (repeatable)."},
    {"x", CLI_TEXT, "NAME", "Draw against this (default: time, or the first parameter varied)."},
    {"x-range", CLI_TEXT, "LOW:HIGH", "The range of the x axis; either end may be left out."},
    {"y-range", CLI_TEXT, "LOW:HIGH", "The same for the y axis."},
    {"log", CLI_CHOICE, "x|y|xy|none", "The axes that are logarithmic."},
    {"x-label", CLI_TEXT, "TEXT", "The label of the x axis."},
    {"y-label", CLI_TEXT, "TEXT", "The label of the y axis."},
    {"title", CLI_TEXT, "TEXT", "The title of the figure."},
    {"size", CLI_TEXT, "W[xH]", "The size of the figure in millimetres, such as 89 or 89x60."},
    {0},
};

const cli_option cli_case_options[] = {
    {"vary", CLI_TEXT, "PATH=VALUES",
     "Vary a parameter over a list (1,2,5), a range (start:step:end) or, in a sweep, a "
     "distribution, such as normal(1,0.1) (repeatable)."},
    {"cases", CLI_FILE, "FILE.csv", "Take cases from a table with a column for each parameter."},
    {"by", CLI_TEXT, "PATH", "Draw a line for each value of this parameter (default: the second)."},
    {"heat-map", CLI_FLAG, NULL, "Draw outcomes as colours, against two parameters."},
    {0},
};

static const struct {
    const char *option;
    epicycle_setting setting;
    const char *word; /* of a switch: the value that turns it on */
} settings[] = {
    {"stop-time", EPICYCLE_STOP_TIME},
    {"iterations", EPICYCLE_ITERATIONS},
    {"rtol", EPICYCLE_RELATIVE_TOLERANCE},
    {"atol", EPICYCLE_ABSOLUTE_TOLERANCE},
    {"step", EPICYCLE_STEP_SIZE},
    {"interval", EPICYCLE_OUTPUT_INTERVAL},
    {"max-microsteps", EPICYCLE_MAX_MICROSTEPS},
    {"max-chatter", EPICYCLE_MAX_CHATTER},
    {"zeno-window", EPICYCLE_ZENO_WINDOW},
    {"zeno", EPICYCLE_STOP_AT_ZENO, "stop"},
    {"realtime", EPICYCLE_REAL_TIME, ""},
    {"allow-write", EPICYCLE_WRITE_ANYWHERE, ""},
};

/* As in PATH, a folder that does not exist is passed over. */
static epicycle_status add_environment(epicycle_registry *registry) {
    const char *path = getenv("EPICYCLE_PATH");
    char *folders = cli_need(strdup(path ? path : "")), *rest = folders;
    epicycle_status status = EPICYCLE_OK;
    for (const char *folder; !status && (folder = strsep(&rest, ":"));)
        if (access(folder, F_OK) == 0) status = epicycle_registry_add_folder(registry, folder);
    free(folders);
    return status;
}

static epicycle_status fill_registry(epicycle_registry *registry, const cli_line *line) {
    epicycle_status status = EPICYCLE_OK;
    const char *text;
    if (cli_get(line, "no-native")) epicycle_registry_forbid_native(registry);
    for (int at = 0; !status && (text = cli_next(line, "class-path", &at));)
        status = epicycle_registry_add_folder(registry, text);
    if (!status) status = add_environment(registry);
    for (int at = 0; !status && (text = cli_next(line, "plugin", &at));)
        status = epicycle_registry_load_plugin(registry, text);
    if (status) cli_print_problem(NULL, epicycle_registry_error(registry));
    return status;
}

static epicycle_status override(epicycle_model *model, const char *assignment) {
    const char *equals = strchr(assignment, '=');
    if (!equals || equals == assignment)
        return cli_error("--set needs PATH=EXPR, such as e=0.5, not '%s'", assignment);
    char *path = cli_need(strndup(assignment, (size_t)(equals - assignment)));
    const epicycle_status status = epicycle_model_set_parameter(model, path, equals + 1);
    free(path);
    return status;
}

static bool shapes_figure(const cli_option *option) {
    for (const cli_option *known = cli_figure_options; known->name; known++)
        if (known == option) return true;
    return strcmp(option->name, "by") == 0 || strcmp(option->name, "heat-map") == 0;
}

epicycle_status cli_begin(cli_setup *setup, const cli_line *line) {
    setup->registry = cli_need(epicycle_registry_new());
    epicycle_status status = fill_registry(setup->registry, line);
    setup->model = cli_need(epicycle_model_new(setup->registry));
    cli_guard_files(setup->model);
    epicycle_model_on_problem(setup->model, cli_print_problem, NULL);
    const char *text;
    for (int at = 0; !status && (text = cli_next(line, "set", &at));)
        status = override(setup->model, text);
    for (int at = 0; !status && (text = cli_next(line, "probe", &at));)
        status = epicycle_model_add_probe(setup->model, text);
    for (const struct cli_given *g = line->given; !status && g < line->given + line->count; g++)
        if (shapes_figure(g->option))
            status = epicycle_model_set_figure(setup->model, g->option->name, g->text);
    epicycle_model_set_as_ptolemy(setup->model, cli_get(line, "as-ptolemy"));
    text = cli_get(line, "solver");
    return !status && text ? epicycle_model_set_solver(setup->model, text) : status;
}

void cli_end(cli_setup *setup) {
    cli_guard_files(NULL);
    epicycle_model_free(setup->model);
    epicycle_registry_free(setup->registry);
}

epicycle_file *cli_open_output(const cli_setup *setup, const cli_line *line) {
    const char *path = cli_get(line, "output");
    return epicycle_model_open_file(setup->model, path ? path : "-");
}

epicycle_status cli_configure(epicycle_run *run, const cli_line *line) {
    epicycle_run_on_problem(run, cli_print_problem, NULL);
    const char *text = cli_get(line, "seed");
    epicycle_status status =
        text ? epicycle_run_set_seed(run, strtoull(text, NULL, 10)) : EPICYCLE_OK;
    for (size_t i = 0; !status && i < sizeof settings / sizeof *settings; i++) {
        const char *word = settings[i].word;
        text = cli_get(line, settings[i].option);
        if (text)
            status = epicycle_run_set(run, settings[i].setting,
                                      word ? strcmp(text, word) == 0 : strtod(text, NULL));
    }
    return status;
}
