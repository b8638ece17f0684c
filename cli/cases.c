/* What `sweep` and `explore` share: their cases and outputs, and the command that repeats a run. */
#include "cli/sweep.h"

#include <stdlib.h>
#include <string.h>

static epicycle_status vary(epicycle_sweep *sweep, const char *argument) {
    const char *equals = strchr(argument, '=');
    if (!equals || equals == argument)
        return cli_error("--vary needs PATH=VALUES, such as e=0.5:0.05:0.9 or m=1,2,5, not '%s'",
                         argument);
    char *path = cli_need(strndup(argument, (size_t)(equals - argument)));
    const epicycle_status status = epicycle_sweep_vary(sweep, path, equals + 1);
    free(path);
    return status;
}

/* In the order of the line, which is that of the table's columns. */
epicycle_status cli_add_cases(epicycle_sweep *sweep, const cli_line *line, FILE **screen) {
    epicycle_status status = EPICYCLE_OK;
    for (const struct cli_given *g = line->given; !status && g < line->given + line->count; g++) {
        if (strcmp(g->option->name, "vary") == 0) status = vary(sweep, g->text);
        if (strcmp(g->option->name, "cases") == 0)
            status = epicycle_sweep_add_cases(sweep, g->text);
        if (strcmp(g->option->name, "output") != 0) continue;
        if (strcmp(g->text, "-") == 0) *screen = stderr;
        status = epicycle_sweep_add_output(sweep, g->text);
    }
    return status;
}

/* In quotes, if a shell would take it apart. */
static void print_word(FILE *file, const char *word) {
    static const char PLAIN[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=.,:/@%";
    const bool is_plain = *word && !word[strspn(word, PLAIN)];
    char *text = cli_need(strdup(word)), *rest = text;
    fputs(is_plain ? " " : " '", file);
    while (rest) {
        cli_print_text(file, strsep(&rest, "'"));
        if (rest) fputs("'\\''", file);
    }
    if (!is_plain) fputc('\'', file);
    free(text);
}

static bool shapes_run(const cli_option *option) {
    const cli_option *const tables[] = {cli_model_options, cli_run_options, cli_class_options};
    for (size_t i = 0; i < sizeof tables / sizeof(const cli_option *); i++)
        for (const cli_option *known = tables[i]; known->name; known++)
            if (known == option) return strcmp(option->name, "seed") != 0;
    return false;
}

void cli_print_repeat(FILE *file, const epicycle_sweep *sweep, const cli_line *line) {
    fputs("To repeat it: epicycle run", file);
    print_word(file, line->operand);
    for (const struct cli_given *g = line->given; g < line->given + line->count; g++) {
        if (!shapes_run(g->option)) continue;
        fprintf(file, " --%s", g->option->name);
        if (g->option->kind != CLI_FLAG) print_word(file, g->text);
    }
    for (int i = 0; epicycle_sweep_repeat(sweep, i); i++)
        print_word(file, epicycle_sweep_repeat(sweep, i));
    fputc('\n', file);
}
