/* Laying out panels: titles, legends, frames and axes. */
#include "output/figure/figure.h"

#include "output/figure/marks.h"
#include "output/markup.h"

#include <math.h>

enum { WIDTH = 720, RIGHT = WIDTH - 24, SHORT = 190, TALL = 380, ROW = 18 };
enum { FONT = 12, SMALL_FONT = 11, TITLE_FONT = 14, MOST_KEYS = 12, KEY_WIDTH = 34 };

/* A panel being drawn. */
typedef struct {
    epi_stream *out;
    const epi_panel *panel;
    epi_scale x, y;
    int colours;
} plot;

typedef struct {
    epi_point low, high;
} extent;

static void cover(extent *e, const epi_panel *panel, epi_point p) {
    if (!isfinite(p.x) || !isfinite(p.y)) return;
    if ((panel->x.logarithmic && p.x <= 0) || (panel->y.logarithmic && p.y <= 0)) return;
    e->low = (epi_point){fmin(e->low.x, p.x), fmin(e->low.y, p.y)};
    e->high = (epi_point){fmax(e->high.x, p.x), fmax(e->high.y, p.y)};
}

static plot plan(epi_stream *out, const epi_panel *panel) {
    plot p = {out, panel};
    extent e = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (const epi_plot_series *s = panel->series; s < panel->series + panel->series_count; s++) {
        const double half = s->mark == EPI_BARS ? epi_bar_pitch(s) / 2 : 0;
        const bool is_rooted = s->mark == EPI_BARS || s->mark == EPI_STEMS;
        for (int i = 0; i < s->count; i++) {
            cover(&e, panel, (epi_point){s->points[i].x - half, s->points[i].y});
            if (is_rooted) cover(&e, panel, (epi_point){s->points[i].x + half, 0});
        }
        p.colours += s->mark != EPI_BAND;
    }
    p.x = epi_scale_of(out->cx, &panel->x, e.low.x, e.high.x, 8);
    p.y = epi_scale_of(out->cx, &panel->y, e.low.y, e.high.y, panel->tall ? 8 : 5);
    return p;
}

static const char *tick_label(const plot *p, const epi_tick *tick) {
    return epi_text_fit(p->out->cx, tick->label, SMALL_FONT, 130);
}

static double left_margin(const plot *p) {
    double widest = 20;
    for (int i = 0; i < p->y.ticks.count; i++)
        widest = fmax(widest, epi_text_width(tick_label(p, &p->y.ticks.items[i]), SMALL_FONT));
    return ceil(widest) + 42;
}

/* Of a long legend, only evenly spread keys are shown. Returns the height that it takes. */
static double draw_legend(const plot *p, double top) {
    const int stride = 1 + (p->colours - 1) / MOST_KEYS;
    double x = p->x.start, y = top + 9;
    int index = -1;
    for (int i = 0; i < p->panel->series_count; i++) {
        const epi_plot_series *s = &p->panel->series[i];
        if (s->mark == EPI_BAND) continue;
        index++;
        if (!s->name || (index % stride && index < p->colours - 1)) continue;
        const char *name = epi_text_fit(p->out->cx, s->name, FONT, 280);
        const double width = epi_text_width(name, FONT) + KEY_WIDTH;
        if (x + width > WIDTH) x = p->x.start, y += ROW;
        const bool is_line = s->mark == EPI_LINE || s->mark == EPI_MARKED_LINE;
        epi_markup(p->out,
                   "<path d='M%f %fh%d' stroke='%s' stroke-width='%f' stroke-linecap='round'/>"
                   "<text x='%f' y='%f'>%s</text>\n",
                   is_line ? x + 1 : x + 10, y, is_line ? 14 : 0,
                   epi_series_colour(p->out->cx, index, p->colours), is_line ? 2.5 : 7.0, x + 20,
                   y + 4, name);
        x += width;
    }
    return x > p->x.start ? y + 12 - top : 0;
}

