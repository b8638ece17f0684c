/* epicycle export: the same model as plain MoML. */
#include "cli/cli.h"

/* The file is made only once there is something to put in it. */
typedef struct {
    const cli_line *line;
    const char *path;
    FILE *file;
    bool tried;
} destination;

static void write_text(void *user, const char *text) {
    destination *d = user;
    if (!d->tried) d->file = cli_create(d->line, d->path);
    d->tried = true;
    if (d->file) fputs(text, d->file);
}

static epicycle_status export(const cli_line *line) {
    destination d = {line, cli_get(line, "output") ? cli_get(line, "output") : "-"};
    cli_setup setup;
    epicycle_status status = cli_begin(&setup, line);
    if (!status) status = epicycle_model_load_file(setup.model, line->operand);
    if (!status) status = epicycle_model_export(setup.model, write_text, &d);
    if (!status) status = d.file ? cli_close(d.file, d.path) : EPICYCLE_BAD_USAGE;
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
