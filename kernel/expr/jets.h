/* A short cut for code that is all arithmetic, when its smooth operands have one stamp. Nothing
 * then needs aligning, and no kind needs checking between one operation and the next. */
#ifndef EPI_KERNEL_JETS_H
#define EPI_KERNEL_JETS_H

#include "kernel/expr/expr.h"

/* It adapts to the orders of its operands as it runs, so it belongs to one run. */
typedef struct epi_jet_code epi_jet_code;

/* NULL unless the code is short, and only adds, subtracts, multiplies, divides and squares. */
epi_jet_code *epi_jet_compile(epi_ctx *cx, const epi_code *code);
/* What epi_code_run gives, or absent if the variables are not all doubles, at least one of them
 * smooth, with one stamp. */
epi_value epi_jet_run(epi_ctx *cx, epi_jet_code *code, const epi_frame *frame);

#endif
