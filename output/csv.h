/* Cells of comma-separated values. */
#ifndef EPI_OUTPUT_CSV_H
#define EPI_OUTPUT_CSV_H

#include "kernel/base/stream.h"
#include "kernel/model.h"

/* Quoted where need be. Text that a spreadsheet would take for a formula gets a leading '. */
void epi_csv_text(epi_stream *out, const char *text);
/* Arrays and records are JSON, which keeps all their digits. */
void epi_csv_value(epi_stream *out, epi_value value);
/* A different heading for each signal: its legend, its name if it has none, or both. */
const char **epi_csv_headings(epi_ctx *cx, const epi_model *model);

#endif
