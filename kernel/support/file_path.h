/* Finding the files that a model names. */
#ifndef EPI_KERNEL_FILE_PATH_H
#define EPI_KERNEL_FILE_PATH_H

#include "kernel/model.h"

/* The path for a file name or a file: URL, relative to the model's own file. NULL for System.in
 * and System.out. */
const char *epi_file_path(epi_ctx *cx, const epi_model *model, const char *name);

#endif
