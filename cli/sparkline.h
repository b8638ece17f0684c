/* A signal as one line of text, kept in constant memory however long it grows. */
#ifndef EPICYCLE_CLI_SPARKLINE_H
#define EPICYCLE_CLI_SPARKLINE_H

#include <stdbool.h>
#include <stdio.h>

enum { CLI_BINS = 128 };

typedef struct {
    double low, high;
    bool used;
} cli_range;

/* Whether its ends differ by no more than rounding, which is not worth drawing. */
bool cli_range_is_flat(cli_range range);

/* Equal bins from the first sample on, which merge in pairs whenever a sample falls past them. A
 * zeroed one is empty. */
typedef struct {
    double origin, bin_width, end;
    cli_range all;
    struct {
        cli_range range;
        double first, last;
    } bins[CLI_BINS];
} cli_sparkline;

/* Samples that are not finite are left out. */
void cli_sparkline_add(cli_sparkline *line, double x, double y);
/* Draws x from `from` to `to` in `width` columns. */
void cli_sparkline_print(const cli_sparkline *line, FILE *file, double from, double to, int width);

#endif
