/* From the bytes of a file to text. */
#include "kernel/base/text_file.h"

#include <libxml/xmlstring.h>

char *epi_decode_text(epi_ctx *cx, const char *name, const char *bytes, size_t size) {
    static const char ORDER_MARK[] = "\uFEFF", DOS_END_OF_FILE = 0x1A;
    char *text = epi_copy_text(cx, bytes, size - (size && bytes[size - 1] == DOS_END_OF_FILE));
    if (memchr(bytes, 0, size) || !xmlCheckUTF8((const xmlChar *)text))
        epi_raise_at(cx, EPI_FAULT_USAGE, NULL,
                     "%s has another encoding than UTF-8, or is not text; save it as UTF-8, which "
                     "a spreadsheet calls \"CSV UTF-8\"",
                     name);
    if (strncmp(text, ORDER_MARK, strlen(ORDER_MARK)) == 0) text += strlen(ORDER_MARK);
    char *out = text;
    for (const char *p = text; *p; p++) {
        if (*p != '\r')
            *out++ = *p;
        else if (p[1] != '\n')
            *out++ = '\n';
    }
    *out = '\0';
    return text;
}

char *epi_read_text(epi_ctx *cx, const char *path) {
    const epi_text bytes = epi_read_bytes(cx, path, EPI_FILE_DATA, EPI_MAX_DATA_BYTES);
    return epi_decode_text(cx, path ? path : "standard input", bytes.chars, bytes.length);
}
