/* The files that a model names. */
#ifndef EPI_ACTORS_FILES_PATH_H
#define EPI_ACTORS_FILES_PATH_H

#include "kernel/support/file_path.h"

/* Fails unless the path, with its symbolic links resolved, is below the working directory. */
void epi_confine(epi_ctx *cx, const char *path);
/* The characters that the value of a `separator` parameter stands for; NULL for `auto`. */
const char *epi_separators(const char *name);

#endif
