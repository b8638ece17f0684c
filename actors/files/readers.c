/* Sources that send a file: line by line, or row by row as records. */
#include "actors/files/path.h"
#include "actors/files/rows.h"
#include "kernel/elaborate/elaborate.h"
#include "kernel/support/actor_parts.h"

#include <stdlib.h>

enum { OUTPUT, TRIGGER, END_OF_FILE, FILE_PORT };
enum { FILE_NAME, SKIPPED, SEPARATOR, TRIM_SPACES, DECIMAL_MARK, CSV_PARAM_COUNT };

typedef struct {
    epi_value name; /* of the file being read */
    int64_t sent;
} place;

/* The cache: the whole file, taken apart. */
typedef struct {
    epi_arena arena;
    int count; /* of lines or rows; 0 until it has been read */
    EPI_VECTOR(const char *) lines;
    epi_row_reader rows;
} contents;

static const epi_param_def params[] = {
    [FILE_NAME] = {"fileOrURL", "", "string", EPI_STRING_MODE | EPI_READS_FILE},
    [SKIPPED] = {"numberOfLinesToSkip", "0", "int", EPI_NON_NEGATIVE},
    [SEPARATOR] = {"separator", "auto", "string", EPI_STRING_MODE},
    [TRIM_SPACES] = {"trimSpaces", "true", "boolean"},
    [DECIMAL_MARK] = {"decimalMark", "auto", NULL, EPI_STRING_MODE, "auto|point|comma"},
};

static void release(void *cache) {
    epi_arena_free(&((contents *)cache)->arena);
    free(cache);
}

/* The contents of the file that is named now. Another name means another file, from its top. */
static const contents *open_file(epi_actor *a, place *p,
                                 void (*read)(epi_actor *, contents *, const char *path)) {
    const epi_value name = epi_param_value(a, FILE_NAME);
    contents *c = a->cache;
    if (!c && !(c = a->cache = calloc(1, sizeof *c))) epi_fail(a, "out of memory");
    if (!epi_identical(name, p->name)) {
        *p = (place){name, 0};
        c->count = 0;
    }
    if (!c->count) {
        epi_arena_free(&c->arena);
        *c = (contents){0};
        epi_arena *heap = epi_use_arena(a->cx, &c->arena);
        read(a, c, epi_file_path(a->cx, a->run->model, epi_chars(a->cx, name)));
        epi_use_arena(a->cx, heap);
    }
    if (p->sent >= c->count)
        epi_raise_at(a->cx, EPI_FAULT_USAGE, a->site, "%s has %s", epi_chars(a->cx, name),
                     p->sent ? "become shorter since the run was saved" : "no data to send");
    epi_send(a, END_OF_FILE, epi_bool(p->sent + 1 == c->count));
    return c;
}

static void start(epi_actor *a, void *state) { ((place *)state)->sent = 0; }

static void commit(epi_actor *a, void *state) {
    if (++((place *)state)->sent == ((const contents *)a->cache)->count) epi_end(a);
}

#define READER_PORTS(type)                                                                         \
    {                                                                                              \
        [OUTPUT] = {"output", EPI_OUT, type}, [TRIGGER] = EPI_TRIGGER_PORT,                        \
        [END_OF_FILE] = {"endOfFile", EPI_OUT, "boolean"}, [FILE_PORT] = {                         \
            "fileOrURL",                                                                           \
            EPI_IN | EPI_PARAMETER                                                                 \
        }                                                                                          \
    }

/* LineReader */

static void read_lines(epi_actor *a, contents *c, const char *path) {
    int skipped = epi_param_int(a, SKIPPED);
    for (char *line = epi_read_text(a->cx, path), *end; *line; line = end) {
        end = line + strcspn(line, "\n");
        if (*end) *end++ = '\0';
        if (skipped-- <= 0) EPI_APPEND(a->cx, c->lines, line);
    }
    c->count = c->lines.count;
}

