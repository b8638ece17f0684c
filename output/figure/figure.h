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
    EPI_BARS,     /* centred on evenly spaced points */
    EPI_BAND,     /* points come in pairs, low then high; it takes the colour of the next series */
    EPI_WHISKERS, /* the same, for points that are not joined */
} epi_mark_style;

static inline bool epi_is_interval(epi_mark_style mark) { return mark >= EPI_BAND; }

typedef struct {
    const char *name; /* in the legend; may be NULL */
    epi_mark_style mark;
    const epi_point *points;
    int count;
} epi_plot_series;

typedef struct {
    bool has_low, has_high;
    double low, high;
} epi_range;

/* A zeroed axis has no label, and fits the data. */
typedef struct {
    const char *label;
    bool logarithmic;
    bool tight;               /* ends where the data do */
    bool whole;               /* ticks are at whole numbers */
    double from, to;          /* if they differ, a range that it covers whatever the data */
    const char *const *names; /* if not NULL, the ticks at 0, 1, ... */
    int name_count;
    epi_range range; /* that it has, whatever the data */
} epi_axis;

/* A value for each pair of the names on a panel's axes, by rows from the bottom. */
typedef struct {
    const double *values;
    epi_axis colours;
} epi_heat_map;

typedef struct {
    const char *title; /* may be NULL */
    epi_axis x, y;
    const epi_plot_series *series;
    int series_count;
    bool tall;
    bool no_legend;
    bool for_print; /* its series differ in dashes and markers too */
    const char *legend_title;
    epi_heat_map *heat_map; /* in place of series */
} epi_panel;

/* In pixels, of which an inch has 96. A height of 0 is as much as the panels like. */
typedef struct {
    double width, height;
} epi_size;
enum { EPI_PAGE_WIDTH = 720, EPI_COLUMN_WIDTH = 336 };

/* Writes one <svg>, with the panels one below another, and returns its size. */
epi_size epi_figure_write(epi_stream *out, const char *title, const epi_panel *panels, int count,
                          epi_size size);

/* "#rrggbb". A few series get the palette of Okabe and Ito; many get a ramp of even lightness
 * steps. Both can be told apart with any common colour blindness. */
const char *epi_series_colour(epi_ctx *cx, int index, int count);
/* The ramp, from dark at 0 to light at 1. */
const char *epi_ramp_colour(epi_ctx *cx, double share);

#endif
