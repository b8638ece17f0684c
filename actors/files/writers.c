/* Sinks that write a file: a line for each string, or a row for each record. */
#include "actors/files/path.h"
#include "kernel/base/stream.h"
#include "kernel/support/actor_parts.h"

#include <stdlib.h>

enum { INPUT };
enum { FILE_NAME, APPEND, CONFIRM_OVERWRITE, END_OF_LINE, ALWAYS_FLUSH, SEPARATOR };

typedef struct {
    epi_value name;  /* of the file being written */
    epi_value first; /* the record that gave the header */
    int64_t written; /* bytes */
} output;

/* The cache. */
typedef struct {
    epi_arena arena;
    epi_stream *stream; /* in memory, if the text goes to the observer or nowhere */
    bool prints;
} destination;

static const epi_param_def params[] = {
    [FILE_NAME] = {"fileName", "System.out", "string", EPI_STRING_MODE | EPI_WRITES_FILE},
    [APPEND] = {"append", "false", "boolean"},
    [CONFIRM_OVERWRITE] = {"confirmOverwrite", "true", "boolean"},
    [END_OF_LINE] = {"endOfLineCharacter", NULL, "string"},
    [ALWAYS_FLUSH] = {"alwaysFlush", "false", "boolean"},
    [SEPARATOR] = {"separator", "comma", "string", EPI_STRING_MODE},
};

static epi_stream *stream_of(const epi_actor *a) {
    return a->cache ? ((const destination *)a->cache)->stream : NULL;
}

/* "log.csv" becomes "log-7.csv". */
static const char *numbered(epi_ctx *cx, const char *path, int64_t number) {
    const char *dot = strrchr(path, '.');
    if (!dot || strchr(dot, '/') || dot == path || dot[-1] == '/') dot = path + strlen(path);
    return epi_format(cx, "%.*s-%lld%s", (int)(dot - path), path, (long long)number, dot);
}

/* A clone or a restored run finds the file begun, and goes on from where its state says. */
static void claim_file(epi_actor *a, const output *o, epi_stream *stream, const char *path) {
    const epi_settings *settings = &a->run->settings;
    if (epi_same(path, "-")) path = "./-";
    if (settings->file_number && strncmp(path, "/dev/", strlen("/dev/")) != 0)
        path = numbered(a->cx, path, settings->file_number);
    if (!settings->write_anywhere) epi_confine(a->cx, path);
    stream->file = epi_param_bool(a, APPEND) ? epi_output_append(a->cx, path)
                                             : epi_output_claim(a->cx, path, EPI_FILE_LOG);
    if (o->written) epi_output_continue(stream->file, o->written);
    epi_stream_show(stream);
}

static void open_file(epi_actor *a, const output *o) {
    destination *d = a->cache = calloc(1, sizeof *d);
    if (!d) epi_fail(a, "out of memory");
    epi_arena *heap = epi_use_arena(a->cx, &d->arena);
    const char *path = epi_file_path(a->cx, a->run->model, epi_chars(a->cx, o->name));
    d->stream = epi_stream_in_memory(a->cx);
    d->prints = !path;
    if (path && !a->run->settings.no_files) claim_file(a, o, d->stream, path);
    epi_use_arena(a->cx, heap);
}

/* Whoever is to go on with the file, or to watch it, must find it under its name. */
static void flush(epi_actor *a, void *state) {
    epi_stream *stream = stream_of(a);
    if (!stream || !stream->file) return;
    epi_stream_flush(stream);
    epi_output_publish(stream->file);
}

static void release(void *cache) {
    epi_arena_free(&((destination *)cache)->arena);
    free(cache);
}

static void close_file(epi_actor *a, void *state) {
    epi_stream *stream = stream_of(a);
    if (stream && stream->file)
        epi_stream_close(stream, a->run->failed_at_start ? EPI_WORTHLESS : EPI_WHOLE);
    if (a->cache) release(a->cache);
    a->cache = NULL;
}

