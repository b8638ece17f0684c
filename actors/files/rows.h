/* The rows of a table as records. */
#ifndef EPI_ACTORS_FILES_ROWS_H
#define EPI_ACTORS_FILES_ROWS_H

#include "kernel/base/csv.h"
#include "kernel/value/type.h"

typedef struct {
    const epi_csv *table;
    const char **labels;
    const epi_type **types; /* by column */
} epi_row_reader;

/* Gives each column its type: that of its field in `wanted`, if that is a record type, and else
 * what its cells suggest. Fails on a field that has no column, and on a column that is in doubt. */
epi_row_reader epi_rows_of(epi_ctx *cx, const epi_csv *table, const epi_type *wanted);
const epi_type *epi_rows_type(epi_ctx *cx, epi_row_reader rows);
epi_value epi_row_record(epi_ctx *cx, const epi_row_reader *rows, int row);

#endif
