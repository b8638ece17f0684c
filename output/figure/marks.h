/* Drawing one series between two scales. */
#ifndef EPI_OUTPUT_MARKS_H
#define EPI_OUTPUT_MARKS_H

#include "output/figure/scale.h"

/* It is number `index` of the `count` in its panel that have a colour of their own. */
void epi_draw_series(epi_stream *out, const epi_plot_series *series, int index, int count,
                     const epi_scale *x, const epi_scale *y);
/* The distance between the bars of a series. */
static inline double epi_bar_pitch(const epi_plot_series *series) {
    return series->count > 1 ? series->points[1].x - series->points[0].x : 1;
}

#endif