static void draw_ticks(const plot *p) {
    const double left = p->x.start, bottom = p->y.start;
    double free_from = 0;
    epi_markup(p->out, "<g font-size='%d' fill='#52606d'>\n", SMALL_FONT);
    for (const epi_tick *t = p->x.ticks.items; t < p->x.ticks.items + p->x.ticks.count; t++) {
        const double x = epi_scale_place(&p->x, t->value);
        const double half = epi_text_width(tick_label(p, t), SMALL_FONT) / 2;
        epi_markup(p->out, "<path d='M%f %fV%f' stroke='#e8ecf0'/>", x, p->y.end, bottom + 4);
        if (x - half < free_from || x + half > WIDTH) continue;
        epi_markup(p->out, "<text x='%f' y='%f' text-anchor='middle'>%s</text>\n", x, bottom + 17,
                   tick_label(p, t));
        free_from = x + half + 8;
    }
    for (const epi_tick *t = p->y.ticks.items; t < p->y.ticks.items + p->y.ticks.count; t++) {
        const double y = epi_scale_place(&p->y, t->value);
        epi_markup(p->out,
                   "<path d='M%f %fH%d' stroke='#e8ecf0'/>"
                   "<text x='%f' y='%f' text-anchor='end'>%s</text>\n",
                   left - 4, y, RIGHT, left - 8, y + 4, tick_label(p, t));
    }
    epi_markup(p->out, "</g>\n");
}

/* The frame carries its ranges, so that a page can put a cursor on it. */
static void draw_frame(const plot *p) {
    const double width = p->x.end - p->x.start, height = p->y.start - p->y.end;
    const epi_axis *x = &p->panel->x, *y = &p->panel->y;
    epi_markup(p->out,
               "<rect class='frame' x='%f' y='%f' width='%f' height='%f' fill='none' "
               "stroke='#9aa5b1' data-range='%g %g %g %g'/>\n",
               p->x.start, p->y.end, width, height, p->x.low, p->x.high, p->y.low, p->y.high);
    if (x->label)
        epi_markup(p->out, "<text x='%f' y='%f' text-anchor='middle'>%s</text>\n",
                   p->x.start + width / 2, p->y.start + 35,
                   epi_text_fit(p->out->cx, x->label, FONT, width));
    if (y->label)
        epi_markup(
            p->out,
            "<text transform='translate(22 %f) rotate(-90)' text-anchor='middle'>%s</text>\n",
            p->y.end + height / 2, epi_text_fit(p->out->cx, y->label, FONT, height + 40));
}

/* Returns where the next panel begins. */
static double draw(plot *p, double top) {
    const epi_panel *panel = p->panel;
    epi_markup(p->out, "<g class='panel'>\n");
    if (panel->title) {
        epi_markup(p->out, "<text x='%f' y='%f' font-size='%d' font-weight='bold'>%s</text>\n",
                   p->x.start, top + TITLE_FONT, TITLE_FONT,
                   epi_text_fit(p->out->cx, panel->title, TITLE_FONT + 1, RIGHT - p->x.start));
        top += ROW + 4;
    }
    if (!panel->no_legend) top += draw_legend(p, top);
    p->y.end = top + 2;
    p->y.start = p->y.end + (panel->tall ? TALL : SHORT);
    draw_ticks(p);
    draw_frame(p);
    for (int i = 0, colour = 0; i < panel->series_count; i++) {
        epi_draw_series(p->out, &panel->series[i], colour, p->colours, &p->x, &p->y);
        colour += panel->series[i].mark != EPI_BAND;
    }
    epi_markup(p->out, "</g>\n");
    return p->y.start + (panel->x.label ? 50 : 34);
}

void epi_figure_write(epi_stream *out, const char *title, const epi_panel *panels, int count) {
    epi_stream *body = epi_stream_in_memory(out->cx);
    plot *plots = EPI_NEW(out->cx, plot, count);
    double left = 0, top = 12;
    for (int i = 0; i < count; i++) {
        plots[i] = plan(body, &panels[i]);
        left = fmax(left, left_margin(&plots[i]));
    }
    for (int i = 0; i < count; i++) {
        plots[i].x.start = left;
        plots[i].x.end = RIGHT;
        top = draw(&plots[i], top);
    }
    if (!count) epi_markup(body, "<text x='20' y='28'>Nothing was recorded.</text>\n");
    epi_svg_begin(out, WIDTH, fmax(top, 48), title);
    epi_stream_add(out, body->bytes, body->length);
    epi_markup(out, "</svg>\n");
}
