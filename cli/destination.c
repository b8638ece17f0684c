/* The one file that a command writes. */
#include "cli/cli.h"

#include <string.h>
#include <strings.h>

cli_destination cli_destination_of(const cli_line *line) {
    return (cli_destination){line, cli_get(line, "output") ? cli_get(line, "output") : "-"};
}

void cli_deliver(void *destination, const char *text) {
    cli_destination *d = destination;
    if (!d->tried) d->file = cli_create(d->line, d->path);
    d->tried = true;
    if (d->file) fputs(text, d->file);
}

epicycle_status cli_end_delivery(const cli_destination *d) {
    return d->file ? cli_close(d->file, d->path) : EPICYCLE_BAD_USAGE;
}

bool cli_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}
