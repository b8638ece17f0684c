/* Which outcomes of a study are meant, and which are worth showing. */
#include "output/study/study.h"

#include "output/figure/scale.h"

int epi_study_factor_named(const epi_study *study, const char *name) {
    for (int i = 0; name && i < study->factors.count; i++)
        if (epi_same(study->factors.items[i].name, name)) return i;
    return -1;
}

int epi_study_outcome_named(const epi_study *study, const char *name) {
    epi_near near = {.wanted = name};
    const char *first_channel = epi_format(study->cx, "%s[0]", name);
    for (int i = 0; i < study->outcomes.count; i++)
        if (epi_same(study->outcomes.items[i].name, name)) return i;
    for (int i = 0; i < study->outcomes.count; i++) {
        const epi_study_outcome *o = &study->outcomes.items[i];
        if (!o->rank && (epi_same(o->legend, name) || epi_same(o->legend, first_channel))) return i;
        epi_near_offer(&near, o->name);
        if (!o->rank) epi_near_offer(&near, o->legend);
    }
    const char *hint = epi_near_hint(study->cx, &near);
    epi_raise_at(study->cx, EPI_FAULT_USAGE, NULL, "there is no outcome '%s' to draw%s", name,
                 *hint ? hint : "; name a column of the table");
}

void epi_study_check(const epi_study *study) {
    const epi_figure_order *order = study->order;
    const int x = epi_study_factor_named(study, order->x);
    const int by = epi_study_factor_named(study, order->by);
    int listed = 0;
    for (int i = 0; i < study->factors.count; i++) listed += !study->factors.items[i].is_drawn;
    if (order->x && x < 0) epi_study_outcome_named(study, order->x);
    if (order->by && (by < 0 || by == x || study->factors.items[by].is_drawn))
        epi_raise_at(study->cx, EPI_FAULT_USAGE, NULL,
                     "no lines can be drawn by '%s'; name a parameter that is varied over a list "
                     "or a range, and is not on the x axis",
                     order->by);
    if (order->heat_map && (listed < 2 || study->branches ||
                            (order->x && (x < 0 || study->factors.items[x].is_drawn))))
        epi_raise_at(study->cx, EPI_FAULT_USAGE, NULL,
                     "a heat map needs a sweep of two parameters, each over a list or a range");
    for (int i = 0; i < order->panels.count; i++)
        for (int j = 0; j < order->panels.items[i].count; j++)
            epi_study_outcome_named(study, order->panels.items[i].items[j]);
}

static const epi_study_points *points_of(const epi_study *study) {
    return study->cases.count > 1 || !study->runs.count ? &study->cases : &study->runs;
}

static epi_range range_of(const epi_study_points *points, int outcome) {
    epi_range r = {.low = INFINITY, .high = -INFINITY};
    for (int i = 0; i < points->count; i++) {
        r.low = fmin(r.low, points->items[i].values[outcome]);
        r.high = fmax(r.high, points->items[i].values[outcome]);
    }
    return r;
}

/* What is far smaller than its neighbours, which are its kin, is a zero with rounding errors. */
bool epi_study_varies(const epi_study *study, int outcome) {
    enum { NEIGHBOURS = 8 };
    const epi_range own = range_of(points_of(study), outcome);
    if (epi_is_level(own.low, own.high)) return false;
    const epi_study_outcome *all = study->outcomes.items;
    for (int i = outcome > NEIGHBOURS ? outcome - NEIGHBOURS : 0;
         i <= outcome + NEIGHBOURS && i < study->outcomes.count; i++) {
        if (!epi_same(all[i].family, all[outcome].family) &&
            !epi_same(all[i].legend, all[outcome].legend))
            continue;
        const epi_range other = range_of(points_of(study), i);
        if (own.high - own.low < 1e-11 * fmax(-other.low, other.high)) return false;
    }
    return true;
}

static bool repeats(const epi_study *study, epi_ints earlier, int outcome) {
    const epi_study_points *points = points_of(study);
    const epi_study_outcome *all = study->outcomes.items;
    for (int i = 0; all[outcome].rank && i < earlier.count; i++) {
        bool is_same = epi_same(all[earlier.items[i]].legend, all[outcome].legend);
        for (const epi_study_point *p = points->items; is_same && p < points->items + points->count;
             p++) {
            const double a = p->values[outcome], b = p->values[earlier.items[i]];
            is_same = epi_is_level(fmin(a, b), fmax(a, b));
        }
        if (is_same) return true;
    }
    return false;
}

epi_ints epi_study_outcomes_of_note(const epi_study *study) {
    const epi_figure_order *order = study->order;
    epi_ints found = {0};
    for (int i = 0; i < order->panels.count; i++)
        for (int j = 0; j < order->panels.items[i].count; j++)
            EPI_APPEND(study->cx, found,
                       epi_study_outcome_named(study, order->panels.items[i].items[j]));
    for (int rank = -1, seen = 0; !order->panels.count && seen < study->outcomes.count; rank++)
        for (int i = 0; i < study->outcomes.count; i++) {
            if (study->outcomes.items[i].rank != rank) continue;
            seen++;
            if (epi_study_varies(study, i) && !repeats(study, found, i))
                EPI_APPEND(study->cx, found, i);
        }
    return found;
}
