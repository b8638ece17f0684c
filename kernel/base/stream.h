/* Text on its way to a file, or gathered in memory. Failures unwind. */
#ifndef EPI_KERNEL_STREAM_H
#define EPI_KERNEL_STREAM_H

#include "kernel/base/output_file.h"

typedef struct {
    epi_ctx *cx;
    epi_output_file *file; /* NULL for a stream that only gathers text in memory */
    char *bytes;
    size_t length, capacity;
} epi_stream;

/* A stream lasts as long as cx->arena. To write a result, open it, add to it and close it. */
epi_stream *epi_stream_in_memory(epi_ctx *cx);
epi_stream *epi_stream_open(epi_ctx *cx, const char *path);
/* For a table, of which every whole row is of use: it grows in sight, unless that costs a result.
 */
void epi_stream_show(epi_stream *stream);
/* Writes what has been added, which must end with a whole record. A closed file drops it. */
void epi_stream_flush(epi_stream *stream);
void epi_stream_close(epi_stream *stream, epi_ending ending);
static inline bool epi_stream_is_closed(const epi_stream *stream) {
    return stream->file->descriptor < 0;
}

void epi_stream_grow(epi_stream *stream, size_t more);
/* Room for `size` bytes; the caller adds to stream->length what it uses. */
static inline char *epi_stream_room(epi_stream *stream, size_t size) {
    if (stream->length + size >= stream->capacity) epi_stream_grow(stream, size);
    return stream->bytes + stream->length;
}
static inline void epi_stream_add(epi_stream *stream, const char *bytes, size_t size) {
    memcpy(epi_stream_room(stream, size), bytes, size);
    stream->length += size;
}
static inline void epi_stream_text(epi_stream *stream, const char *text) {
    epi_stream_add(stream, text, strlen(text));
}
static inline void epi_stream_char(epi_stream *stream, char c) { epi_stream_add(stream, &c, 1); }
void epi_stream_integer(epi_stream *stream, int64_t number);
/* The fewest digits that read back as `number`; or NaN, Infinity or -Infinity. */
void epi_stream_real(epi_stream *stream, double number);

/* A cell of a table, quoted if it holds one of the `separators` or if that is "". Text that a
 * spreadsheet would take for a formula gets a leading '. */
void epi_stream_cell(epi_stream *stream, const char *text, const char *separators);

/* Marks a place at which the file may end. */
static inline void epi_stream_end_record(epi_stream *stream) {
    if (stream->length >= (size_t)64 << 10) epi_stream_flush(stream);
}

#endif
