/* Sinks that write a file: a line for each string, or a row for each record. */
#include "actors/files/path.h"
#include "kernel/support/actor_parts.h"
#include "kernel/value/decimal.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

enum { INPUT };
enum { FILE_NAME, APPEND, CONFIRM_OVERWRITE, END_OF_LINE, ALWAYS_FLUSH, SEPARATOR };

/* The cache is the open file. */
typedef struct {
    epi_value name;  /* of the file being written */
    epi_value first; /* the record that gave the header */
    int64_t written; /* bytes */
} output;

static const epi_param_def params[] = {
    [FILE_NAME] = {"fileName", "System.out", "string", EPI_STRING_MODE},
    [APPEND] = {"append", "false", "boolean"},
    [CONFIRM_OVERWRITE] = {"confirmOverwrite", "true", "boolean"},
    [END_OF_LINE] = {"endOfLineCharacter", NULL, "string"},
    [ALWAYS_FLUSH] = {"alwaysFlush", "false", "boolean"},
    [SEPARATOR] = {"separator", "comma", "string", EPI_STRING_MODE},
};

static _Noreturn void cannot_write(epi_actor *a, const output *o, const char *why) {
    epi_raise_at(a->cx, EPI_FAULT_USAGE, a->site, "cannot write %s: %s", epi_chars(a->cx, o->name),
                 why);
}

/* The size of a regular file, or -1 for a device or a pipe. */
static int64_t file_size(FILE *file) {
    struct stat status;
    return fstat(fileno(file), &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : -1;
}

/* A clone or a restored run finds the file begun, and goes on from where its state says. */
static void open_file(epi_actor *a, output *o, const char *path) {
    const bool appends = epi_param_bool(a, APPEND), confined = !a->run->settings.write_anywhere;
    const int flags = O_WRONLY | O_CREAT | O_CLOEXEC | (confined ? O_NOFOLLOW : 0) |
                      (appends      ? O_APPEND
                       : o->written ? 0
                                    : O_TRUNC);
    const int descriptor = open(confined ? epi_confined_path(a->cx, path) : path, flags, 0666);
    if (descriptor < 0)
        cannot_write(a, o,
                     errno == ELOOP ? "it is a symbolic link that leads nowhere" : strerror(errno));
    FILE *file = a->cache = fdopen(descriptor, "w");
    if (!file) {
        close(descriptor);
        cannot_write(a, o, "out of memory");
    }
    if (appends || file_size(file) < 0) return;
    if (file_size(file) < o->written)
        cannot_write(a, o, "it has become shorter since the run was saved");
    if (fseeko(file, o->written, SEEK_SET) != 0) cannot_write(a, o, strerror(errno));
}

static void flush(epi_actor *a, void *state) {
    if (a->cache && fflush(a->cache) != 0) cannot_write(a, state, strerror(errno));
}

static void release(void *file) { fclose(file); }

/* Whatever another continuation of the same saved run wrote further on is cut off. */
static void close_file(epi_actor *a, void *state) {
    const output *o = state;
    FILE *file = a->cache;
    if (!file) return;
    flush(a, state);
    if (!epi_param_bool(a, APPEND) && file_size(file) > o->written &&
        ftruncate(fileno(file), o->written) != 0)
        cannot_write(a, o, strerror(errno));
    a->cache = NULL;
    if (fclose(file) != 0) cannot_write(a, o, strerror(errno));
}

/* Has the file that is named now open, unless it is standard output. */
static void follow_name(epi_actor *a, output *o) {
    const epi_value name = epi_param_value(a, FILE_NAME);
    if (!epi_identical(name, o->name)) {
        close_file(a, o);
        *o = (output){.name = name};
    }
    const char *path =
        a->cache ? NULL : epi_file_path(a->cx, a->run->model, epi_chars(a->cx, name));
    if (path) open_file(a, o, path);
}

static void write_line(epi_actor *a, output *o, const char *text) {
    const char *end = epi_is_present(a->params[END_OF_LINE]) ? epi_param_chars(a, END_OF_LINE) : "";
    const char *line = epi_format(a->cx, "%s%s", text, *end ? end : "\n");
    const epi_observer *observer = &a->run->observer;
    if (!a->cache && observer->print) observer->print(observer->user, line);
    if (a->cache && fputs(line, a->cache) == EOF) cannot_write(a, o, strerror(errno));
    o->written += (int64_t)strlen(line);
    if (epi_param_bool(a, ALWAYS_FLUSH)) flush(a, o);
}

static void write_each(epi_actor *a, output *o, void (*write)(epi_actor *, output *, epi_value)) {
    for (int i = 0; i < epi_width(a, INPUT); i++) {
        if (!epi_is_present(epi_in_at(a, INPUT, i))) continue;
        follow_name(a, o);
        write(a, o, epi_in_at(a, INPUT, i));
    }
}

#define WRITER                                                                                     \
    .state = EPI_SHAPE(output, 2, 0), .finish = close_file, .flush = flush, .release = release,    \
    .lower = epi_lower_reactive

/* LineWriter */

static void write_string(epi_actor *a, output *o, epi_value v) {
    write_line(a, o, epi_chars(a->cx, v));
}
static void commit_lines(epi_actor *a, void *state) { write_each(a, state, write_string); }

static const epi_port_def line_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI, "string"},
    {"fileName", EPI_IN | EPI_PARAMETER},
};