/* Has the file that is named now open. */
static void follow_name(epi_actor *a, output *o) {
    const epi_value name = epi_param_value(a, FILE_NAME);
    if (!epi_identical(name, o->name)) {
        close_file(a, o);
        *o = (output){.name = name};
    }
    if (!a->cache) open_file(a, o);
}

/* The line is what the stream has gained since it had the length `start`. */
static void end_line(epi_actor *a, output *o, size_t start) {
    const destination *d = a->cache;
    const char *end = epi_is_present(a->params[END_OF_LINE]) ? epi_param_chars(a, END_OF_LINE) : "";
    const epi_observer *observer = &a->run->observer;
    epi_stream_text(d->stream, *end ? end : "\n");
    o->written += (int64_t)(d->stream->length - start);
    if (d->prints && observer->print)
        observer->print(observer->user, epi_copy_text(a->cx, d->stream->bytes, d->stream->length));
    if (!d->stream->file) d->stream->length = 0;
    epi_stream_end_record(d->stream);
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
    const size_t start = stream_of(a)->length;
    epi_stream_text(stream_of(a), epi_chars(a->cx, v));
    end_line(a, o, start);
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

/* Numbers are written so that they read back exactly, here and in other programs. */
static void add_cell(epi_stream *out, epi_value v, const char *separator) {
    if (v.kind == EPI_STRING)
        epi_stream_cell(out, epi_chars(out->cx, v), "");
    else if (v.kind >= EPI_BYTE && v.kind <= EPI_LONG)
        epi_stream_integer(out, v.integer);
    else if (v.kind == EPI_FLOAT || v.kind == EPI_DOUBLE || v.kind == EPI_SMOOTH)
        epi_stream_real(out, epi_real(out->cx, v));
    else if (v.kind != EPI_NIL)
        epi_stream_cell(out, epi_print(out->cx, v), separator);
}

/* The header if there are no `fields`. */
static void write_row(epi_actor *a, output *o, const epi_value *fields) {
    const char *separator = epi_separators(epi_param_chars(a, SEPARATOR));
    epi_stream *out = stream_of(a);
    const size_t start = out->length;
    if (!separator) separator = ",";
    for (int i = 0; i < epi_length(a->cx, o->first); i++) {
        if (i) epi_stream_text(out, separator);
        if (fields)
            add_cell(out, fields[i], separator);
        else
            epi_stream_cell(out, epi_record_label(o->first, i), separator);
    }
    /* A row of one empty cell must not look blank. */
    if (out->length == start) epi_stream_cell(out, "", "");
    end_line(a, o, start);
}

static const epi_value *fields_of(epi_actor *a, epi_value first, epi_value record) {
    const int count = epi_length(a->cx, first);
    const bool fits = epi_length(a->cx, record) == count;
    epi_value *fields = EPI_NEW(a->cx, epi_value, count);
    for (int i = 0; i < count; i++) {
        const char *label = epi_record_label(first, i);
        fields[i] = fits && epi_same(label, epi_record_label(record, i))
                        ? record.box->items[i]
                        : epi_record_get(a->cx, record, label);
        if (!fits || !epi_is_present(fields[i]))
            epi_fail(
                a, "the record %s does not have the fields of the first, %s, which gave the header",
                epi_print(a->cx, record), epi_print(a->cx, first));
    }
    return fields;
}

static void write_record(epi_actor *a, output *o, epi_value record) {
    if (record.kind != EPI_RECORD)
        epi_fail(a, "the input must be a record, but is %s; make one with a RecordAssembler",
                 epi_print(a->cx, record));
    if (!epi_is_present(o->first)) {
        const epi_output_file *file = stream_of(a)->file;
        o->first = record;
        if (!file || !file->length) write_row(a, o, NULL);
    }
    write_row(a, o, fields_of(a, o->first, record));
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
