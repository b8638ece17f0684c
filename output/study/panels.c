/* The panels of a study. One factor runs along the x axis, a second makes the lines, and each
 * combination of any others has panels of its own. */
#include "output/study/study.h"

#include "output/figure/scale.h"

#include <stdlib.h>

enum { FEW_PANELS = 3, MOST_PANELS = 48, MOST_KIN = 7, BINS = 30, PANEL_HEIGHT = 150 };

/* Points, by the texts of some of their factors, in the order in which those first come. */
typedef struct {
    EPI_VECTOR(epi_study_points) members;
    int *group_of; /* by point */
} grouping;

typedef struct {
    const epi_study *study;
    epi_ctx *cx;
    const epi_study_points *points;
    int along, by;  /* factors, or -1 */
    int x_outcome;  /* what stands for `along` on the axis, or -1 */
    epi_ints apart; /* the factors that make panels */
} layout;

typedef EPI_VECTOR(epi_plot_series) series_list;
typedef EPI_VECTOR(epi_point) point_list;
typedef EPI_VECTOR(epi_ints) panel_list;

static grouping group(epi_ctx *cx, const epi_study_points *points, const int *factors, int count) {
    grouping g = {.group_of = EPI_NEW(cx, int, points->count)};
    epi_table firsts = {0};
    for (int i = 0; i < points->count; i++) {
        epi_text key = {.cx = cx};
        for (int f = 0; f < count; f++)
            if (factors[f] >= 0) epi_text_printf(&key, "%s\n", points->items[i].texts[factors[f]]);
        const int *known = epi_table_get(&firsts, NULL, epi_text_chars(&key));
        g.group_of[i] = known ? *known : g.members.count;
        if (!known) {
            epi_table_put(cx, &firsts, NULL, epi_text_chars(&key), &g.group_of[i]);
            EPI_APPEND(cx, g.members, (epi_study_points){0});
        }
        EPI_APPEND(cx, g.members.items[g.group_of[i]], points->items[i]);
    }
    return g;
}

/* Whether cases that agree in one factor, or in none for -1, can differ in another. */
static bool is_free_of(const epi_study *study, int factor, int given) {
    const int both[] = {given, factor};
    return !study->factors.items[factor].is_drawn &&
           group(study->cx, &study->cases, both, 2).members.count >
               group(study->cx, &study->cases, both, 1).members.count;
}

static layout lay_out(const epi_study *study) {
    const epi_figure_order *order = study->order;
    const int count = study->factors.count;
    layout l = {study,
                study->cx,
                &study->cases,
                epi_study_factor_named(study, order->x),
                epi_study_factor_named(study, order->by),
                -1};
    if (order->x && l.along < 0) l.x_outcome = epi_study_outcome_named(study, order->x);
    for (int f = 0; f < count && l.along < 0; f++)
        if (f != l.by && is_free_of(study, f, -1)) l.along = f;
    for (int f = 0; f < count && l.along < 0; f++)
        if (study->factors.items[f].is_drawn) l.along = f;
    const bool is_listed = l.along >= 0 && !study->factors.items[l.along].is_drawn;
    if (!is_listed && !study->branches) l.points = &study->runs;
    for (int f = 0; f < count; f++) {
        if (f == l.along || f == l.by || !is_free_of(study, f, is_listed ? l.along : -1)) continue;
        if (l.by < 0)
            l.by = f;
        else if (is_free_of(study, f, l.by))
            EPI_APPEND(l.cx, l.apart, f);
    }
    return l;
}

static const char *level_name(epi_ctx *cx, const epi_study_point *p, int factor) {
    return isfinite(p->places[factor]) ? epi_number_label(cx, p->places[factor]) : p->texts[factor];
}

/* An axis with a place for each value of a factor. */
static epi_axis named_axis(const layout *l, int factor, const grouping *levels) {
    const int count = levels->members.count;
    const char **names = EPI_NEW(l->cx, const char *, count);
    for (int i = 0; i < count; i++)
        names[i] = level_name(l->cx, levels->members.items[i].items, factor);
    return (epi_axis){l->study->factors.items[factor].name,
                      .tight = true,
                      .from = -0.5,
                      .to = count - 0.5,
                      .names = names,
                      count};
}

