/* Printing for people, and the program's few dealings with the system. */
#include "cli/cli.h"

#include <errno.h>
#include <poll.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

/* There is one terminal, whoever prints to it. */
static bool status_is_shown;

void cli_erase_status(void) {
    if (status_is_shown) fputs("\r\033[K", stderr);
    status_is_shown = false;
}

void cli_show_status(const char *text) {
    fflush(stdout);
    fprintf(stderr, "\r%s\033[K", text);
    status_is_shown = true;
}

static void before_message(void) {
    cli_erase_status();
    fflush(stdout);
}

epicycle_status cli_error(const char *format, ...) {
    before_message();
    va_list arguments;
    va_start(arguments, format);
    fputs("epicycle: error: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
    return EPICYCLE_BAD_USAGE;
}

void cli_print_problem(void *unused, const epicycle_problem *problem) {
    before_message();
    if (!*epicycle_problem_file(problem)) fputs("epicycle: ", stderr);
    cli_print_text(stderr, epicycle_problem_text(problem));
    fputc('\n', stderr);
}

/* The bytes of the control character at `text`, other than a tab or a line end; or 0. */
static int control_length(const char *text) {
    const unsigned char *c = (const unsigned char *)text;
    if (c[0] == 0xc2 && c[1] >= 0x80 && c[1] < 0xa0) return 2;
    return c[0] == 0x7f || (c[0] < ' ' && !strchr("\t\r\n", c[0]));
}

void cli_print_text(void *file, const char *text) {
    cli_erase_status();
    while (*text) {
        size_t plain = 0;
        while (text[plain] && !control_length(text + plain)) plain++;
        fwrite(text, 1, plain, file);
        text += plain;
        if (!*text) break;
        const int length = control_length(text);
        if (isatty(fileno(file)))
            fputc('?', file);
        else
            fwrite(text, 1, (size_t)length, file);
        text += length;
    }
}

static bool continues_character(char c) { return (c & 0xc0) == 0x80; }

int cli_width(const char *text) {
    int width = 0;
    for (const unsigned char *c = (const unsigned char *)text; *c; c++) {
        const bool east_asian = *c >= 0xe3 && *c <= 0xed; /* U+3000 to U+DFFF */
        width += !continues_character((char)*c) + east_asian;
    }
    return width;
}

void cli_print_padded(FILE *file, const char *text, int width) {
    const int spare = abs(width) - cli_width(text);
    if (width < 0 && spare > 0) fprintf(file, "%*s", spare, "");
    cli_print_text(file, text);
    if (width > 0 && spare > 0) fprintf(file, "%*s", spare, "");
}

const char *cli_brief(epicycle_value value, char text[CLI_BRIEF_SIZE]) {
    if (epicycle_value_kind(value) == EPICYCLE_REAL) {
        snprintf(text, CLI_BRIEF_SIZE, "%.6g", epicycle_value_real(value) + 0.0);
    } else if (epicycle_value_print(value, text, CLI_BRIEF_SIZE) >= CLI_BRIEF_SIZE) {
        char *cut = text + CLI_BRIEF_SIZE - sizeof "...";
        while (cut > text && continues_character(*cut)) cut--;
        memcpy(cut, "...", sizeof "...");
    }
    for (char *c = text; (c = strpbrk(c, "\t\r\n"));) *c = ' ';
    return text;
}

epicycle_status cli_flush(void) {
    /* The reason for an earlier failure is long gone, but a byte more meets it again. */
    if (ferror(stdout)) fputc('\n', stdout);
    const int error = fflush(stdout) ? errno : 0;
    clearerr(stdout);
    if (!error || error == EPIPE) return EPICYCLE_OK;
    return cli_error("cannot write to standard output: %s", strerror(error));
}

bool cli_is_unread(const cli_line *line) {
    const char *path;
    for (int at = 0; (path = cli_next(line, "output", &at));)
        if (strcmp(path, "-") != 0) return false;
    struct pollfd output = {STDOUT_FILENO, POLLOUT};
    return poll(&output, 1, 0) > 0 && output.revents & (POLLERR | POLLHUP);
}

void *cli_need(void *made) {
    if (made) return made;
    cli_error("out of memory");
    exit(EPICYCLE_RUN_FAILED);
}

void *cli_resize(void *block, size_t count, size_t size) {
    return cli_need(realloc(block, count * size + 1));
}

double cli_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}
