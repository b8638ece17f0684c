/* Files that are read or replaced in one piece. Failures are EPI_FAULT_USAGE. */
#ifndef EPI_KERNEL_WHOLE_FILE_H
#define EPI_KERNEL_WHOLE_FILE_H

#include "kernel/base/text.h"

epi_text epi_read_bytes(epi_ctx *cx, const char *path);
/* At every moment, even across a loss of power, the file is as it was or holds all the bytes. */
void epi_replace_file(epi_ctx *cx, const char *path, const char *bytes, size_t size);
/* Fails if epi_replace_file would be refused. */
void epi_check_replaceable(epi_ctx *cx, const char *path);
/* Whether both paths lead to one file that exists. */
bool epi_is_same_file(const char *a, const char *b);
/* In either case. */
bool epi_has_extension(const char *path, const char *extension);

#endif