/* Lines */

typedef struct {
    double along, x;
    int index; /* among the points of the panel */
} station;

static int by_station(const void *left, const void *right) {
    const station *a = left, *b = right;
    return a->along != b->along ? (a->along > b->along ? 1 : -1) : a->index - b->index;
}

/* Puts the points in order along the x axis, and describes that. */
static station *place_points(const layout *l, const epi_study_points *points, epi_axis *axis) {
    station *stations = EPI_NEW(l->cx, station, points->count);
    bool has_words = false;
    for (int i = 0; l->along >= 0 && i < points->count; i++)
        has_words |= !isfinite(points->items[i].places[l->along]);
    const grouping levels = has_words ? group(l->cx, points, &l->along, 1) : (grouping){0};
    double low = INFINITY, high = -INFINITY;
    bool is_whole = true;
    for (int i = 0; i < points->count; i++) {
        const epi_study_point *p = &points->items[i];
        const double along = has_words      ? levels.group_of[i]
                             : l->along < 0 ? i + 1
                                            : p->places[l->along];
        stations[i] = (station){along, l->x_outcome < 0 ? along : p->values[l->x_outcome], i};
        low = fmin(low, stations[i].x);
        high = fmax(high, stations[i].x);
        is_whole &= stations[i].x == rint(stations[i].x);
    }
    qsort(stations, (size_t)points->count, sizeof *stations, by_station);
    if (l->x_outcome >= 0)
        *axis = (epi_axis){l->study->outcomes.items[l->x_outcome].label};
    else if (has_words)
        *axis = named_axis(l, l->along, &levels);
    else
        *axis = (epi_axis){l->along < 0 ? "outcome" : l->study->factors.items[l->along].name,
                           l->along >= 0 && low > 0 && high >= 1000 * low &&
                               l->points != &l->study->runs,
                           .whole = is_whole};
    return stations;
}

static const char *series_name(const layout *l, const epi_study_point *first, epi_ints outcomes,
                               int index) {
    const epi_study_outcome *all = l->study->outcomes.items, *own = &all[outcomes.items[index]];
    bool are_kin = true;
    for (int i = 0; i < outcomes.count; i++)
        are_kin &= epi_same(all[outcomes.items[i]].family, own->family);
    const char *name = outcomes.count == 1 ? NULL : are_kin ? own->legend : own->name;
    if (l->by < 0) return name;
    const char *level = level_name(l->cx, first, l->by);
    return name ? epi_format(l->cx, "%s (%s)", level, name) : level;
}

static const char *label_of(const epi_study *study, epi_ints outcomes) {
    const epi_study_outcome *all = study->outcomes.items, *first = &all[outcomes.items[0]];
    for (int i = 1; i < outcomes.count; i++)
        if (!epi_same(all[outcomes.items[i]].family, first->family)) return NULL;
    return outcomes.count == 1 ? first->label : first->family;
}

