/* Rewriting ordinary arithmetic so that Ptolemy II computes the same. */
#ifndef EPI_KERNEL_TRANSLATE_H
#define EPI_KERNEL_TRANSLATE_H

#include "kernel/expr/expr.h"

/* These leave all that means the same in both dialects as it is written. What `scope` does not know
 * may be of any type. `wanted` is the type that the value must have, or NULL. */
const char *epi_translate_expression(epi_ctx *cx, const char *text, const epi_scope *scope,
                                     const epi_type *wanted);
const char *epi_translate_string(epi_ctx *cx, const char *text, const epi_scope *scope);
const char *epi_translate_actions(epi_ctx *cx, const char *text, const epi_scope *scope);

#endif
