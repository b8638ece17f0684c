/* epicycle export: the same model as plain MoML, or as an FMU. */
#include "cli/cli.h"

#include <string.h>
#include <strings.h>

static epicycle_status export_fmu(const cli_line *line, const char *output, const char *version) {
    cli_setup setup;
    epicycle_status status = cli_begin(&setup, line);
    if (!status)
        status = epicycle_model_write_fmu(setup.model, line->operand, output,
                                          version ? *version - '0' : 3);
    cli_end(&setup);
    return status;
}

static epicycle_status export(const cli_line *line) {
    const char *output = cli_get(line, "output"), *version = cli_get(line, "fmi");
    const char *extension = output ? strrchr(output, '.') : NULL;
    if (extension && strcasecmp(extension, ".fmu") == 0) return export_fmu(line, output, version);
    if (version) return cli_error("--fmi needs an output whose name ends in .fmu");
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
    {"output", CLI_FILE, "FILE", "Write here, and not to standard output; FILE.fmu is an FMU.",
     'o'},
    {"fmi", CLI_CHOICE, "2|3", "The version of FMI for an FMU; 3 by default."},
    {0},
};

const cli_command cli_export_command = {
    .name = "export",
    .operand = "MODEL.xml",
    .summary = "write a model as plain MoML, or as an FMU",
    .description =
        "Writes the same model as plain MoML that Ptolemy II opens, with the short form "
        "and all MoML classes spelt out. With -o FILE.fmu, writes an FMU for Co-Simulation "
        "that runs without Epicycle; its licenses folder says what passing it on involves.",
    .tables = {options, cli_model_options, cli_class_options},
    .main = export,
};
