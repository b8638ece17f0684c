/* Lines, dots, stems, bars and bands, each as one path. */
#include "output/figure/marks.h"

#include "output/markup.h"

#include <math.h>

/* With more marks than this, they are drawn finer. */
enum { CROWD = 150 };

typedef struct {
    epi_stream *out;
    const epi_plot_series *series;
    const char *colour;
    const epi_scale *x, *y;
    int index, count;
} pen;

/* False if the point cannot be shown. */
static bool place(const pen *p, int index, epi_point *at) {
    const epi_point point = p->series->points[index];
    *at = (epi_point){epi_scale_place(p->x, point.x), epi_scale_place(p->y, point.y)};
    return isfinite(at->x) && isfinite(at->y);
}

static double baseline(const pen *p) {
    return p->y->logarithmic ? p->y->start : epi_scale_place(p->y, 0);
}

static void begin_stroke(const pen *p, const char *class, double width) {
    epi_markup(p->out,
               "<path class='%s' fill='none' stroke='%s' stroke-width='%f' "
               "stroke-linejoin='round' stroke-linecap='round' d='",
               class, p->colour, width);
}

static void begin_fill(const pen *p, const char *class, double opacity) {
    epi_markup(p->out, "<path class='%s' fill='%s' fill-opacity='%f' d='", class, p->colour,
               opacity);
}

static void end_path(const pen *p) { epi_markup(p->out, "'/>\n"); }

static void line(const pen *p) {
    begin_stroke(p, "line", p->series->count > 20 * CROWD ? 1 : 1.6);
    epi_point at, last = {NAN, NAN};
    for (int i = 0; i < p->series->count; i++) {
        if (!place(p, i, &at))
            at.x = NAN;
        else if (isnan(last.x))
            epi_markup(p->out, "M%f %fl0 0", at.x, at.y);
        else if (hypot(at.x - last.x, at.y - last.y) >= 0.1)
            epi_markup(p->out, "L%f %f", at.x, at.y);
        else
            continue;
        last = at;
    }
    end_path(p);
}

static void dots(const pen *p) {
    begin_stroke(p, "dots", p->series->count > CROWD ? 2.6 : 5.5);
    epi_point at;
    for (int i = 0; i < p->series->count; i++)
        if (place(p, i, &at)) epi_markup(p->out, "M%f %fh0", at.x, at.y);
    end_path(p);
}

static void stems(const pen *p) {
    begin_stroke(p, "stems", p->series->count > CROWD ? 0.3 : 1.1);
    epi_point at;
    for (int i = 0; i < p->series->count; i++)
        if (place(p, i, &at)) epi_markup(p->out, "M%f %fV%f", at.x, baseline(p), at.y);
    end_path(p);
}

/* The bars of several series stand side by side. */
static void bars(const pen *p) {
    const double half = 0.44 * epi_bar_pitch(p->series) / p->count;
    begin_fill(p, "bars", 0.9);
    epi_point at;
    for (int i = 0; i < p->series->count; i++) {
        const double x = p->series->points[i].x + (2 * p->index + 1 - p->count) * half;
        if (place(p, i, &at))
            epi_markup(p->out, "M%f %fV%fH%fV%fz", epi_scale_place(p->x, x - half), baseline(p),
                       at.y, epi_scale_place(p->x, x + half), baseline(p));
    }
    end_path(p);
}

static void band(const pen *p) {
    const int pairs = p->series->count / 2;
    begin_fill(p, "band", 0.2);
    const char *command = "M";
    epi_point at;
    for (int i = 0; i < 2 * pairs; i++) {
        if (!place(p, i < pairs ? 2 * i : 4 * pairs - 2 * i - 1, &at)) continue;
        epi_markup(p->out, "%s%f %f", command, at.x, at.y);
        command = "L";
    }
    end_path(p);
}

void epi_draw_series(epi_stream *out, const epi_plot_series *series, int index, int count,
                     const epi_scale *x, const epi_scale *y) {
    const pen p = {out, series, epi_series_colour(out->cx, index, count), x, y, index, count};
    const epi_mark_style mark = series->mark;
    if (mark == EPI_BAND) band(&p);
    if (mark == EPI_BARS) bars(&p);
    if (mark == EPI_STEMS) stems(&p);
    if (mark == EPI_LINE || mark == EPI_MARKED_LINE) line(&p);
    if (mark == EPI_DOTS || mark == EPI_STEMS || mark == EPI_MARKED_LINE) dots(&p);
}
