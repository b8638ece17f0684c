/* Numbers as decimal text: fast, exact, and the same in every locale. */
#ifndef EPI_OUTPUT_NUMBER_H
#define EPI_OUTPUT_NUMBER_H

#include <stddef.h>
#include <stdint.h>

enum { EPI_NUMBER_SIZE = 32, EPI_LEAST_POWER = -292, EPI_GREATEST_POWER = 324 };

typedef struct {
    uint64_t high, low;
} epi_wide;

/* The leading bits of the powers of ten, each worked out when first needed. Start from zeros. */
typedef struct epi_digits {
    epi_wide powers[EPI_GREATEST_POWER - EPI_LEAST_POWER + 1];
} epi_digits;

/* Each needs EPI_NUMBER_SIZE bytes, writes no terminator, and returns the length. */

size_t epi_write_integer(char *text, int64_t number);
/* The fewest digits that read back as `number`, and of those the nearest: "2.0", "0.1", "1.5e-7",
 * "NaN", "-Infinity". */
size_t epi_write_real(epi_digits *digits, char *text, double number);

#endif
