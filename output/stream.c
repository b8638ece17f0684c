/* Buffered output that survives a full disk or a closed pipe. */
#include "output/stream.h"

#include "kernel/value/decimal.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static bool is_standard(const epi_stream *stream) { return epi_same(stream->path, "-"); }

static bool shut(epi_stream *stream) {
    const bool was_open = stream->path && stream->phase != EPI_STREAM_CLOSED;
    stream->phase = EPI_STREAM_CLOSED;
    return !was_open || close(stream->descriptor) == 0;
}

static void release(void *resource) {
    epi_stream *stream = resource;
    if (stream->phase == EPI_STREAM_CREATED) unlink(stream->path);
    shut(stream);
    free(stream->bytes);
}

_Noreturn static void fail(epi_stream *stream, int error) {
    static const epi_site nowhere = {.name = ""};
    shut(stream);
    epi_raise_at(stream->cx, EPI_FAULT_USAGE, &nowhere, "cannot write %s: %s",
                 is_standard(stream) ? "to standard output" : stream->path, strerror(error));
}

epi_stream *epi_stream_in_memory(epi_ctx *cx) {
    epi_stream *stream = EPI_NEW(cx, epi_stream, 1);
    *stream = (epi_stream){cx, .phase = EPI_STREAM_CLOSED};
    epi_defer(cx, release, stream);
    return stream;
}

epi_stream *epi_stream_open(epi_ctx *cx, const char *path) {
    epi_stream *stream = epi_stream_in_memory(cx);
    stream->path = epi_copy_text(cx, path, strlen(path));
    struct stat entry;
    const bool existed = is_standard(stream) || lstat(path, &entry) == 0;
    stream->descriptor = is_standard(stream) ? fcntl(STDOUT_FILENO, F_DUPFD_CLOEXEC, 0)
                                             : open(path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666);
    if (stream->descriptor < 0) fail(stream, errno);
    stream->phase = existed ? EPI_STREAM_FOUND : EPI_STREAM_CREATED;
    return stream;
}

/* Drops whatever follows the records that were written whole. Pipes and devices have no length. */
static bool cut(const epi_stream *stream) {
    struct stat file;
    if (is_standard(stream) || fstat(stream->descriptor, &file) || !S_ISREG(file.st_mode))
        return true;
    return file.st_size == stream->written || ftruncate(stream->descriptor, stream->written) == 0;
}

void epi_stream_begin(epi_stream *stream) {
    stream->phase = EPI_STREAM_BEGUN;
    if (!cut(stream)) fail(stream, errno);
}

void epi_stream_flush(epi_stream *stream) {
    const size_t length = stream->length;
    stream->length = 0;
    for (size_t done = 0; done < length && stream->phase == EPI_STREAM_BEGUN;) {
        const ssize_t count = write(stream->descriptor, stream->bytes + done, length - done);
        const int error = errno;
        if (count >= 0) {
            done += (size_t)count;
        } else if (error == EPIPE) {
            shut(stream);
        } else if (error == EAGAIN) {
            poll(&(struct pollfd){.fd = stream->descriptor, .events = POLLOUT}, 1, -1);
        } else if (error != EINTR) {
            cut(stream);
            fail(stream, error);
        }
    }
    stream->written += (int64_t)length;
}

void epi_stream_close(epi_stream *stream) {
    epi_stream_flush(stream);
    if (!shut(stream)) fail(stream, errno);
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
