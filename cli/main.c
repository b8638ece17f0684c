/* The program: picks a command and runs it. */
#include "cli/cli.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>

/* In the order of help. Each is defined as cli_NAME_command. */
#define COMMANDS(X)                                                                                \
    X(run)                                                                                         \
    X(check)                                                                                       \
    X(explore) X(sweep) X(steady) X(linearize) X(fit) X(view) X(graph) X(export) X(actors) X(help)

#define DECLARE(name) extern const cli_command cli_##name##_command;
#define LIST(name) &cli_##name##_command,
COMMANDS(DECLARE)
const cli_command *const cli_commands[] = {COMMANDS(LIST) NULL};

static epicycle_status dispatch(int count, char **words) {
    if (count < 2) {
        cli_print_overview(stderr);
        return EPICYCLE_BAD_USAGE;
    }
    if (strcmp(words[1], "--version") == 0) {
        printf("epicycle %s\n", epicycle_version());
        return EPICYCLE_OK;
    }
    const bool helps = strcmp(words[1], "--help") == 0 || strcmp(words[1], "-h") == 0;
    cli_line line = {helps ? &cli_help_command : cli_find_command(words[1])};
    if (!line.command) return EPICYCLE_BAD_USAGE;
    line.given = cli_resize(NULL, (size_t)count, sizeof *line.given);
    epicycle_status status = cli_parse(&line, words + 2);
    if (line.wants_help)
        cli_print_help(line.command);
    else if (!status)
        status = line.command->main(&line);
    free(line.given);
    return status;
}

int main(int count, char **words) {
    /* Both become errors of write, so that other outputs are still completed. */
    signal(SIGPIPE, SIG_IGN);
    signal(SIGXFSZ, SIG_IGN);
    cli_catch_interrupts(NULL);
    const epicycle_status status = dispatch(count, words);
    const epicycle_status written = cli_flush();
    return (int)(status ? status : written);
}
