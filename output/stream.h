/* A buffered output file that only ever holds whole records. Failures unwind. */
#ifndef EPI_OUTPUT_STREAM_H
#define EPI_OUTPUT_STREAM_H

#include "kernel/base/text.h"

typedef struct {
    epi_ctx *cx;
    const char *path; /* NULL for a stream that only gathers text in memory */
    int descriptor;
    enum { EPI_STREAM_FOUND, EPI_STREAM_CREATED, EPI_STREAM_BEGUN, EPI_STREAM_CLOSED } phase;
    char *bytes;
    size_t length, capacity;
    int64_t written;

} epi_stream;

/* Opens `path`, or standard output for "-", and leaves its contents until epi_stream_begin. The
 * stream lasts as long as cx->arena; a file that it created and never began is then removed. */
epi_stream *epi_stream_open(epi_ctx *cx, const char *path);
epi_stream *epi_stream_in_memory(epi_ctx *cx);
/* Empties the file. */
void epi_stream_begin(epi_stream *stream);
/* Writes what has been added, which must end with a whole record. A pipe that has lost its reader
 * closes the stream quietly; a closed stream drops what it is given. */
void epi_stream_flush(epi_stream *stream);
void epi_stream_close(epi_stream *stream);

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

/* Marks a place at which the file may end. */
static inline void epi_stream_end_record(epi_stream *stream) {
    if (stream->length >= (size_t)64 << 10) epi_stream_flush(stream);
}

#endif
