/* Doubles to and from decimal text, whatever the locale of the process. */
#ifndef EPI_KERNEL_DECIMAL_H
#define EPI_KERNEL_DECIMAL_H

#include <stddef.h>

/* As strtod in the C locale, but of the words it knows only Infinity and NaN, and it reads no
 * hexadecimal. `end` may be NULL. */
double epi_strtod(const char *text, const char **end);

/* d.ddd × 10^exponent. The digits are not terminated, and only zero ends in '0'. */
typedef struct {
    char digits[20];
    int count, exponent;
} epi_decimal;

/* The fewest digits that read back as |x|, which must be finite. */
epi_decimal epi_decimal_shortest(double x);

enum { EPI_DOUBLE_TEXT = 32 }; /* bytes that hold any double's text and its terminator */

/* Text that reads back exactly: 0.1, 100.0, 1.0E7, NaN, -Infinity. Returns its length. */
size_t epi_double_full(double x, char text[EPI_DOUBLE_TEXT]);
/* The rounded text that the expression language prints. */
size_t epi_double_rounded(double x, char text[EPI_DOUBLE_TEXT]);

#endif
