/* Drawing one series between two scales. */
#ifndef EPI_OUTPUT_MARKS_H
#define EPI_OUTPUT_MARKS_H

#include "output/figure/scale.h"

typedef struct {
    epi_stream *out;
    const epi_plot_series *series;
    int index, count; /* among those in its panel that have a colour of their own */
    bool for_print;
    const epi_scale *x, *y;
} epi_pen;

void epi_draw_series(const epi_pen *p);
enum { EPI_KEY_WIDTH = 22 };
/* The sample of a series in a legend, rightward from a point. */
void epi_draw_key(const epi_pen *p, epi_point at);
/* The distance between the bars of a series. */
static inline double epi_bar_pitch(const epi_plot_series *series) {
    return series->count > 1 ? series->points[1].x - series->points[0].x : 1;
}

#endif
