/* epicycle check: find a model's problems without running it. */
#include "cli/cli.h"

static void count_problem(void *count, const epicycle_problem *problem) {
    ++*(int *)count;
    cli_print_problem(NULL, problem);
}

static epicycle_status check_run(const epicycle_model *model, const cli_line *line, int *problems) {
    epicycle_run *run = cli_need(epicycle_run_new(model));
    epicycle_status status = cli_configure(run, line);
    epicycle_run_on_problem(run, count_problem, problems);
    if (!status) status = epicycle_run_check(run);
    epicycle_run_free(run);
    return status;
}

static void print_text(void *user, const char *text) { fputs(text, stdout); }

static void print_error(void *user, const epicycle_problem *problem) {
    if (epicycle_problem_status(problem)) cli_print_problem(NULL, problem);
}

/* The warnings have been told. */
static epicycle_status explain(const epicycle_model *model, const cli_line *line) {
    epicycle_run *run = cli_need(epicycle_run_new(model));
    epicycle_status status = cli_configure(run, line);
    epicycle_run_on_problem(run, print_error, NULL);
    if (!status) status = epicycle_run_explain(run, print_text, NULL);
    epicycle_run_free(run);
    return status;
}

static epicycle_status check(const cli_line *line) {
    cli_setup setup;
    int problems = 0;
    epicycle_status status = cli_begin(&setup, line);
    epicycle_model_on_problem(setup.model, count_problem, &problems);
    epicycle_model_set_lint(setup.model, true);
    if (!status) status = epicycle_model_load_file(setup.model, line->operand);
    const bool is_class = epicycle_model_is_class(setup.model);
    if (!status && !is_class) status = check_run(setup.model, line, &problems);
    if (!status && !cli_get(line, "quiet")) {
        if (problems)
            printf("%s: no errors, %d warning%s\n", line->operand, problems,
                   problems == 1 ? "" : "s");
        else
            printf("%s: no problems found\n", line->operand);
        if (is_class)
            puts(
                "It is a class: its types, schedules and free names are checked where it is used.");
    }
    if (!status && !is_class && cli_get(line, "explain")) status = explain(setup.model, line);
    cli_end(&setup);
    return status;
}

static const cli_option options[] = {
    {"explain", CLI_FLAG, NULL,
     "Also say what keeps the model off the fast path, and what to write instead. This runs its "
     "first instant, and writes no files."},
    {"quiet", CLI_FLAG, NULL, "Print only problems.", 'q'},
    {0},
};

const cli_command cli_check_command = {
    .name = "check",
    .operand = "MODEL.xml",
    .summary = "report a model's problems without running it",
    .description = "Loads, elaborates and analyses a model as 'run' would with the same options, "
                   "and reports every problem that it finds.",
    .tables = {options, cli_model_options, cli_run_options, cli_class_options},
    .main = check,
};
