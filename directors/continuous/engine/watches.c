/* Looking at the watches and alarms of sleepers.
 *
 * A compatible solver finds a crossing by overshooting it again and again. A detector does nothing
 * in those attempts but object, so the engine objects for it, and its child can sleep on. */
#include "directors/continuous/engine/reactions.h"

#include "kernel/base/simd.h"
#include "kernel/tape/graph.h"

static int alarms_in(const epi_engine *e, epi_extent extent) {
    return extent == EPI_EVALUATE_ALL ? e->alarms.count : e->alarms.shaping;
}

EPI_INLINE int add_suspects(const epi_watches *w, const double *r, int i, int end, int count) {
    for (; i < end; i++)
        if ((w->previous[i] - w->levels[i]) * (r[w->input[i]] - w->levels[i]) <= 0)
            w->suspects[count++] = i;
    return count;
}

/* Returns how many. Most blocks of watches are cleared at once. */
EPI_WIDE static int find_suspects(const epi_watches *watches, const double *r) {
    enum { BLOCK = 4 * EPI_LANES };
    const epi_watches w = *watches;
    if (w.levels_change) epi_gather(w.levels, r, w.level, w.count);
    int count = 0, i = 0;
    for (; i + BLOCK <= w.count; i += BLOCK) {
        epi_lane_bits reached = {0};
#pragma GCC unroll 4
        for (int j = i; j < i + BLOCK; j += EPI_LANES) {
            const epi_lanes level = EPI_LANES_AT(w.levels + j);
            reached |=
                (EPI_LANES_AT(w.previous + j) - level) * (EPI_LANES_FROM(r, w.input + j) - level) <=
                0;
        }
        if (reached[0] | reached[1] | reached[2] | reached[3])
            count = add_suspects(&w, r, i, i + BLOCK, count);
    }
    return add_suspects(&w, r, i, w.count, count);
}

static int next_alarm(const epi_engine *e, int i, int count) {
    const double *r = e->registers.values;
    const int *conditions = e->alarms.condition;
    while (i + EPI_LANES <= count &&
           !(epi_bits_of(r[conditions[i]]) | epi_bits_of(r[conditions[i + 1]]) |
             epi_bits_of(r[conditions[i + 2]]) | epi_bits_of(r[conditions[i + 3]])))
        i += EPI_LANES;
    while (i < count && !(r[conditions[i]] > 0)) i++;
    return i;
}

static epi_watch watch_at(const epi_engine *e, int i) {
    return (epi_watch){e->watches.previous[i], e->registers.values[e->watches.input[i]]};
}

static double level_at(const epi_engine *e, int i) {
    return e->registers.values[e->watches.level[i]];
}

double epi_watch_landing_size(const epi_engine *e, int i) {
    return epi_landing_size(watch_at(e, i), level_at(e, i), epi_watcher_at(e, i)->tolerance,
                            e->state->step.size);
}

typedef enum { UNMOVED, OVERSHOT, ROUSED } reaction;

static reaction reaction_of(const epi_engine *e, int i) {
    const epi_watcher *watcher = epi_watcher_at(e, i);
    const epi_watch u = watch_at(e, i);
    const double level = level_at(e, i);
    const epi_step *step = &e->state->step;
    if (!watcher->overshot) return epi_has_reached(u.previous, u.latest, level) ? ROUSED : UNMOVED;
    if (!epi_has_crossed(u, level, watcher->direction)) return UNMOVED;
    const bool is_attempt = step->stage > 0 && step->size != 0 && !step->locates;
    return is_attempt && fabs(u.latest - level) >= watcher->tolerance ? OVERSHOT : ROUSED;
}

static void note_overshoot(epi_engine *e, int i) {
    *epi_watcher_at(e, i)->overshot = true;
    epi_bitset_add(&e->watches.overshot, i);
}

bool epi_engine_sleeps_through(epi_engine *e) {
    const epi_watches *w = &e->watches;
    if (next_alarm(e, 0, e->alarms.shaping) < e->alarms.shaping) return false;
    const int count = w->count ? find_suspects(w, e->registers.values) : 0;
    for (int k = 0; k < count; k++)
        if (reaction_of(e, w->suspects[k]) == ROUSED) return false;
    for (int k = 0; k < count; k++)
        if (reaction_of(e, w->suspects[k]) == OVERSHOT) note_overshoot(e, w->suspects[k]);
    return true;
}

/* Nested directors pass a size on as it is, unless it is out of range. */
static void wake_unusual_objectors(epi_engine *e) {
    EPI_FOR_EACH_BIT (i, &e->watches.overshot) {
        const double size = epi_watch_landing_size(e, i);
        if (!(size >= e->self->run->resolution && size < e->state->step.size))
            epi_engine_wake(e, e->watches.rank[i]);
    }
}

void epi_engine_wake_alarmed(epi_engine *e, epi_extent extent) {
    const epi_watches *w = &e->watches;
    const int alarms = alarms_in(e, extent);
    for (int i = next_alarm(e, 0, alarms); i < alarms; i = next_alarm(e, i + 1, alarms))
        epi_engine_alert(e, e->alarms.rank[i], w->count + i, extent);
    const int count = w->are_settled ? 0 : find_suspects(w, e->registers.values);
    for (int k = 0; k < count; k++)
        if (reaction_of(e, w->suspects[k]) == ROUSED)
            epi_engine_alert(e, w->rank[w->suspects[k]], w->suspects[k], extent);
    /* The tape is sure to be right only while no child that shapes steps is awake. */
    for (int k = 0; k < count; k++) {
        if (reaction_of(e, w->suspects[k]) != OVERSHOT) continue;
        if (e->awake.shapers)
            epi_engine_wake(e, w->rank[w->suspects[k]]);
        else
            note_overshoot(e, w->suspects[k]);
    }
    if (extent == EPI_EVALUATE_ALL) wake_unusual_objectors(e);
}

void epi_engine_find_causes(epi_engine *e, epi_causes *causes) {
    const epi_watches *w = &e->watches;
    const int count = w->count && !w->are_settled ? find_suspects(w, e->registers.values) : 0;
    for (int k = 0; k < count; k++)
        if (reaction_of(e, w->suspects[k]) == ROUSED)
            epi_add_cause(causes, (epi_cause){w->rank[w->suspects[k]], -1, w->suspects[k]});
    const int alarms = e->alarms.count;
    for (int i = next_alarm(e, 0, alarms); i < alarms; i = next_alarm(e, i + 1, alarms))
        epi_add_cause(causes, (epi_cause){e->alarms.rank[i], -1, w->count + i});
}