const epi_class epi_line_writer_class = {
    .name = "ptolemy.actor.lib.io.LineWriter",
    .doc = "Writes each string as a line of a file. It never asks before overwriting.",
    EPI_PORTS(line_ports),
    .params = params,
    .param_count = SEPARATOR,
    WRITER,
    .commit = commit_lines,
};

/* CSVWriter */

static void add_cell(epi_text *row, const char *text, const char *separator, bool always_quoted) {
    const bool quoted = always_quoted || strpbrk(text, separator) || strpbrk(text, "\"\r\n");
    if (quoted) epi_text_add(row, "\"", 1);
    for (const char *p = text; *p; p++)
        epi_text_add(row, *p == '"' ? "\"\"" : p, *p == '"' ? 2 : 1);
    if (quoted) epi_text_add(row, "\"", 1);
}

/* Numbers are written so that they read back exactly, here and in other programs. */
static const char *cell_text(epi_ctx *cx, epi_value v) {
    if (v.kind == EPI_NIL) return "";
    if (v.kind == EPI_STRING) return epi_chars(cx, v);
    if (v.kind >= EPI_BYTE && v.kind <= EPI_LONG)
        return epi_format(cx, "%lld", (long long)v.integer);
    if (v.kind != EPI_FLOAT && v.kind != EPI_DOUBLE && v.kind != EPI_SMOOTH)
        return epi_print(cx, v);
    char digits[EPI_DOUBLE_TEXT];
    return epi_copy_text(cx, digits, epi_double_full(epi_real(cx, v), digits));
}

/* The header if `record` is absent. */
static void write_row(epi_actor *a, output *o, epi_value record) {
    const char *separator = epi_separators(epi_param_chars(a, SEPARATOR));
    const int count = epi_length(a->cx, o->first);
    epi_text row = {.cx = a->cx};
    if (!separator) separator = ",";
    for (int i = 0; i < count; i++) {
        const char *label = epi_record_label(o->first, i);
        if (i) epi_text_add(&row, separator, strlen(separator));
        if (!epi_is_present(record)) {
            add_cell(&row, label, separator, false);
            continue;
        }
        const epi_value v = epi_record_get(a->cx, record, label);
        if (!epi_is_present(v) || epi_length(a->cx, record) != count)
            epi_fail(
                a, "the record %s does not have the fields of the first, %s, which gave the header",
                epi_print(a->cx, record), epi_print(a->cx, o->first));
        /* A row of one empty cell must not look blank. */
        add_cell(&row, cell_text(a->cx, v), separator,
                 v.kind == EPI_STRING || (v.kind == EPI_NIL && count == 1));
    }
    write_line(a, o, epi_text_chars(&row));
}

static void write_record(epi_actor *a, output *o, epi_value record) {
    if (record.kind != EPI_RECORD)
        epi_fail(a, "the input must be a record, but is %s; make one with a RecordAssembler",
                 epi_print(a->cx, record));
    if (!epi_is_present(o->first)) {
        o->first = record;
        if (!a->cache || file_size(a->cache) <= 0) write_row(a, o, epi_absent());
    }
    write_row(a, o, record);
}

static void commit_records(epi_actor *a, void *state) { write_each(a, state, write_record); }

static const epi_port_def csv_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI},
    {"fileName", EPI_IN | EPI_PARAMETER},
};

const epi_class epi_csv_writer_class = {
    .name = "ptolemy.actor.lib.io.CSVWriter",
    .doc = "Writes each record as a row of a table, below a header of the labels. It never asks "
           "before overwriting.",
    EPI_PORTS(csv_ports),
    EPI_PARAMS(params),
    WRITER,
    .commit = commit_records,
};
