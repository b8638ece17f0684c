/* Arithmetic on doubles that carry derivatives, without boxing each result. */
#ifndef EPI_KERNEL_SMOOTH_H
#define EPI_KERNEL_SMOOTH_H

#include "kernel/value/value.h"

enum { EPI_PLAIN = -1 }; /* the `order` of a double that is not smooth */

static inline epi_smooth epi_plain(double x) { return (epi_smooth){.order = EPI_PLAIN, .d = {x}}; }
/* Any token that converts to double. */
static inline epi_smooth epi_smooth_from(epi_ctx *cx, epi_value v) {
    return v.kind == EPI_SMOOTH ? *epi_smooth_of(v) : epi_plain(epi_real(cx, v));
}

/* c = a op b, for + - * and /. The result may be plain, and must not overlap an operand. */
void epi_smooth_with_smooth(epi_operator op, const epi_smooth *a, const epi_smooth *b,
                            epi_smooth *c);
void epi_smooth_with_plain(epi_operator op, const epi_smooth *a, double b, epi_smooth *c);
void epi_plain_with_smooth(epi_operator op, double a, const epi_smooth *b, epi_smooth *c);

#endif
