/* Tables of delimited text, as people and spreadsheets save them.
 *
 * The reader finds the separator, the header below any title, and the decimal mark. What it cannot
 * tell for certain it reports, as EPI_FAULT_USAGE, with the line. */
#ifndef EPI_KERNEL_CSV_H
#define EPI_KERNEL_CSV_H

#include "kernel/base/text_file.h"

/* A zero leaves the choice to the reader. */
typedef struct {
    const char *separators; /* any of these characters parts cells */
    char decimal_mark;      /* '.' or ',' */
    int skipped_lines;      /* at the top */
    bool keep_spaces;       /* around text that is not in quotes */
} epi_csv_options;

typedef struct {
    const char *text;   /* without its quotes; "" if empty, or past the end of a short row */
    const char *number; /* if it is one, spelled "-1234.5e3", "Infinity" or "NaN"; else NULL */
} epi_csv_cell;

typedef enum { EPI_CSV_TEXT, EPI_CSV_NUMBERS, EPI_CSV_BOOLEANS } epi_csv_content;

typedef struct {
    const char *label;
    epi_csv_content content; /* of most of its cells that are not missing */
    /* Each is NULL, or a whole message for whoever takes the column for numbers or booleans: that
     * some cell is of another kind, and that a number can be read in two ways. */
    const char *misfit, *ambiguity;
} epi_csv_column;

typedef struct {
    const char *name;
    int columns, rows;
    epi_csv_column *header;
    epi_csv_cell *cells; /* by rows */
    int *lines;          /* where each row begins in the file, from 1 */
} epi_csv;

/* `text` is as epi_read_text gives it, and `name` is for messages. `options` may be NULL. */
epi_csv epi_csv_parse(epi_ctx *cx, const char *name, const char *text,
                      const epi_csv_options *options);

static inline epi_csv_cell epi_csv_at(const epi_csv *table, int row, int column) {
    return table->cells[(size_t)row * (size_t)table->columns + (size_t)column];
}
/* Whether a cell is blank or says that it has no value: NA, #N/A, null and the like. */
bool epi_csv_is_missing(const char *text);
/* 1 for true and 0 for false, in any case; else -1. */
int epi_csv_boolean(const char *text);

#endif
