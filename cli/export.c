/* epicycle export: the same model as plain MoML. */
#include "cli/cli.h"

static epicycle_status export(const cli_line *line) {
    cli_setup setup;
    epicycle_file *file = NULL;
    epicycle_status status = cli_begin(&setup, line);
    if (!status) status = epicycle_model_load_file(setup.model, line->operand);
    if (!status && !(file = cli_open_output(&setup, line))) status = EPICYCLE_BAD_USAGE;
    if (!status) status = epicycle_model_export(setup.model, epicycle_file_print, file);
    if (!status) status = epicycle_file_close(file);
    epicycle_file_free(file);
    cli_end(&setup);
    return status;
}

static const cli_option options[] = {
    {"output", CLI_FILE, "FILE.xml", "Write here, and not to standard output.", 'o'},
    {0},
};

const cli_command cli_export_command = {
    .name = "export",
    .operand = "MODEL.xml",
    .summary = "write a model as plain MoML",
    .description = "Writes the same model as plain MoML that Ptolemy II opens, with the short form "
                   "and all MoML classes spelt out.",
    .tables = {options, cli_model_options, cli_class_options},
    .main = export,
};