static void fire_line(epi_actor *a, void *state) {
    place *p = state;
    const contents *c = open_file(a, p, read_lines);
    epi_send(a, OUTPUT, epi_string(a->cx, c->lines.items[p->sent]));
}

static const epi_port_def line_ports[] = READER_PORTS("string");

const epi_class epi_line_reader_class = {
    .name = "ptolemy.actor.lib.io.LineReader",
    .doc = "Sends the next line of a text file at each firing, and finishes after the last.",
    .traits = EPI_EAGER | EPI_SEQUENCE,
    EPI_PORTS(line_ports),
    .params = params,
    .param_count = SEPARATOR,
    .state = EPI_SHAPE(place, 1, 0),
    .start = start,
    .fire = fire_line,
    .commit = commit,
    .release = release,
};

/* CSVReader */

static epi_csv read_table(epi_ctx *cx, const char *path, const epi_value *values) {
    const epi_csv_options options = {
        .separators = epi_separators(epi_chars(cx, values[SEPARATOR])),
        .decimal_mark = "\0.,"[values[DECIMAL_MARK].detail],
        .skipped_lines = epi_integer(cx, values[SKIPPED]),
        .keep_spaces = !epi_truth(cx, values[TRIM_SPACES]),
    };
    return epi_csv_parse(cx, path ? path : "standard input", epi_read_text(cx, path), &options);
}

static void free_arena(void *arena) { epi_arena_free(arena); }

/* The table is read into an arena of its own, so that the model keeps only its type. */
static const epi_type *type_in_file(epi_elab *e, const epi_unit *unit) {
    epi_ctx *cx = epi_elab_ctx(e);
    epi_value values[CSV_PARAM_COUNT];
    for (int i = 0; i < CSV_PARAM_COUNT; i++) values[i] = epi_elab_param(e, unit, i);
    const char *name = epi_chars(cx, values[FILE_NAME]);
    const char *path = *name ? epi_file_path(cx, epi_elab_model(e), name) : NULL;
    if (!path)
        epi_raise(cx, "set fileOrURL to a file, or else give the output a type such as {time = "
                      "double, x = double}");
    epi_arena *scratch = EPI_NEW(cx, epi_arena, 1);
    epi_defer(cx, free_arena, scratch);
    epi_arena *model = epi_use_arena(cx, scratch);
    const epi_csv table = read_table(cx, path, values);
    epi_use_arena(cx, model);
    const epi_type *type = epi_rows_type(cx, epi_rows_of(cx, &table, NULL));
    epi_arena_free(scratch);
    return type;
}

static void declare(epi_elab *e, epi_unit *unit) {
    epi_typevar *output = &unit->ports[OUTPUT].type;
    if (!output->declared && !epi_elab_backward(e, unit))
        epi_type_declare(e, output, type_in_file(e, unit));
}

static void read_rows(epi_actor *a, contents *c, const char *path) {
    epi_csv *table = EPI_NEW(a->cx, epi_csv, 1);
    *table = read_table(a->cx, path, a->params);
    c->rows = epi_rows_of(a->cx, table, epi_port_type(a, OUTPUT));
    c->count = table->rows;
}

static void fire_row(epi_actor *a, void *state) {
    place *p = state;
    const contents *c = open_file(a, p, read_rows);
    epi_send(a, OUTPUT, epi_row_record(a->cx, &c->rows, (int)p->sent));
}

static const epi_port_def csv_ports[] = READER_PORTS(NULL);

const epi_class epi_csv_reader_class = {
    .name = "ptolemy.actor.lib.io.CSVReader",
    .doc =
        "Sends the next row of a table at each firing, as a record labelled by the header, and "
        "finishes after the last. Unless the output has a declared type, numbers are doubles, and "
        "an empty cell among them is nil.",
    .traits = EPI_EAGER | EPI_SEQUENCE,
    EPI_PORTS(csv_ports),
    EPI_PARAMS(params),
    .state = EPI_SHAPE(place, 1, 0),
    .declare = declare,
    .start = start,
    .fire = fire_row,
    .commit = commit,
    .release = release,
};
