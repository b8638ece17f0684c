/* A table of text for people, in the terminal, a page or a paper. */
#ifndef EPI_OUTPUT_GRID_H
#define EPI_OUTPUT_GRID_H

#include "kernel/base/stream.h"

/* The first row holds the headings. */
typedef struct {
    int columns;
    int labels; /* the first columns, which name the rows; the others hold numbers */
    EPI_VECTOR(const char *) cells;
} epi_grid;

/* The characters that a column takes in the terminal, with its gap. */
int epi_grid_width(const epi_grid *grid, int column);
void epi_grid_write_text(epi_stream *out, const epi_grid *grid);
void epi_grid_write_html(epi_stream *out, const epi_grid *grid);
/* A tabular, with the rules of the booktabs package. */
void epi_grid_write_latex(epi_stream *out, const epi_grid *grid);

#endif
