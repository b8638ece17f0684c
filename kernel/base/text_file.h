/* Text files, in whatever encoding they were saved. Failures are EPI_FAULT_USAGE. */
#ifndef EPI_KERNEL_TEXT_FILE_H
#define EPI_KERNEL_TEXT_FILE_H

#include "kernel/base/text.h"

/* The text as UTF-8, without a byte order mark, and with "\n" for every line ending. The bytes may
 * be UTF-8, UTF-16, UTF-32 or Windows-1252. `name` is for messages. */
char *epi_decode_text(epi_ctx *cx, const char *name, const char *bytes, size_t size);
/* The same for a file, or for standard input if `path` is NULL. */
char *epi_read_text(epi_ctx *cx, const char *path);

#endif
