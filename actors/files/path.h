/* The files that a model names. */
#ifndef EPI_ACTORS_FILES_PATH_H
#define EPI_ACTORS_FILES_PATH_H

#include "kernel/model.h"

/* The path for a file name or a file: URL, relative to the model's own file. NULL for System.in
 * and System.out. */
const char *epi_file_path(epi_ctx *cx, const epi_model *model, const char *name);
/* The path with its symbolic links resolved. Fails unless that is below the working directory. */
const char *epi_confined_path(epi_ctx *cx, const char *path);
/* The characters that the value of a `separator` parameter stands for; NULL for `auto`. */
const char *epi_separators(const char *name);

#endif
