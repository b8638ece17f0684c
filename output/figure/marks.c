/* Lines, dots, stems, bars and bands, each as one path. */
#include "output/figure/marks.h"

#include "output/markup.h"

#include <math.h>

/* With more marks than these, they are drawn finer and without stems; a line has no markers. */
enum { CROWD = 150, MOST_MARKERS = 40 };

typedef epi_pen pen;

static const char *colour_of(const pen *p) {
    return epi_series_colour(p->out->cx, p->index, p->count);
}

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
    static const char *const dashes[] = {"6 4", "0.5 3.5", "8 3.5 0.5 3.5", "3 3"};
    epi_markup(p->out, "<path class='%s' fill='none' stroke='%s' stroke-width='%f' ", class,
               colour_of(p), width);
    if (p->for_print && epi_same(class, "line") && p->index % 5)
        epi_markup(p->out, "stroke-dasharray='%s' ", dashes[p->index % 5 - 1]);
    epi_markup(p->out, "stroke-linejoin='round' stroke-linecap='round' d='");
}

static void begin_fill(const pen *p, const char *class, double opacity) {
    epi_markup(p->out, "<path class='%s' fill='%s' fill-opacity='%f' d='", class, colour_of(p),
               opacity);
}

static void end_path(const pen *p) { epi_markup(p->out, "'/>\n"); }

static void line(const pen *p) {
    begin_stroke(p, "line", p->series->count > 20 * CROWD ? 1 : p->for_print ? 1.3 : 1.6);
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

/* Open, so that those of series that coincide can all be seen. */
static void marker(const pen *p, epi_point at) {
    static const char *const shapes[] = {"m-2.2 0a2.2 2.2 0 0 0 4.4 0a2.2 2.2 0 0 0 -4.4 0z",
                                         "m-2.1 -2.1h4.2v4.2h-4.2z", "m0 -3l2.7 4.7h-5.4z",
                                         "m0 -3l3 3l-3 3l-3 -3z", "m0 3l2.7 -4.7h-5.4z"};
    epi_markup(p->out, "M%f %f%s", at.x, at.y,
               p->for_print ? shapes[p->index % EPI_COUNT(shapes)] : "h0");
}

static void dots(const pen *given) {
    pen p = *given;
    const bool is_crowded = p.series->count > CROWD;
    p.for_print &= !is_crowded;
    begin_stroke(&p, "dots", p.for_print ? 1 : is_crowded ? 2.6 : 5.5);
    epi_point at;
    for (int i = 0; i < p.series->count; i++)
        if (place(&p, i, &at)) marker(&p, at);
    end_path(&p);
}

/* Points of a line that are joined to no other. */
static void lone_points(const pen *p) {
    const epi_point *points = p->series->points;
    bool any = false;
    epi_point at, other;
    for (int i = 0; i < p->series->count; i++) {
        if (!place(p, i, &at) || (i && place(p, i - 1, &other))) continue;
        int next = i + 1;
        while (next < p->series->count && points[next].x == points[i].x &&
               points[next].y == points[i].y)
            next++;
        if (next < p->series->count && place(p, next, &other)) continue;
        if (!any) begin_stroke(p, "dots", 4);
        any = true;
        epi_markup(p->out, "M%f %fh0", at.x, at.y);
    }
    if (any) end_path(p);
}

static void whiskers(const pen *p) {
    begin_stroke(p, "whiskers", 1);
    epi_point low, high;
    for (int i = 0; i + 1 < p->series->count; i += 2)
        if (place(p, i, &low) && place(p, i + 1, &high))
            epi_markup(p->out, "M%f %fh6m-3 0V%fm-3 0h6", low.x - 3, low.y, high.y);
    end_path(p);
}

static void stems(const pen *p) {
    begin_stroke(p, "stems", 1.1);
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

static bool has_line(const pen *p) {
    return p->series->mark == EPI_LINE || p->series->mark == EPI_MARKED_LINE;
}

static bool has_dots(const pen *p) {
    const epi_mark_style mark = p->series->mark;
    if (mark == EPI_MARKED_LINE) return !p->for_print || p->series->count <= MOST_MARKERS;
    return mark == EPI_DOTS || mark == EPI_STEMS;
}

void epi_draw_series(const epi_pen *p) {
    const epi_mark_style mark = p->series->mark;
    if (mark == EPI_BAND) band(p);
    if (mark == EPI_WHISKERS) whiskers(p);
    if (mark == EPI_BARS) bars(p);
    if (mark == EPI_STEMS && p->series->count <= CROWD) stems(p);
    if (has_line(p)) line(p);
    if (has_dots(p))
        dots(p);
    else if (has_line(p))
        lone_points(p);
}

void epi_draw_key(const epi_pen *p, epi_point at) {
    if (has_line(p)) {
        begin_stroke(p, "line", p->for_print ? 1.3 : 2.5);
        epi_markup(p->out, "M%f %fh%d", at.x, at.y, EPI_KEY_WIDTH - 4);
        end_path(p);
    }
    if (has_line(p) && !has_dots(p)) return;
    begin_stroke(p, "key", p->for_print ? 1 : 7);
    marker(p, (epi_point){at.x + EPI_KEY_WIDTH / 2.0 - (has_line(p) ? 2 : -2), at.y});
    end_path(p);
}
