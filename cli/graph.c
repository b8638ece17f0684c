/* epicycle graph: the block and state diagrams. */
#include "cli/cli.h"

/* A model that could be read is drawn even if it is invalid, when a picture helps most. */
static epicycle_status graph(const cli_line *line) {
    cli_destination d = cli_destination_of(line);
    const bool is_svg = cli_has_extension(d.path, ".svg");
    if (!is_svg && !cli_has_extension(d.path, ".dot") && cli_get(line, "output") &&
        (d.path[0] != '-' || d.path[1]))
        return cli_error("cannot tell the format of %s; end its name with .svg or .dot", d.path);
    cli_setup setup;
    epicycle_status status = cli_begin(&setup, line);
    if (!status) status = epicycle_model_load_file(setup.model, line->operand);
    if (status != EPICYCLE_BAD_USAGE) {
        if (status) epicycle_model_on_problem(setup.model, NULL, NULL);
        epicycle_status drawn =
            epicycle_model_draw(setup.model, is_svg ? EPICYCLE_SVG : EPICYCLE_DOT, cli_deliver, &d);
        if (!drawn) drawn = cli_end_delivery(&d);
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
