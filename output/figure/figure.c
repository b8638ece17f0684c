/* Laying out panels: titles, legends, frames and axes. */
#include "output/figure/figure.h"

#include "output/figure/marks.h"
#include "output/markup.h"

#include <math.h>

enum { SHORT = 190, TALL = 380, LEAST_HEIGHT = 30, ROW = 18, BAR_WIDTH = 10, BAR_STEPS = 64 };
enum { FONT = 12, SMALL_FONT = 11, TITLE_FONT = 14, MOST_KEYS = 12 };

/* A panel being drawn. */
typedef struct {
    epi_stream *out;
    const epi_panel *panel;
    double width, height; /* of the figure; of the panel's frame */
    epi_scale x, y, heat;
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

static int ticks_in(double length, double pitch) { return (int)fmax(3, fmin(8, length / pitch)); }

static int names_across(const epi_axis *axis, double width) {
    double widest = 0;
    for (int i = 0; i < axis->name_count; i++)
        widest = fmax(widest, epi_text_width(axis->names[i], SMALL_FONT));
    return (int)fmax(2, 0.7 * width / (widest + 10));
}

static epi_scale level_scale(epi_ctx *cx, const epi_axis *axis, double low, double high,
                             int ticks) {
    const bool is_free = !axis->range.has_low && !axis->range.has_high;
    if (is_free && low < high && epi_is_level(low, high)) low = high = low / 2 + high / 2;
    return epi_scale_of(cx, axis, low, high, ticks);
}

static void plan_heat(plot *p, extent *e) {
    const epi_panel *panel = p->panel;
    const epi_heat_map *map = panel->heat_map;
    *e = (extent){{-0.5, -0.5}, {panel->x.name_count - 0.5, panel->y.name_count - 0.5}};
    double low = INFINITY, high = -INFINITY;
    for (int i = 0; i < panel->x.name_count * panel->y.name_count; i++) {
        if (!isfinite(map->values[i]) || (map->colours.logarithmic && map->values[i] <= 0))
            continue;
        low = fmin(low, map->values[i]);
        high = fmax(high, map->values[i]);
    }
    p->heat = level_scale(p->out->cx, &map->colours, low, high, ticks_in(p->height, 38));
}

static plot plan(epi_stream *out, const epi_panel *panel, double width, double growth) {
    const double height = panel->tall ? fmin(TALL, 0.7 * width) : fmin(SHORT, 0.5 * width);
    plot p = {out, panel, width, fmax(LEAST_HEIGHT, height + growth)};
    extent e = {{INFINITY, INFINITY}, {-INFINITY, -INFINITY}};
    for (const epi_plot_series *s = panel->series; s < panel->series + panel->series_count; s++) {
        const double half = s->mark == EPI_BARS ? epi_bar_pitch(s) / 2 : 0;
        const bool is_rooted = s->mark == EPI_BARS || s->mark == EPI_STEMS;
        for (int i = 0; i < s->count; i++) {
            cover(&e, panel, (epi_point){s->points[i].x - half, s->points[i].y});
            if (is_rooted) cover(&e, panel, (epi_point){s->points[i].x + half, 0});
        }
        p.colours += !epi_is_interval(s->mark);
    }
    if (panel->heat_map) plan_heat(&p, &e);
    p.x = epi_scale_of(out->cx, &panel->x, e.low.x, e.high.x,
                       panel->x.names ? names_across(&panel->x, width) : ticks_in(width, 64));
    p.y = level_scale(out->cx, &panel->y, e.low.y, e.high.y,
                      panel->y.names ? (int)(p.height / 13) : ticks_in(p.height, 36));
    return p;
}

static const char *tick_label(const plot *p, const epi_tick *tick) {
    return epi_text_fit(p->out->cx, tick->label, SMALL_FONT, 130);
}

static double widest_tick(const plot *p, const epi_scale *scale) {
    double widest = 12;
    for (int i = 0; i < scale->ticks.count; i++)
        widest = fmax(widest, epi_text_width(tick_label(p, &scale->ticks.items[i]), SMALL_FONT));
    return ceil(widest);
}

static double right_margin(const plot *p) {
    return p->panel->heat_map ? widest_tick(p, &p->heat) + BAR_WIDTH + 36 : 6 + p->width / 40;
}

/* Of a long legend, only evenly spread keys are shown. Returns the height that it takes. */
static double draw_legend(const plot *p, double top) {
    const int stride = 1 + (p->colours - 1) / MOST_KEYS;
    const char *title = p->panel->legend_title;
    double x = p->x.start, y = top + 9;
    if (title) {
        epi_markup(p->out, "<text x='%f' y='%f'>%s</text>\n", x, y + 4, title);
        x += epi_text_width(title, FONT) + 8;
    }
    int index = -1;
    for (int i = 0; i < p->panel->series_count; i++) {
        const epi_plot_series *s = &p->panel->series[i];
        if (epi_is_interval(s->mark)) continue;
        index++;
        if (!s->name || (index % stride && index < p->colours - 1)) continue;
        const char *name = epi_text_fit(p->out->cx, s->name, FONT, p->width - p->x.start - 36);
        const double width = EPI_KEY_WIDTH + epi_text_width(name, FONT);
        if (x + width > p->width && x > p->x.start) x = p->x.start, y += ROW - 2;
        epi_draw_key(&(epi_pen){p->out, s, index, p->colours, p->panel->for_print},
                     (epi_point){x + 1, y});
        epi_markup(p->out, "<text x='%f' y='%f'>%s</text>\n", x + EPI_KEY_WIDTH + 1, y + 4, name);
        x += width + 12;
    }
    return x > p->x.start ? y + 11 - top : 0;
}

static void draw_ticks(const plot *p) {
    const double left = p->x.start, bottom = p->y.start;
    double free_from = 0;
    epi_markup(p->out, "<g class='ticks' font-size='%d' fill='#3e4c59'>\n", SMALL_FONT);
    for (const epi_tick *t = p->x.ticks.items; t < p->x.ticks.items + p->x.ticks.count; t++) {
        const double x = epi_scale_place(&p->x, t->value);
        const double half = epi_text_width(tick_label(p, t), SMALL_FONT) / 2;
        epi_markup(p->out, "<path d='M%f %fV%f' stroke='#e8ecf0'/>", x, p->y.end, bottom + 4);
        if (x - half < free_from || x + half > p->width) continue;
        epi_markup(p->out, "<text x='%f' y='%f' text-anchor='middle'>%s</text>\n", x, bottom + 16,
                   tick_label(p, t));
        free_from = x + half + 8;
    }
    for (const epi_tick *t = p->y.ticks.items; t < p->y.ticks.items + p->y.ticks.count; t++) {
        const double y = epi_scale_place(&p->y, t->value);
        epi_markup(p->out,
                   "<path d='M%f %fH%f' stroke='#e8ecf0'/>"
                   "<text x='%f' y='%f' text-anchor='end'>%s</text>\n",
                   left - 4, y, p->x.end, left - 6, y + 4, tick_label(p, t));
    }
    epi_markup(p->out, "</g>\n");
}

static void draw_upright(const plot *p, const char *label, double x) {
    epi_markup(p->out,
               "<text transform='translate(%f %f) rotate(-90)' text-anchor='middle'>%s</text>\n", x,
               p->y.end + p->height / 2, epi_text_fit(p->out->cx, label, FONT, p->height + 40));
}

/* The frame carries its ranges, so that a page can put a cursor on it. */
static void draw_frame(const plot *p) {
    const double width = p->x.end - p->x.start, height = p->y.start - p->y.end;
    const epi_axis *x = &p->panel->x, *y = &p->panel->y;
    epi_markup(p->out,
               "<rect class='frame' x='%f' y='%f' width='%f' height='%f' fill='none' "
               "stroke='#7b8794' data-range='%g %g %g %g'/>\n",
               p->x.start, p->y.end, width, height, p->x.low, p->x.high, p->y.low, p->y.high);
    if (x->label)
        epi_markup(p->out, "<text x='%f' y='%f' text-anchor='middle'>%s</text>\n",
                   p->x.start + width / 2, p->y.start + 32,
                   epi_text_fit(p->out->cx, x->label, FONT, width));
    if (y->label) draw_upright(p, y->label, 14);
}

static void draw_cell(const plot *p, epi_point corner, epi_point opposite, double share) {
    epi_markup(p->out, "<path d='M%f %fH%fV%fH%fz' fill='%s'/>", corner.x, corner.y, opposite.x,
               opposite.y, corner.x, epi_ramp_colour(p->out->cx, share));
}

/* Each cell lies a little under those that follow, so that no seam shows. */
static void draw_heat(plot *p) {
    const epi_heat_map *map = p->panel->heat_map;
    const int columns = p->panel->x.name_count, rows = p->panel->y.name_count;
    p->heat.start = 0;
    p->heat.end = 1;
    for (int row = 0; row < rows; row++)
        for (int column = 0; column < columns; column++) {
            const double share = epi_scale_place(&p->heat, map->values[row * columns + column]);
            const epi_point corner = {epi_scale_place(&p->x, column - 0.5),
                                      epi_scale_place(&p->y, row - 0.5)};
            const epi_point opposite = {fmin(p->x.end, epi_scale_place(&p->x, column + 0.5) + 0.5),
                                        fmax(p->y.end, epi_scale_place(&p->y, row + 0.5) - 0.5)};
            if (isfinite(share)) draw_cell(p, corner, opposite, share);
        }
    const double left = p->x.end + 8, right = left + BAR_WIDTH;
    for (int i = 0; i < BAR_STEPS; i++)
        draw_cell(p, (epi_point){left, p->y.start - p->height * i / BAR_STEPS},
                  (epi_point){right, p->y.end}, (i + 0.5) / BAR_STEPS);
    for (const epi_tick *t = p->heat.ticks.items; t < p->heat.ticks.items + p->heat.ticks.count;
         t++) {
        const double y = p->y.start - p->height * epi_scale_place(&p->heat, t->value);
        epi_markup(p->out,
                   "<path d='M%f %fh3' stroke='#7b8794'/>"
                   "<text x='%f' y='%f' font-size='%d' fill='#3e4c59'>%s</text>\n",
                   right, y, right + 5, y + 4, SMALL_FONT, tick_label(p, t));
    }
    draw_upright(p, map->colours.label, p->width - 6);
}

static bool is_cropped(const epi_axis *axis) { return axis->range.has_low || axis->range.has_high; }

/* They have a view of their own, which crops them, and which a page may zoom. */
static void draw_marks(const plot *p) {
    const epi_panel *panel = p->panel;
    const double spare = is_cropped(&panel->x) || is_cropped(&panel->y) ? 0.5 : 4;
    const double x = p->x.start - spare, y = p->y.end - spare;
    const double width = p->x.end - p->x.start + 2 * spare, height = p->height + 2 * spare;
    epi_markup(p->out,
               "<svg class='marks' x='%f' y='%f' width='%f' height='%f' viewBox='%f %f %f %f'>\n",
               x, y, width, height, x, y, width, height);
    epi_pen pen = {p->out, panel->series, 0, p->colours, panel->for_print, &p->x, &p->y};
    for (; pen.series < panel->series + panel->series_count; pen.series++) {
        epi_draw_series(&pen);
        pen.index += !epi_is_interval(pen.series->mark);
    }
    epi_markup(p->out, "</svg>\n");
}

/* Returns where the next panel begins. */
static double draw(plot *p, double top) {
    const epi_panel *panel = p->panel;
    epi_markup(p->out, "<g class='panel'>\n");
    if (panel->title && *panel->title) {
        const int font = p->width < 1.5 * EPI_COLUMN_WIDTH ? FONT : TITLE_FONT;
        epi_markup(p->out, "<text x='%f' y='%f' font-size='%d' font-weight='bold'>%s</text>\n",
                   p->x.start, top + font, font,
                   epi_text_fit(p->out->cx, panel->title, font + 1, p->width - p->x.start - 8));
        top += font + 7;
    }
    if (!panel->no_legend) top += draw_legend(p, top);
    p->y.end = top + 2;
    p->y.start = p->y.end + p->height;
    draw_ticks(p);
    if (panel->heat_map) draw_heat(p);
    draw_frame(p);
    draw_marks(p);
    epi_markup(p->out, "</g>\n");
    return p->y.start + (panel->x.label && *panel->x.label ? 42 : 26);
}

/* Returns the height. Each frame is `growth` taller than it would like. */
static double draw_all(epi_stream *body, const epi_panel *panels, int count, double width,
                       double growth) {
    plot *plots = EPI_NEW(body->cx, plot, count);
    double left = 0, right = 0, top = 6;
    body->length = 0;
    for (int i = 0; i < count; i++) {
        plots[i] = plan(body, &panels[i], width, growth);
        left = fmax(left, widest_tick(&plots[i], &plots[i].y) + 28);
        right = fmax(right, right_margin(&plots[i]));
    }
    for (int i = 0; i < count; i++) {
        plots[i].x.start = left;
        plots[i].x.end = fmax(left + 1, width - right);
        top = draw(&plots[i], top);
    }
    if (!count) epi_markup(body, "<text x='20' y='28'>Nothing was recorded.</text>\n");
    return fmax(top, 48);
}

epi_size epi_figure_write(epi_stream *out, const char *title, const epi_panel *panels, int count,
                          epi_size size) {
    epi_stream *body = epi_stream_in_memory(out->cx);
    double height = draw_all(body, panels, count, size.width, 0);
    if (size.height && count)
        height = draw_all(body, panels, count, size.width, (size.height - height) / count);
    size.height = fmax(height, size.height);
    epi_svg_begin(out, size.width, size.height, title);
    epi_stream_add(out, body->bytes, body->length);
    epi_markup(out, "</svg>\n");
    return size;
}
