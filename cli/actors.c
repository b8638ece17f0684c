/* epicycle actors: the actor reference. */
#include "cli/cli.h"

static epicycle_status actors(const cli_line *line) {
    const epicycle_markup markup =
        cli_get(line, "markdown") ? EPICYCLE_MARKDOWN : EPICYCLE_PLAIN_TEXT;
    cli_setup setup;
    epicycle_status status = cli_begin(&setup, line);
    if (!status) {
        status = epicycle_registry_describe(setup.registry, line->operand, markup, cli_print_text,
                                            stdout);
        if (status) cli_print_problem(NULL, epicycle_registry_error(setup.registry));
    }
    cli_end(&setup);
    return status;
}

static const cli_option options[] = {
    {"markdown", CLI_FLAG, NULL, "Write Markdown, with every entry in full."},
    {0},
};

const cli_command cli_actors_command = {
    .name = "actors",
    .operand = "[NAME]",
    .summary = "list the actors, or describe one",
    .description = "Lists every actor and director, and the classes in the folders of -L, or gives "
                   "the ports, parameters and defaults of one.",
    .tables = {options, cli_class_options},
    .main = actors,
};
