/* The command line as tables, from which parsing, help, the man page and completion all come.
 * A new command is a file that defines a cli_command, and a line in cli/main.c. */
#ifndef EPICYCLE_CLI_H
#define EPICYCLE_CLI_H

#include <epicycle/analysis.h>
#include <epicycle/sweep.h>

#include <stdio.h>

typedef enum {
    CLI_FLAG,
    CLI_TEXT,
    CLI_NUMBER,
    CLI_WHOLE,
    CLI_CHOICE,
    CLI_FILE,
    CLI_FOLDER
} cli_kind;

/* A table of options ends with one that has no name. */
typedef struct {
    const char *name; /* without the dashes */
    cli_kind kind;
    const char *argument; /* as help shows it; of a choice, "warn|stop" */
    const char *help;
    char letter;
    const char *(*suggest)(int index); /* words that completion offers, until NULL */
} cli_option;

typedef struct cli_line cli_line;

enum { CLI_MAX_TABLES = 8 };

typedef struct {
    const char *name;
    const char *operand; /* "MODEL.xml", or "[NAME]" if it may be left out */
    const char *summary;
    const char *description;
    const cli_option *tables[CLI_MAX_TABLES + 1];
    epicycle_status (*main)(const cli_line *line);
} cli_command;

/* Ends with NULL. */
extern const cli_command *const cli_commands[];

/* Whoever runs a command on another's behalf, and wants to hear how it goes. */
typedef struct {
    void *user;
    void (*reads)(void *user, const char *path);
    void (*has_done)(void *user, double part); /* 0 if the run has no known end */
} cli_watcher;

/* A parsed command line, whose values have been checked against their kinds. */
struct cli_line {
    const cli_command *command;
    const char *operand;
    bool wants_help;
    int count;
    struct cli_given {
        const cli_option *option;
        const char *text; /* "" for a flag */
    } * given;
    const cli_watcher *watcher; /* or NULL */
};

/* arguments.c */

/* The option at `index` across all a command's tables, or NULL past the last. */
const cli_option *cli_option_at(const cli_command *command, int index);
/* `words` ends with NULL, and line->given has room for them all. */
epicycle_status cli_parse(cli_line *line, char **words);
/* The next value given for an option, or NULL. Start with *position at 0. */
const char *cli_next(const cli_line *line, const char *option, int *position);
/* The last value given, or NULL. */
const char *cli_get(const cli_line *line, const char *option);
/* In either case. */
bool cli_has_extension(const char *path, const char *extension);
/* NULL, with a message, if there is no such command. */
const cli_command *cli_find_command(const char *name);

/* terminal.c */

/* Prints "epicycle: error: ..." and returns EPICYCLE_BAD_USAGE. */
epicycle_status cli_error(const char *format, ...) __attribute__((format(printf, 1, 2)));
/* A problem callback. */
void cli_print_problem(void *unused, const epicycle_problem *problem);
/* A text callback, whose user is a FILE. Control characters cannot reach a terminal through it. */
void cli_print_text(void *file, const char *text);
/* The columns that UTF-8 text takes. */
int cli_width(const char *text);
/* Text padded to `width` columns: on the right or, if that is negative, on the left. */
void cli_print_padded(FILE *file, const char *text, int width);
/* A value in a few characters, for people. */
enum { CLI_BRIEF_SIZE = 40 };
const char *cli_brief(epicycle_value value, char text[CLI_BRIEF_SIZE]);
/* The last line of a terminal on standard error, which anything else that is printed erases. */
void cli_show_status(const char *text);
void cli_erase_status(void);
/* Flushes standard output. A closed pipe is no error. */
epicycle_status cli_flush(void);
/* Whether the command writes no file, and standard output is a pipe whose reader has left. */
bool cli_is_unread(const cli_line *line);
/* As realloc, with `count` items; exits if memory runs out. */
void *cli_resize(void *block, size_t count, size_t size);
/* Exits if `made` is NULL. */
void *cli_need(void *made);
/* Of a clock that never goes back. */
double cli_seconds(void);

/* setup.c: the options that commands share, and what they make */

extern const cli_option cli_class_options[], cli_model_options[], cli_run_options[];
/* Of figures; and of what is varied, for the commands that have cases. */
extern const cli_option cli_figure_options[], cli_case_options[];

typedef struct {
    epicycle_registry *registry;
    epicycle_model *model;
} cli_setup;

/* Makes the registry, and a model that is set up but not loaded. Call cli_end however it went. */
epicycle_status cli_begin(cli_setup *setup, const cli_line *line);
void cli_end(cli_setup *setup);
/* The file of --output, or standard output. NULL, with a message, if it is refused. */
epicycle_file *cli_open_output(const cli_setup *setup, const cli_line *line);
/* Gives a new run its settings. */
epicycle_status cli_configure(epicycle_run *run, const cli_line *line);

/* interrupt.c */

/* Makes SIGINT, SIGTERM and SIGHUP interrupt `run` or, while that is NULL, end the program. */
void cli_catch_interrupts(epicycle_run *run);
/* The same for a sweep or an analysis, until the next call of cli_catch_interrupts. */
void cli_catch_sweep_interrupts(epicycle_sweep *sweep);
void cli_catch_analysis_interrupts(epicycle_analysis *analysis);
/* Sees that the model's temporary files go however the program ends. NULL removes them now. */
void cli_guard_files(const epicycle_model *model);

/* help.c */

void cli_print_overview(FILE *file);
void cli_print_help(const cli_command *command);

#endif
