/* Buffered output. */
#include "kernel/base/stream.h"

#include "kernel/value/decimal.h"

#include <stdlib.h>

static void release(void *stream) { free(((epi_stream *)stream)->bytes); }

epi_stream *epi_stream_in_memory(epi_ctx *cx) {
    epi_stream *stream = EPI_NEW(cx, epi_stream, 1);
    stream->cx = cx;
    epi_defer(cx, release, stream);
    return stream;
}

epi_stream *epi_stream_open(epi_ctx *cx, const char *path) {
    epi_stream *stream = epi_stream_in_memory(cx);
    stream->file = epi_output_claim(cx, path, EPI_FILE_RESULT);
    return stream;
}

void epi_stream_show(epi_stream *stream) {
    if (!stream->file->earlier_size) epi_output_publish(stream->file);
}

void epi_stream_flush(epi_stream *stream) {
    const size_t length = stream->length;
    stream->length = 0;
    if (stream->file) epi_output_write(stream->file, stream->bytes, length);
}

void epi_stream_close(epi_stream *stream, epi_ending ending) {
    epi_stream_flush(stream);
    epi_output_close(stream->file, ending);
}

void epi_stream_grow(epi_stream *stream, size_t more) {
    const size_t capacity = 2 * stream->length + more + 256;
    char *bytes = realloc(stream->bytes, capacity);
    if (!bytes) epi_raise(stream->cx, "out of memory");
    stream->bytes = bytes;
    stream->capacity = capacity;
}

void epi_stream_integer(epi_stream *stream, int64_t number) {
    char digits[sizeof "-9223372036854775808"], *const end = digits + sizeof digits, *first = end;
    uint64_t rest = number < 0 ? -(uint64_t)number : (uint64_t)number;
    for (; rest || first == end; rest /= 10) *--first = (char)('0' + rest % 10);
    if (number < 0) *--first = '-';
    epi_stream_add(stream, first, (size_t)(end - first));
}

void epi_stream_real(epi_stream *stream, double number) {
    stream->length += epi_double_full(number, epi_stream_room(stream, EPI_DOUBLE_TEXT));
}

void epi_stream_cell(epi_stream *stream, const char *text, const char *separators) {
    const char first = text[strspn(text, " \n")];
    const bool is_formula = first && strchr("=+-@\t\r", first);
    const bool quoted =
        !*text || !*separators || strpbrk(text, separators) || strpbrk(text, "\"\r\n");
    if (quoted) epi_stream_char(stream, '"');
    if (is_formula) epi_stream_char(stream, '\'');
    for (; *text; text++) {
        if (*text == '"') epi_stream_char(stream, '"');
        epi_stream_char(stream, *text);
    }
    if (quoted) epi_stream_char(stream, '"');
}
