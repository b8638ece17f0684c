/* Parsing a command line against a command's tables. */
#include "cli/cli.h"

#include <errno.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

const cli_option *cli_option_at(const cli_command *command, int index) {
    for (int t = 0; command->tables[t]; t++)
        for (const cli_option *option = command->tables[t]; option->name; option++)
            if (index-- == 0) return option;
    return NULL;
}

/* The name that shares most letters, in order, with a word that was not understood. */
typedef struct {
    const char *word;
    size_t length;
    const char *best;
    double likeness;
} guess;

static void consider(guess *g, const char *name) {
    enum { LONGEST = 32 };
    const size_t length = strnlen(name, LONGEST);
    int shared[LONGEST + 1] = {0};
    for (size_t i = 0; i < g->length; i++) {
        for (size_t j = length; j > 0; j--)
            if (g->word[i] == name[j - 1]) shared[j] = shared[j - 1] + 1;
        for (size_t j = 1; j <= length; j++)
            if (shared[j] < shared[j - 1]) shared[j] = shared[j - 1];
    }
    const double likeness = 2.0 * shared[length] / (double)(length + g->length);
    if (likeness < 0.6 || likeness <= g->likeness) return;
    g->best = name;
    g->likeness = likeness;
}

const cli_command *cli_find_command(const char *name) {
    guess g = {name, strlen(name)};
    for (int i = 0; cli_commands[i]; i++) {
        if (strcmp(cli_commands[i]->name, name) == 0) return cli_commands[i];
        consider(&g, cli_commands[i]->name);
    }
    if (strchr(name, '.'))
        cli_error("a command comes first; did you mean 'epicycle run %s'?", name);
    else if (g.best)
        cli_error("there is no command '%s'; did you mean '%s'?", name, g.best);
    else
        cli_error("there is no command '%s'; see 'epicycle --help'", name);
    return NULL;
}

/* Finds the option of "--name", "--name=value", "-x" or "-xvalue", and any value in the word. */
static struct cli_given recognise(const cli_command *command, const char *word) {
    const bool is_long = word[1] == '-';
    const char *name = word + 1 + is_long;
    guess g = {name, strcspn(name, "=")};
    const cli_option *option;
    for (int i = 0; (option = cli_option_at(command, i)); i++) {
        if (is_long && strncmp(option->name, name, g.length) == 0 && !option->name[g.length])
            return (struct cli_given){option, name[g.length] ? name + g.length + 1 : NULL};
        if (!is_long && option->letter == name[0])
            return (struct cli_given){option, name[1] ? name + 1 : NULL};
        consider(&g, option->name);
    }
    if (g.best)
        cli_error("%s has no option %s; did you mean --%s?", command->name, word, g.best);
    else
        cli_error("%s has no option %s; see 'epicycle %s --help'", command->name, word,
                  command->name);
    return (struct cli_given){0};
}

static bool is_choice(const char *text, const char *choices) {
    for (size_t length; *choices; choices += length + (choices[length] == '|')) {
        length = strcspn(choices, "|");
        if (strncmp(choices, text, length) == 0 && !text[length]) return true;
    }
    return false;
}

/* What `text` should have been, or NULL if it will do. */
static const char *objection(const cli_option *option, const char *text) {
    char *end;
    errno = 0;
    switch (option->kind) {
    case CLI_NUMBER: return isnan(strtod(text, &end)) || !*text || *end ? "a number" : NULL;
    case CLI_WHOLE:
        (void)strtoull(text, &end, 10);
        return errno || !*text || *end ? "a whole number of up to 64 bits" : NULL;
    case CLI_CHOICE: return is_choice(text, option->argument) ? NULL : option->argument;
    default: return *text ? NULL : option->argument;
    }
}

/* Takes the option at **words, and its value. */
static epicycle_status take_option(cli_line *line, char ***words) {
    const char *word = **words;
    struct cli_given given = recognise(line->command, word);
    const cli_option *option = given.option;
    if (!option) return EPICYCLE_BAD_USAGE;
    if (option->kind == CLI_FLAG) {
        if (given.text) return cli_error("--%s takes no value", option->name);
        given.text = "";
    } else {
        if (!given.text) given.text = *++*words;
        if (!given.text) return cli_error("%s needs a value: %s", word, option->argument);
        const char *wanted = objection(option, given.text);
        if (wanted) return cli_error("--%s needs %s, not '%s'", option->name, wanted, given.text);
    }
    line->given[line->count++] = given;
    return EPICYCLE_OK;
}

epicycle_status cli_parse(cli_line *line, char **words) {
    const cli_command *command = line->command;
    for (bool options_ended = false; *words; words++) {
        const char *word = *words;
        if (options_ended || word[0] != '-' || !word[1]) {
            if (line->operand)
                return cli_error("%s takes one %s, but was given both '%s' and '%s'", command->name,
                                 command->operand, line->operand, word);
            line->operand = word;
        } else if (strcmp(word, "--") == 0) {
            options_ended = true;
        } else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) {
            line->wants_help = true;
            return EPICYCLE_OK;
        } else if (take_option(line, &words)) {
            return EPICYCLE_BAD_USAGE;
        }
    }
    if (line->operand || command->operand[0] == '[') return EPICYCLE_OK;
    return cli_error("%s needs a %s; see 'epicycle %s --help'", command->name, command->operand,
                     command->name);
}

const char *cli_next(const cli_line *line, const char *option, int *position) {
    while (*position < line->count) {
        const struct cli_given *given = &line->given[(*position)++];
        if (strcmp(given->option->name, option) == 0) return given->text;
    }
    return NULL;
}

const char *cli_get(const cli_line *line, const char *option) {
    const char *last = NULL, *text;
    for (int at = 0; (text = cli_next(line, option, &at));) last = text;
    return last;
}

bool cli_has_extension(const char *path, const char *extension) {
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}
