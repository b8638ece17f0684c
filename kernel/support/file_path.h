/* Finding the files that a model names. */
#ifndef EPI_KERNEL_FILE_PATH_H
#define EPI_KERNEL_FILE_PATH_H

#include "kernel/model.h"

/* The path for a file name or a file: URL, relative to the model's own file. NULL for System.in
 * and System.out. */
const char *epi_file_path(epi_ctx *cx, const epi_model *model, const char *name);
/* The same for a parameter with this value, if it has one of the `flags` EPI_READS_FILE and
 * EPI_WRITES_FILE and names a local file; else NULL. */
const char *epi_file_named(epi_ctx *cx, const epi_model *model, int param, epi_value value,
                           unsigned flags);
/* Notes in cx->files what the parameters name: with these values or, for NULL, the model's own. */
void epi_note_named_files(epi_ctx *cx, const epi_model *model, const epi_value *values);

#endif