static epi_panel lines(const layout *l, const epi_study_points *points, epi_ints outcomes) {
    epi_ctx *cx = l->cx;
    epi_panel panel = {.y = {label_of(l->study, outcomes)}, .for_print = true};
    const station *stations = place_points(l, points, &panel.x);
    const grouping by = group(cx, points, &l->by, 1);
    const bool joins = l->points == &l->study->cases && !l->study->branches && !panel.x.names;
    const int count = by.members.count * outcomes.count;
    series_list series = {0};
    for (int k = 0; k < count; k++) {
        const int line = k / outcomes.count, outcome = outcomes.items[k % outcomes.count];
        const double dodge = panel.x.names ? 0.5 * ((k + 0.5) / count - 0.5) : 0;
        point_list marks = {0}, ends = {0};
        const bool is_band = joins && l->x_outcome < 0 && points->count > by.members.count;
        bool has_intervals = false;
        for (const station *s = stations; s < stations + points->count; s++) {
            const epi_study_point *p = &points->items[s->index];
            if (by.group_of[s->index] != line) continue;
            const epi_point mark = {s->x + dodge, p->values[outcome]};
            const bool has_interval = p->low && !isnan(p->low[outcome]);
            EPI_APPEND(cx, marks, mark);
            has_intervals |= has_interval;
            if (!has_interval && !is_band) continue;
            EPI_APPEND(cx, ends, (epi_point){mark.x, has_interval ? p->low[outcome] : mark.y});
            EPI_APPEND(cx, ends, (epi_point){mark.x, has_interval ? p->high[outcome] : mark.y});
        }
        if (has_intervals)
            EPI_APPEND(
                cx, series,
                (epi_plot_series){NULL, is_band ? EPI_BAND : EPI_WHISKERS, ends.items, ends.count});
        const char *name =
            series_name(l, by.members.items[line].items, outcomes, k % outcomes.count);
        EPI_APPEND(
            cx, series,
            (epi_plot_series){name, joins ? EPI_MARKED_LINE : EPI_DOTS, marks.items, marks.count});
    }
    panel.series = series.items;
    panel.series_count = series.count;
    if (l->by >= 0) panel.legend_title = l->study->factors.items[l->by].name;
    return panel;
}

/* Other kinds of panel */

static epi_panel heat_map(const layout *l, const epi_study_points *points, int outcome) {
    const grouping columns = group(l->cx, points, &l->along, 1);
    const grouping rows = group(l->cx, points, &l->by, 1);
    const size_t width = (size_t)columns.members.count, cells = width * (size_t)rows.members.count;
    double *values = EPI_NEW(l->cx, double, cells);
    for (size_t i = 0; i < cells; i++) values[i] = NAN;
    for (int i = 0; i < points->count; i++)
        values[(size_t)rows.group_of[i] * width + (size_t)columns.group_of[i]] =
            points->items[i].values[outcome];
    epi_heat_map *map = EPI_NEW(l->cx, epi_heat_map, 1);
    *map = (epi_heat_map){values, {l->study->outcomes.items[outcome].label, .tight = true}};
    return (epi_panel){NULL, named_axis(l, l->along, &columns), named_axis(l, l->by, &rows),
                       .heat_map = map};
}

static epi_panel histogram(const layout *l, const epi_study_points *runs, int outcome) {
    const epi_study_point *const end = runs->items + runs->count;
    double low = INFINITY, high = -INFINITY;
    for (const epi_study_point *p = runs->items; p < end; p++) {
        if (!isfinite(p->values[outcome])) continue;
        low = fmin(low, p->values[outcome]);
        high = fmax(high, p->values[outcome]);
    }
    const int bins = (int)fmin(BINS, 4 + 1.5 * sqrt(runs->count));
    const double width = high / (bins - 1) - low / (bins - 1);
    const int count = width > 0 ? bins : low <= high;
    epi_point *bars = EPI_NEW(l->cx, epi_point, bins);
    for (int i = 0; i < count; i++) bars[i].x = i ? low + i * width : low;
    for (const epi_study_point *p = runs->items; p < end; p++)
        if (isfinite(p->values[outcome]))
            bars[(int)fmin(count - 1, rint(p->values[outcome] / width - low / width))].y +=
                100.0 / runs->count;
    epi_plot_series *series = EPI_NEW(l->cx, epi_plot_series, 1);
    *series = (epi_plot_series){NULL, EPI_BARS, bars, count};
    return (epi_panel){NULL, {l->study->outcomes.items[outcome].label}, {"% of runs"}, series, 1};
}

/* The whole */

static bool is_histogram(const layout *l) {
    return l->along < 0 && l->x_outcome < 0 && !l->study->branches;
}

static bool is_heat_map(const layout *l) {
    return l->study->order->heat_map && l->along >= 0 && l->by >= 0;
}

