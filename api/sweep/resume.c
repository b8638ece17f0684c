/* Taking up a table where an earlier sweep left it. */
#include "api/sweep/sweep.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <sys/stat.h>

typedef struct {
    epicycle_sweep *s;
    const char *path;
    FILE *file;
    epi_stream *line, *expected;
    epi_arena scratch;
    int64_t rows;
    bool counts; /* its rows are taken in, and not only checked */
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
    const int64_t row = old->rows;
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
static int64_t take_in(old_table *old) {
    epicycle_sweep *s = old->s;
    const char *ending = epi_format(&s->cx, ",%s\n", s->id);
    rewind(old->file);
    old->rows = 0;
    const bool has_heading = read_line(old);
    if (strncmp(old->line->bytes, s->heading, old->line->length) != 0)
        refuse(old, "its columns are those of another sweep");
    int64_t kept = has_heading ? (int64_t)old->line->length : 0;
    for (;;) {
        const bool is_whole = read_line(old);
        const char *line = old->line->bytes;
        const size_t length = old->line->length;
        const int64_t number = old->rows + 1;
        if (length && !begins_next_row(old))
            refuse(old,
                   epi_format(&s->cx, "row %" PRId64 " has other values or another seed", number));
        if (!is_whole && !strstr(line, ending)) return kept;
        if (length < strlen(ending) || !epi_same(line + length - strlen(ending), ending))
            refuse(old, "it was made from another model, or with other settings or data files");
        if (!is_whole || (old->counts && !epi_estimates_add(s, line)))
            refuse(old, epi_format(&s->cx, "row %" PRId64 " has been changed", number));
        kept += (int64_t)length;
        old->rows++;
        s->counts[EPICYCLE_SWEEP_RESUMED] += old->counts;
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

static old_table *open_old(epicycle_sweep *s, const char *name, const char *path) {
    epi_ctx *cx = &s->cx;
    struct stat entry;
    if (stat(path, &entry) != 0 || !S_ISREG(entry.st_mode) || !entry.st_size) return NULL;
    old_table *old = EPI_NEW(cx, old_table, 1);
    *old = (old_table){s, name, NULL, epi_stream_in_memory(cx), epi_stream_in_memory(cx)};
    epi_defer(cx, close_old, old);
    old->file = fopen(path, "rbe");
    if (!old->file) epi_raise(cx, "cannot read %s: %s", path, strerror(errno));
    return old;
}

/* 0 if it has no whole row that tells. */
static int format_in(old_table *old) {
    if (!old) return 0;
    const bool has_heading = read_line(old);
    const char *comma = has_heading && read_line(old) ? strrchr(old->line->bytes, ',') : NULL;
    const int format = comma ? comma[1] - EPI_FIRST_TABLE_LETTER + 1 : 0;
    close_old(old);
    return format >= 1 && format <= EPI_TABLE_FORMAT ? format : 0;
}

int epi_table_format(epicycle_sweep *s) {
    for (int i = 0; s->resumes && i < s->outputs.count; i++) {
        const char *path = s->outputs.items[i];
        if (!epi_has_extension(path, ".csv")) continue;
        int format = format_in(open_old(s, path, epi_output_draft(&s->cx, path)));
        if (!format) format = format_in(open_old(s, path, path));
        return format ? format : EPI_TABLE_FORMAT;
    }
    return EPI_TABLE_FORMAT;
}

static void look_through(void *old) { take_in(old); }

bool epi_table_resume(epicycle_sweep *s) {
    epi_stream *table = NULL;
    for (int i = s->tables.count - 1; i >= 0; i--)
        if (s->tables.items[i]->file->target) table = s->tables.items[i];
    if (!table)
        epi_raise(&s->cx, "only a table in a file can be resumed; name it with -o FILE.csv");
    epi_output_file *file = table->file;
    old_table *old = open_old(s, file->path, file->draft);
    const bool is_draft = old && epi_try(&s->cx, look_through, old) && old->rows;
    if (!is_draft) old = open_old(s, file->path, file->target);
    if (!old) return false;
    old->counts = true;
    const int64_t kept = take_in(old);
    (is_draft ? epi_output_continue_draft : epi_output_continue)(file, kept);
    if (kept && s->tables.count > 1) copy_out(old, table);
    close_old(old);
    return kept > 0;
}
