/* Signed fixed-point tokens. Formats grow without limit, and a value may take 127 bits. */
#ifndef EPI_KERNEL_FIX_H
#define EPI_KERNEL_FIX_H

#include "kernel/value/value.h"

typedef struct {
    int bits, integer_bits; /* the sign is one of the integer bits */
} epi_fix_format;

/* x rounded to the nearest value of the format, and saturated. */
epi_value epi_fix(epi_ctx *cx, double x, int bits, int integer_bits);
epi_fix_format epi_fix_format_of(epi_value v);
double epi_fix_real(epi_value v);
/* + - and * are exact. / rounds to the larger of each part of the two formats. */
epi_value epi_fix_arithmetic(epi_ctx *cx, epi_operator op, epi_value a, epi_value b);
/* Negative, zero or positive. */
int epi_fix_compare(epi_value a, epi_value b);

#endif
