/* Stepping through UTF-8. A malformed sequence counts as one character. */
#ifndef EPI_KERNEL_UTF8_H
#define EPI_KERNEL_UTF8_H

#include <stdbool.h>
#include <stdint.h>

static inline bool epi_is_continuation(char c) { return ((unsigned char)c & 0xc0) == 0x80; }

/* Returns the character at *text, which is not the terminator, and moves past it. */
static inline uint32_t epi_utf8_next(const char **text) {
    uint32_t c = (unsigned char)*(*text)++;
    if (c < 0x80) return c;
    c &= c >= 0xf0 ? 0x07 : c >= 0xe0 ? 0x0f : 0x1f;
    while (epi_is_continuation(**text)) c = c << 6 | ((unsigned char)*(*text)++ & 0x3f);
    return c;
}

#endif