/* Kin share a panel, unless lines stand for a factor. */
static panel_list choose_panels(const layout *l) {
    const epi_study *study = l->study;
    const epi_study_outcome *all = study->outcomes.items;
    const epi_figure_order *order = study->order;
    const bool has_lines = !is_histogram(l) && !is_heat_map(l);
    epi_ints noted = epi_study_outcomes_of_note(study);
    const bool is_dull = !noted.count;
    for (int i = 0; is_dull && l->points->count && i < study->outcomes.count; i++)
        if (!all[i].rank && !isnan(l->points->items->values[i])) EPI_APPEND(l->cx, noted, i);
    panel_list panels = {0};
    for (int i = 0, ordered = 0, next = 0; i < noted.count; i++) {
        bool joins = false;
        if (order->panels.count) {
            joins = i < next;
            if (!joins) next += order->panels.items[ordered++].count;
        } else if (panels.count && l->by < 0) {
            const epi_ints last = panels.items[panels.count - 1];
            joins = last.count < MOST_KIN &&
                    epi_same(all[last.items[0]].family, all[noted.items[i]].family);
        }
        if (!joins || !has_lines) EPI_APPEND(l->cx, panels, (epi_ints){0});
        EPI_APPEND(l->cx, panels.items[panels.count - 1], noted.items[i]);
    }
    return panels;
}

static const char *title_of(const layout *l, const epi_study_point *p) {
    epi_text title = {.cx = l->cx};
    for (int i = 0; i < l->apart.count; i++)
        epi_text_printf(&title, "%s%s = %s", i ? ", " : "",
                        l->study->factors.items[l->apart.items[i]].name,
                        level_name(l->cx, p, l->apart.items[i]));
    return title.chars;
}

static bool has_same_legend(const epi_panel *a, const epi_panel *b) {
    return a->legend_title && b->legend_title && a->y.label && b->y.label &&
           a->series_count == b->series_count && !strchr(a->series[a->series_count - 1].name, '(');
}

epi_study_figure epi_study_draw(const epi_study *study, int most, bool stacked) {
    epi_study_figure figure = {0};
    if (!study->cases.count) return figure;
    layout l = lay_out(study);
    if (is_histogram(&l) && l.by >= 0) EPI_APPEND(l.cx, l.apart, l.by);
    const panel_list panels = choose_panels(&l);
    const grouping sets = group(l.cx, l.points, l.apart.items, l.apart.count);
    for (int i = 0; i < panels.count; i++)
        for (int j = 0; j < sets.members.count; j++) {
            const int done = figure.panels.count;
            const bool is_enough =
                !study->order->panels.count && i && done - j + sets.members.count > most;
            if (is_enough || done == MOST_PANELS) {
                figure.left_out++;
                continue;
            }
            const epi_study_points *points = &sets.members.items[j];
            const epi_ints outcomes = panels.items[i];
            epi_panel panel = is_histogram(&l)  ? histogram(&l, points, outcomes.items[0])
                              : is_heat_map(&l) ? heat_map(&l, points, outcomes.items[0])
                                                : lines(&l, points, outcomes);
            panel.title = title_of(&l, points->items);
            epi_order_apply(study->order, &panel);
            epi_panel *above = stacked && done ? &figure.panels.items[done - 1] : NULL;
            if (above && !is_histogram(&l)) above->x.label = NULL;
            panel.no_legend = above && has_same_legend(above, &panel);
            EPI_APPEND(l.cx, figure.panels, panel);
        }
    return figure;
}

void epi_study_save(const epi_study *study, epi_stream *out, const char *name) {
    const epi_figure_order *order = study->order;
    const double room = order->size.height ? order->size.height / PANEL_HEIGHT : FEW_PANELS;
    const epi_study_figure figure = epi_study_draw(study, (int)fmin(room, FEW_PANELS), true);
    epi_panel *first = figure.panels.items;
    if (first && order->title)
        first->title = first->title ? epi_format(study->cx, "%s: %s", order->title, first->title)
                                    : order->title;
    if (figure.left_out && figure.panels.count == MOST_PANELS)
        epi_warn(study->cx, NULL, "%s lacks %d further panels; vary fewer parameters",
                 out->file->path, figure.left_out);
    epi_figure_save(out, name, first, figure.panels.count,
                    order->size.width ? order->size : (epi_size){EPI_COLUMN_WIDTH});
}
