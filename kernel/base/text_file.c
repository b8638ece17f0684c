/* Reading a file whole, and finding out its encoding. */
#include "kernel/base/text_file.h"

#include <errno.h>
#include <iconv.h>
#include <stdio.h>

typedef struct {
    const char *bytes;
    size_t size;
} span;

static bool skip_prefix(span *s, const char *prefix, size_t size) {
    if (s->size < size || memcmp(s->bytes, prefix, size) != 0) return false;
    *s = (span){s->bytes + size, s->size - size};
    return true;
}

/* The encoding that a byte order mark, which is skipped, or the place of a zero byte reveals. */
static const char *evident_encoding(span *s) {
    if (skip_prefix(s, "\xEF\xBB\xBF", 3)) return "UTF-8";
    if (skip_prefix(s, "\xFF\xFE\0\0", 4)) return "UTF-32LE";
    if (skip_prefix(s, "\0\0\xFE\xFF", 4)) return "UTF-32BE";
    if (skip_prefix(s, "\xFF\xFE", 2)) return "UTF-16LE";
    if (skip_prefix(s, "\xFE\xFF", 2)) return "UTF-16BE";
    if (s->size < 2 || (s->bytes[0] && s->bytes[1])) return NULL;
    return s->bytes[0] ? "UTF-16LE" : "UTF-16BE";
}

/* The bytes as UTF-8, with room for a terminator, or NULL if they are not in this encoding. */
static char *convert(epi_ctx *cx, span s, const char *encoding, size_t *length) {
    const size_t capacity = epi_same(encoding, "UTF-8") ? s.size : 3 * s.size;
    char *text = epi_alloc(cx, capacity + 1), *out = text, *in = (char *)s.bytes;
    size_t room = capacity;
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1) return NULL;
    const bool valid = iconv(converter, &in, &s.size, &out, &room) != (size_t)-1;
    iconv_close(converter);
    *length = capacity - room;
    return valid ? text : NULL;
}

static void unify_line_endings(char *text, size_t length) {
    enum { DOS_END_OF_FILE = 0x1A };
    if (length && text[length - 1] == DOS_END_OF_FILE) length--;
    text[length] = '\0';
    char *out = text;
    for (const char *p = text; *p; p++) {
        if (*p != '\r')
            *out++ = *p;
        else if (p[1] != '\n')
            *out++ = '\n';
    }
    *out = '\0';
}

char *epi_decode_text(epi_ctx *cx, const char *name, const char *bytes, size_t size) {
    span s = {bytes, size};
    if (skip_prefix(&s, "PK\3\4", 4) || skip_prefix(&s, "\xD0\xCF\x11\xE0", 4))
        epi_raise_at(cx, EPI_FAULT_USAGE, NULL,
                     "%s is a workbook or an archive, not text; save the sheet as CSV", name);
    const char *encoding = evident_encoding(&s);
    size_t length = 0;
    char *text = convert(cx, s, encoding ? encoding : "UTF-8", &length);
    if (!text && !encoding) text = convert(cx, s, "WINDOWS-1252", &length);
    if (!text || memchr(text, 0, length))
        epi_raise_at(cx, EPI_FAULT_USAGE, NULL,
                     "%s is not text, or its encoding is damaged or unknown; save it as UTF-8",
                     name);
    unify_line_endings(text, length);
    return text;
}

typedef struct {
    FILE *file;
    const char *name;
    epi_text bytes;
} reading;

static void read_all(void *arg) {
    enum { LIMIT = 1 << 30 };
    reading *r = arg;
    char block[1 << 14];
    for (size_t n; (n = fread(block, 1, sizeof block, r->file)) > 0;) {
        if (r->bytes.length > LIMIT)
            epi_raise_at(r->bytes.cx, EPI_FAULT_USAGE, NULL, "%s is larger than the limit of 1 GiB",
                         r->name);
        epi_text_add(&r->bytes, block, n);
    }
    if (ferror(r->file))
        epi_raise_at(r->bytes.cx, EPI_FAULT_USAGE, NULL, "cannot read %s: %s", r->name,
                     strerror(errno));
}

char *epi_read_text(epi_ctx *cx, const char *path) {
    reading r = {path ? fopen(path, "rb") : stdin, path ? path : "standard input", {.cx = cx}};
    if (!r.file)
        epi_raise_at(cx, EPI_FAULT_USAGE, NULL, "cannot read %s: %s", path, strerror(errno));
    const bool complete = epi_try(cx, read_all, &r);
    if (path) fclose(r.file);
    if (!complete) epi_reraise(cx);
    return epi_decode_text(cx, r.name, epi_text_chars(&r.bytes), r.bytes.length);
}
