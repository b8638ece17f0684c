/* epicycle steady, linearize and fit. */
#include "cli/cli.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

/* A number that fills the text up to `end`; `otherwise` if there is no text, and else NaN. */
static double number_of(const char *text, const char *end, double otherwise) {
    char *last;
    const double x = strtod(text, &last);
    return text == end ? otherwise : last == end ? x : NAN;
}

/* NAME, or NAME=VALUE for an input and NAME=LOW:HIGH for a free parameter. */
static epicycle_status add_named(epicycle_analysis *a, bool is_input, const char *text) {
    const size_t length = strcspn(text, "=");
    const char *value = text[length] ? text + length + 1 : NULL, *end = strchr(text, '\0');
    const char *colon = value ? strchr(value, ':') : NULL;
    const double level = value ? number_of(value, end, NAN) : NAN;
    const double low = colon ? number_of(value, colon, -INFINITY) : -INFINITY;
    const double high = colon ? number_of(colon + 1, end, INFINITY) : INFINITY;
    if (value && is_input && isnan(level))
        return cli_error("--input needs NAME or NAME=NUMBER, not '%s'", text);
    if (value && !is_input && (!colon || isnan(low) || isnan(high)))
        return cli_error("--free needs PATH or PATH=LOW:HIGH, such as k=0:10 or k=0:, not '%s'; "
                         "--set gives the value to start from",
                         text);
    char *name = cli_need(strndup(text, length));
    const epicycle_status status = is_input ? epicycle_analysis_add_input(a, name, level)
                                            : epicycle_analysis_add_parameter(a, name, low, high);
    free(name);
    return status;
}

static epicycle_status apply(epicycle_analysis *a, const char *option, const char *text) {
    if (strcmp(option, "input") == 0) return add_named(a, true, text);
    if (strcmp(option, "free") == 0) return add_named(a, false, text);
    if (strcmp(option, "output") == 0) return epicycle_analysis_add_output(a, text);
    if (strcmp(option, "data") == 0) return epicycle_analysis_read_data(a, text);
    if (strcmp(option, "write") == 0) return epicycle_analysis_add_file(a, text);
    if (strcmp(option, "steady") == 0) return epicycle_analysis_set(a, EPICYCLE_ANALYSIS_SETTLE, 1);
    if (strcmp(option, "at") == 0)
        return epicycle_analysis_set(a, EPICYCLE_ANALYSIS_TIME, strtod(text, NULL));
    if (strcmp(option, "jobs") == 0)
        return epicycle_analysis_set(a, EPICYCLE_ANALYSIS_THREADS, strtod(text, NULL));
    return EPICYCLE_OK;
}

static epicycle_status answer(epicycle_analysis *a, const cli_line *line) {
    epicycle_analysis_on_problem(a, cli_print_problem, NULL);
    epicycle_status status = EPICYCLE_OK;
    FILE *screen = stdout;
    for (const struct cli_given *g = line->given; !status && g < line->given + line->count; g++) {
        status = apply(a, g->option->name, g->text);
        if (g->option->letter == 'o' && strcmp(g->text, "-") == 0) screen = stderr;
    }
    cli_catch_analysis_interrupts(a);
    if (!status) status = epicycle_analysis_run(a);
    cli_catch_interrupts(NULL);
    if (status || cli_get(line, "quiet")) return status;
    return epicycle_analysis_describe(a, EPICYCLE_AS_SUMMARY, cli_print_text, screen);
}

static epicycle_status ask(const cli_line *line, epicycle_question question) {
    cli_setup setup;
    epicycle_status status = cli_begin(&setup, line);
    if (!status) status = epicycle_model_load_file(setup.model, line->operand);
    epicycle_run *pattern = cli_need(epicycle_run_new(setup.model));
    if (!status) status = cli_configure(pattern, line);
    epicycle_analysis *a = cli_need(epicycle_analysis_new(pattern, question));
    if (!status) status = answer(a, line);
    epicycle_analysis_free(a);
    epicycle_run_free(pattern);
    cli_end(&setup);
    return status;
}

static epicycle_status steady(const cli_line *line) { return ask(line, EPICYCLE_STEADY); }
static epicycle_status linearize(const cli_line *line) { return ask(line, EPICYCLE_LINEARIZE); }
static epicycle_status fit(const cli_line *line) { return ask(line, EPICYCLE_FIT); }

static const cli_option point_options[] = {
    {"input", CLI_TEXT, "NAME[=X]",
     "An input, which is a parameter or a top-level input port, held at X (repeatable)."},
    {"output", CLI_TEXT, "NAME", "An output, which is a variable or a port (repeatable)."},
    {"at", CLI_NUMBER, "T", "Run the model until time T, and take the state and the modes there."},
    {0},
};

static const cli_option linearize_options[] = {
    {"steady", CLI_FLAG, NULL, "Find a steady state first, and linearise there."},
    {0},
};

static const cli_option fit_options[] = {
    {"data", CLI_FILE, "FILE.csv",
     "Measurements: a time column, and columns named like signals (repeatable)."},
    {"free", CLI_TEXT, "PATH[=LOW:HIGH]",
     "A parameter or an initial value to fit; either bound may be left out (repeatable)."},
    {"jobs", CLI_NUMBER, "N", "Use N threads (default: one for each processor).", 'j'},
    {0},
};

static const cli_option common_options[] = {
    {"write", CLI_FILE, "FILE",
     "Write the result as .json, a page as .html, or a figure as .svg, .pdf or .png; - is JSON on "
     "standard output (repeatable).",
     'o'},
    {"quiet", CLI_FLAG, NULL, "Print no summary.", 'q'},
    {"seed", CLI_WHOLE, "N", "Seed every source of randomness (default: 0)."},
    {"solver", CLI_TEXT, "NAME", "Use this solver (default: auto).",
     .suggest = epicycle_solver_name},
    {"rtol", CLI_NUMBER, "X", "The solver's relative tolerance."},
    {"atol", CLI_NUMBER, "X", "The solver's absolute tolerance."},
    {"step", CLI_NUMBER, "DT", "The step size of a fixed-step solver."},
    {0},
};

const cli_command cli_steady_command = {
    .name = "steady",
    .operand = "MODEL.xml",
    .summary = "find where the derivatives are zero",
    .description =
        "Searches from the initial state for an equilibrium of the present modes, stable or not, "
        "and tells its stability. It ends with status 1 if it finds none.",
    .tables = {point_options, common_options, cli_model_options, cli_class_options},
    .main = steady,
};

const cli_command cli_linearize_command = {
    .name = "linearize",
    .operand = "MODEL.xml",
    .summary = "the matrices A, B, C and D, the poles and the Bode plot",
    .description =
        "Differentiates the model exactly, at its initial state unless told otherwise. A part that "
        "cannot be linearised, such as a sampled block or a delay, is named, with status 4.",
    .tables = {point_options, linearize_options, common_options, cli_model_options,
               cli_class_options},
    .main = linearize,
};

const cli_command cli_fit_command = {
    .name = "fit",
    .operand = "MODEL.xml",
    .summary = "fit parameters to measurements",
    .description =
        "Finds the values, within their bounds, that give the least sum of squared differences "
        "from the data, and their standard errors. It starts from the model's values.",
    .tables = {fit_options, common_options, cli_model_options, cli_class_options},
    .main = fit,
};
