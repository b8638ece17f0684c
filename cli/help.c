/* epicycle help: the tables as help text, as a man page and as bash completion. */
#include "cli/cli.h"

#include <string.h>

enum { PAGE_WIDTH = 80, HELP_COLUMN = 26, HEADING_SIZE = 64 };

static const char TAGLINE[] = "simulate hybrid systems in superdense time";

static const struct {
    epicycle_status status;
    const char *meaning;
} statuses[] = {
    {EPICYCLE_OK, "success"},
    {EPICYCLE_RUN_FAILED, "the model failed while running"},
    {EPICYCLE_BAD_USAGE, "bad usage, or a file cannot be read or written"},
    {EPICYCLE_INVALID_MODEL, "the model is invalid"},
    {EPICYCLE_UNSUPPORTED, "the model uses something unsupported"},
    {EPICYCLE_TEST_FAILED, "a Test actor saw a wrong value, or too few"},
    {EPICYCLE_INTERRUPTED, "interrupted"},
};
enum { STATUS_COUNT = sizeof statuses / sizeof *statuses };

/* "-o, --output FILE" */
static const char *heading(const cli_option *option, char text[HEADING_SIZE]) {
    const char letter[] = {'-', option->letter, ',', ' ', '\0'};
    snprintf(text, HEADING_SIZE, "%s--%s%s%s", option->letter ? letter : "", option->name,
             option->argument ? " " : "", option->argument ? option->argument : "");
    return text;
}

/* Prints a paragraph from column `indent`, where the cursor is. */
static void print_wrapped(const char *text, int indent) {
    for (int column = indent; *text;) {
        const int length = (int)strcspn(text, " ");
        if (column > indent && column + 1 + length > PAGE_WIDTH)
            column = printf("\n%*s", indent, "") - 1;
        column += printf("%s%.*s", column > indent ? " " : "", length, text);
        text += length + (text[length] == ' ');
    }
    putchar('\n');
}

void cli_print_overview(FILE *file) {
    fprintf(file, "epicycle: %s\n\nUsage: epicycle COMMAND [options]\n\n", TAGLINE);
    for (const cli_command *const *c = cli_commands; *c; c++)
        fprintf(file, "  %-8s%-12s%s\n", (*c)->name, (*c)->operand, (*c)->summary);
    fputs("\n'epicycle COMMAND --help' lists a command's options, and 'epicycle --version'\n"
          "names the release.\n\nExit status:\n",
          file);
    for (int i = 0; i < STATUS_COUNT; i++)
        fprintf(file, "  %3d  %s\n", (int)statuses[i].status, statuses[i].meaning);
}

void cli_print_help(const cli_command *command) {
    printf("Usage: epicycle %s %s [options]\n\n", command->name, command->operand);
    print_wrapped(command->description, 0);
    puts("\nOptions:");
    const cli_option *option;
    for (int i = 0; (option = cli_option_at(command, i)); i++) {
        printf("  %-*s ", HELP_COLUMN - 3, heading(option, (char[HEADING_SIZE]){0}));
        print_wrapped(option->help, HELP_COLUMN);
    }
}

static void print_roff(const char *before, const char *text) {
    fputs(before, stdout);
    for (; *text; text++) {
        if (*text == '-' || *text == '\\') putchar('\\');
        putchar(*text);
    }
    putchar('\n');
}

static void print_man_page(void) {
    printf(
        ".TH EPICYCLE 1 \"\" \"epicycle %s\"\n.SH NAME\nepicycle \\- %s\n"
        ".SH SYNOPSIS\n.B epicycle\n.I command\n.RI [ options ]\n"
        ".SH DESCRIPTION\nEpicycle runs MoML models, as Ptolemy II and CyPhySim write them or in "
        "a short form.\nEvery command takes \\-\\-help.\n.SH COMMANDS\n",
        epicycle_version(), TAGLINE);
    for (const cli_command *const *c = cli_commands; *c; c++) {
        printf(".SS %s %s\n", (*c)->name, (*c)->operand);
        print_roff("\\&", (*c)->description);
        const cli_option *option;
        for (int i = 0; (option = cli_option_at(*c, i)); i++) {
            print_roff(".TP\n.B ", heading(option, (char[HEADING_SIZE]){0}));
            print_roff("\\&", option->help);
        }
    }
    puts(".SH ENVIRONMENT\n.TP\n.B EPICYCLE_PATH\n"
         "Folders of classes, parted by colons, that are searched after those given with \\-L.\n"
         ".SH EXIT STATUS");
    for (int i = 0; i < STATUS_COUNT; i++)
        printf(".TP\n.B %d\n%s\n", (int)statuses[i].status, statuses[i].meaning);
}

/* One branch of the shell's `case`, on the command and the word before the cursor. */
static void complete_value(const cli_command *command, const cli_option *option) {
    printf("    '%s --%s'", command->name, option->name);
    if (option->letter) printf(" | '%s -%c'", command->name, option->letter);
    if (option->kind == CLI_FILE || option->kind == CLI_FOLDER) {
        printf(") compopt -o %s; return ;;\n", option->kind == CLI_FILE ? "default" : "dirnames");
        return;
    }
    printf(") words='%s", option->kind == CLI_CHOICE ? option->argument : "");
    for (int i = 0; option->suggest && option->suggest(i); i++)
        printf("%s%s", i ? " " : "", option->suggest(i));
    puts("' ;;");
}

static void print_completion(void) {
    const cli_option *option;
    fputs("# Bash completion for epicycle.\n_epicycle() {\n"
          "  local word=${COMP_WORDS[COMP_CWORD]} words options=\n"
          "  case ${COMP_WORDS[1]} in\n",
          stdout);
    for (const cli_command *const *c = cli_commands; *c; c++) {
        printf("    %s) options='--help", (*c)->name);
        for (int i = 0; (option = cli_option_at(*c, i)); i++) printf(" --%s", option->name);
        puts("' ;;");
    }
    fputs("  esac\n  case \"${COMP_WORDS[1]} ${COMP_WORDS[COMP_CWORD - 1]}\" in\n", stdout);
    for (const cli_command *const *c = cli_commands; *c; c++)
        for (int i = 0; (option = cli_option_at(*c, i)); i++)
            if (option->kind != CLI_FLAG) complete_value(*c, option);
    fputs("    *)\n      if ((COMP_CWORD == 1)); then words='--help --version", stdout);
    for (const cli_command *const *c = cli_commands; *c; c++) printf(" %s", (*c)->name);
    puts("'\n      elif [[ $word == -* ]]; then words=$options\n"
         "      else compopt -o default; return\n      fi ;;\n  esac\n"
         "  COMPREPLY=($(compgen -W \"${words//|/ }\" -- \"$word\"))\n}\n"
         "complete -F _epicycle epicycle");
}

static epicycle_status help(const cli_line *line) {
    if (cli_get(line, "man")) {
        print_man_page();
    } else if (cli_get(line, "completion")) {
        print_completion();
    } else if (!line->operand) {
        cli_print_overview(stdout);
    } else {
        const cli_command *command = cli_find_command(line->operand);
        if (!command) return EPICYCLE_BAD_USAGE;
        cli_print_help(command);
    }
    return EPICYCLE_OK;
}

static const cli_option options[] = {
    {"man", CLI_FLAG, NULL, "Print the manual page, in roff."},
    {"completion", CLI_FLAG, NULL, "Print a completion script for bash."},
    {0},
};

const cli_command cli_help_command = {
    .name = "help",
    .operand = "[COMMAND]",
    .summary = "describe a command",
    .description = "Lists the commands, or the options of one.",
    .tables = {options},
    .main = help,
};
