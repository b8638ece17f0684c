/* epicycle graph: the block and state diagrams. */
#include "cli/cli.h"

static epicycle_status draw(const cli_setup *setup, const cli_line *line, epicycle_drawing kind,
                            bool is_valid) {
    epicycle_file *file = cli_open_output(setup, line);
    if (!file) return EPICYCLE_BAD_USAGE;
    if (!is_valid) epicycle_model_on_problem(setup->model, NULL, NULL);
    epicycle_status status = epicycle_model_draw(setup->model, kind, epicycle_file_print, file);
    epicycle_model_on_problem(setup->model, cli_print_problem, NULL);
    if (!status) status = epicycle_file_close(file);
    epicycle_file_free(file);
    return status;
}

/* A model that could be read is drawn even if it is invalid, when a picture helps most. */
static epicycle_status graph(const cli_line *line) {
    const char *path = cli_get(line, "output");
    const bool is_svg = path && cli_has_extension(path, ".svg");
    if (path && !is_svg && !cli_has_extension(path, ".dot") && (path[0] != '-' || path[1]))
        return cli_error("cannot tell the format of %s; end its name with .svg or .dot", path);
    cli_setup setup;
    epicycle_status status = cli_begin(&setup, line);
    if (!status) status = epicycle_model_load_file(setup.model, line->operand);
    if (status != EPICYCLE_BAD_USAGE) {
        const epicycle_status drawn =
            draw(&setup, line, is_svg ? EPICYCLE_SVG : EPICYCLE_DOT, !status);
        if (!status) status = drawn;
    }
    cli_end(&setup);
    return status;
}

static const cli_option options[] = {
    {"output", CLI_FILE, "FILE", "Write FILE.svg or FILE.dot, and not DOT to standard output.",
     'o'},
    {0},
};

const cli_command cli_graph_command = {
    .name = "graph",
    .operand = "MODEL.xml",
    .summary = "draw the block and state diagrams",
    .description = "Draws each composite as a block diagram with its director, and each state "
                   "machine with its guards and actions. Saved coordinates are used where the "
                   "model has them.",
    .tables = {options, cli_model_options, cli_class_options},
    .main = graph,
};
