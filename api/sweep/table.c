/* The outputs of a sweep, and taking up a table where an earlier sweep left it. */
#include "api/sweep/sweep.h"

#include "kernel/base/whole_file.h"
#include "output/csv.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/file.h>
#include <unistd.h>

static void open_output(epicycle_sweep *s, int index) {
    epi_ctx *cx = &s->cx;
    const char *path = s->outputs.items[index];
    const bool is_page = epi_has_extension(path, ".html"), is_file = !epi_same(path, "-");
    const bool is_table = !is_file || epi_has_extension(path, ".csv");
    if (!is_table && !is_page && !epi_has_extension(path, ".svg"))
        epi_raise(cx, "cannot tell the format of %s; end its name with .csv, .html or .svg", path);
    for (int i = 0; i < s->inputs.count; i++)
        if (epi_is_same_file(path, s->inputs.items[i]))
            epi_raise(cx, "%s holds the cases; write the table to another file", path);
    for (int i = 0; i < index; i++)
        if (epi_same(path, s->outputs.items[i]) || epi_is_same_file(path, s->outputs.items[i]))
            return;
    epi_stream *out = epi_stream_open(cx, path);
    if (is_file && flock(out->descriptor, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        epi_raise(cx, "another sweep is writing %s; wait for it, or name another file", path);
    if (is_table)
        EPI_APPEND(cx, s->tables, out);
    else
        epi_plots_add_output(s, out, is_page);
}

static const char *heading_of(epicycle_sweep *s) {
    epi_ctx *cx = &s->cx;
    epi_stream *out = epi_stream_in_memory(cx);
    for (int i = 0; i < s->design.factors.count; i++) {
        const char *path = s->design.factors.items[i].path;
        const bool is_taken = strstr(" seed status message sweep ", epi_format(cx, " %s ", path));
        epi_csv_text(out, is_taken ? epi_format(cx, "%s (parameter)", path) : path);
        epi_stream_char(out, ',');
    }
    epi_stream_text(out, "seed,status,");
    for (int i = 0; i < s->outcomes.count; i++) {
        const epi_run_outcome *o = &s->outcomes.items[i];
        epi_csv_text(out, epi_format(cx, "%s.%s", o->subject, o->measure));
        epi_stream_char(out, ',');
    }
    epi_stream_text(out, "message,sweep\n");
    return epi_copy_text(cx, out->bytes, out->length);
}

/* Resuming */

typedef struct {
    epicycle_sweep *s;
    const char *path;
    FILE *file;
    epi_stream *line, *expected;
    epi_arena scratch;
} old_table;

static void close_old(void *arg) {
    old_table *old = arg;
    if (old->file) fclose(old->file);
    old->file = NULL;
    epi_arena_free(&old->scratch);
}

/* Reads up to a line end outside of quotes. Returns false if the file ends first. */
static bool read_line(const old_table *old) {
    bool quoted = false, is_whole = false;
    old->line->length = 0;
    for (int c; !is_whole && (c = getc_unlocked(old->file)) != EOF;) {
        epi_stream_char(old->line, (char)c);
        quoted ^= c == '"';
        is_whole = c == '\n' && !quoted;
    }
    if (ferror(old->file)) epi_raise(&old->s->cx, "cannot read %s: %s", old->path, strerror(errno));
    *epi_stream_room(old->line, 1) = '\0';
    return is_whole;
}

_Noreturn static void refuse(const old_table *old, const char *why) {
    epi_raise(&old->s->cx,
              "cannot resume %s, which is left as it is: %s; give the options that it was begun "
              "with, or name another file",
              old->path, why);
}

/* Whether the line agrees, as far as it goes, with the values and the seed of the next row. */
static bool begins_next_row(old_table *old) {
    epicycle_sweep *s = old->s;
    const int64_t row = s->counts[EPICYCLE_SWEEP_DONE];
    if (row == s->design.rows) refuse(old, "it has more rows than this sweep");
    epi_arena *lasting = epi_use_arena(&s->cx, &old->scratch);
    old->expected->length = 0;
    epi_row_begin(old->expected, &s->design, row, epi_row_texts(&s->cx, &s->design, row));
    epi_use_arena(&s->cx, lasting);
    epi_arena_free(&old->scratch);
    const size_t length = strnlen(old->line->bytes, old->expected->length);
    return strncmp(old->line->bytes, old->expected->bytes, length) == 0;
}

/* Returns the length of what is to be kept. A last line that was cut off is not. */
static int64_t take_in(old_table *old, const char *heading) {
    epicycle_sweep *s = old->s;
    const char *ending = epi_format(&s->cx, ",%s\n", s->id);
    const bool has_heading = read_line(old);
    if (strncmp(old->line->bytes, heading, old->line->length) != 0)
        refuse(old, "its columns are those of another sweep");
    int64_t kept = has_heading ? (int64_t)old->line->length : 0;
    for (;;) {
        const bool is_whole = read_line(old);
        const char *line = old->line->bytes;
        const size_t length = old->line->length;
        const int64_t number = s->counts[EPICYCLE_SWEEP_DONE] + 1;
        if (length && !begins_next_row(old))
            refuse(old,
                   epi_format(&s->cx, "row %" PRId64 " has other values or another seed", number));
        if (!is_whole && !strstr(line, ending)) return kept;
        if (length < strlen(ending) || !epi_same(line + length - strlen(ending), ending))
            refuse(old, "it was made from another model, or with other settings");
        if (!is_whole || !epi_estimates_add(s, line))
            refuse(old, epi_format(&s->cx, "row %" PRId64 " has been changed", number));
        kept += (int64_t)length;
        s->counts[EPICYCLE_SWEEP_RESUMED]++;
    }
}

/* Gives the rows that are kept to the other tables. */
static void copy_out(old_table *old, const epi_stream *original) {
    epicycle_sweep *s = old->s;
    rewind(old->file);
    for (int64_t i = 0; i <= s->counts[EPICYCLE_SWEEP_RESUMED] && read_line(old); i++)
        for (int j = 0; j < s->tables.count; j++) {
            if (s->tables.items[j] == original) continue;
            epi_stream_add(s->tables.items[j], old->line->bytes, old->line->length);
            epi_stream_end_record(s->tables.items[j]);
        }
}

static void begin_tables(epicycle_sweep *s, const char *heading) {
    for (int i = 0; i < s->tables.count; i++) {
        epi_stream_begin(s->tables.items[i]);
        epi_stream_text(s->tables.items[i], heading);
    }
}

static void resume(epicycle_sweep *s, const char *heading) {
    epi_ctx *cx = &s->cx;
    epi_stream *table = NULL;
    for (int i = s->tables.count - 1; i >= 0; i--)
        if (!epi_same(s->tables.items[i]->path, "-")) table = s->tables.items[i];
    if (!table || lseek(table->descriptor, 0, SEEK_CUR) < 0)
        epi_raise(cx, "only a table in a file can be resumed; name it with -o FILE.csv");
    old_table *old = EPI_NEW(cx, old_table, 1);
    *old = (old_table){s, table->path, NULL, epi_stream_in_memory(cx), epi_stream_in_memory(cx)};
    epi_defer(cx, close_old, old);
    old->file = fopen(old->path, "rbe");
    if (!old->file) epi_raise(cx, "cannot read %s: %s", old->path, strerror(errno));
    table->written = take_in(old, heading);
    lseek(table->descriptor, table->written, SEEK_SET);
    begin_tables(s, table->written ? "" : heading);
    if (table->written && s->tables.count > 1) copy_out(old, table);
    close_old(old);
}

/* Writing */

void epi_outputs_open(epicycle_sweep *s) {
    epi_estimates_begin(s);
    for (int i = 0; i < s->outputs.count; i++) open_output(s, i);
    if (s->resumes)
        resume(s, heading_of(s));
    else
        begin_tables(s, heading_of(s));
    s->is_open = true;
}

void epi_outputs_add(epicycle_sweep *s, const char *line) {
    for (int i = 0; i < s->tables.count; i++) epi_stream_text(s->tables.items[i], line);
    epi_estimates_add(s, line);
}

void epi_outputs_flush(epicycle_sweep *s) {
    s->is_unread = s->tables.count && !s->plots;
    for (int i = 0; i < s->tables.count; i++) {
        epi_stream_flush(s->tables.items[i]);
        s->is_unread &= s->tables.items[i]->phase == EPI_STREAM_CLOSED;
    }
}

void epi_outputs_close(epicycle_sweep *s) {
    if (!s->is_open) return;
    for (int i = 0; i < s->tables.count; i++) epi_stream_close(s->tables.items[i]);
    if (s->plots) epi_plots_write(s);
}
