/* What the reader of a table's layout asks of the reader of its cells. */
#ifndef EPI_KERNEL_CSV_CELLS_H
#define EPI_KERNEL_CSV_CELLS_H

#include "kernel/base/csv.h"

/* With either decimal mark. */
bool epi_csv_is_number(const char *text);
/* Fills in the cells' numbers, and all of each column but its label. */
void epi_csv_classify(epi_ctx *cx, epi_csv *table, char separator, char decimal_mark);

#endif
