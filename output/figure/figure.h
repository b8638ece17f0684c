/* Figures: panels of series, drawn as SVG. Drawing allocates in the arena of the stream's context.
 */
#ifndef EPI_OUTPUT_FIGURE_H
#define EPI_OUTPUT_FIGURE_H

#include "kernel/base/stream.h"

typedef struct {
    double x, y;
} epi_point;

typedef enum {
    EPI_LINE, /* broken where a point is not finite */
    EPI_MARKED_LINE,
    EPI_DOTS,
    EPI_STEMS,
    EPI_BARS, /* centred on evenly spaced points */
    EPI_BAND, /* points come in pairs, low then high; it takes the colour of the next series */
} epi_mark_style;

typedef struct {
    const char *name; /* in the legend; may be NULL */
    epi_mark_style mark;
    const epi_point *points;
    int count;
} epi_plot_series;

/* A zeroed axis has no label, and fits the data. */
typedef struct {
    const char *label;
    bool logarithmic;
    bool tight;               /* ends where the data do */
    bool whole;               /* ticks are at whole numbers */
    double from, to;          /* if they differ, a range that it covers whatever the data */
    const char *const *names; /* if not NULL, the ticks at 0, 1, ... */
    int name_count;
} epi_axis;

typedef struct {
    const char *title; /* may be NULL */
    epi_axis x, y;
    const epi_plot_series *series;
    int series_count;
    bool tall;
    bool no_legend;
} epi_panel;

/* Writes one <svg>, with the panels one below another. */
void epi_figure_write(epi_stream *out, const char *title, const epi_panel *panels, int count);

/* "#rrggbb". A few series get the palette of Okabe and Ito; many get a ramp of even lightness
 * steps. Both can be told apart with any common colour blindness. */
const char *epi_series_colour(epi_ctx *cx, int index, int count);

#endif
