/* The files that a model names. */
#ifndef EPI_ACTORS_FILES_PATH_H
#define EPI_ACTORS_FILES_PATH_H

#include "kernel/support/file_path.h"

/* The path with its symbolic links resolved. Fails unless that is below the working directory. */
const char *epi_confined_path(epi_ctx *cx, const char *path);
/* The characters that the value of a `separator` parameter stands for; NULL for `auto`. */
const char *epi_separators(const char *name);

#endif
