/* Text files, which are UTF-8. Failures are EPI_FAULT_USAGE. */
#ifndef EPI_KERNEL_TEXT_FILE_H
#define EPI_KERNEL_TEXT_FILE_H

#include "kernel/base/files.h"

enum { EPI_MAX_DATA_BYTES = 1 << 30 };

/* The text without a byte order mark, and with "\n" for every line ending. `name` is for messages.
 */
char *epi_decode_text(epi_ctx *cx, const char *name, const char *bytes, size_t size);
/* The same for a data file, or for standard input if `path` is NULL. */
char *epi_read_text(epi_ctx *cx, const char *path);

#endif
