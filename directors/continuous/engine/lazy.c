/* The engine under a stepper that keeps the states itself, and says where to look. */
#include "directors/continuous/engine/engine.h"
#include "kernel/tape/switches.h"

static double present_state(const void *engine, int i) {
    const epi_engine *e = engine;
    return e->lazy->state(e, i, false);
}

void epi_engine_be_lazy(epi_engine *e, double (*state)(const epi_engine *e, int i, bool at_start)) {
    epi_ctx *cx = e->self->cx;
    epi_lazy *lazy = e->lazy = EPI_NEW(cx, epi_lazy, 1);
    *lazy = (epi_lazy){.state = state,
                       .suspects = epi_bitset_new(cx, e->watches.count + e->alarms.count),
                       .alarms = EPI_NEW(cx, epi_ints, e->self->child_count)};
    for (int i = 0; i < e->alarms.count; i++) EPI_APPEND(cx, lazy->alarms[e->alarms.rank[i]], i);
    epi_registers_on_demand(cx, &e->registers, e->lowering->tape, present_state, e);
    epi_engine_moved(e);
}

void epi_lazy_fetch(const epi_engine *e, int state) {
    e->states.trial[state] = e->lazy->state(e, state, false);
    e->states.committed[state] = e->lazy->state(e, state, true);
}

/* Watches and alarms */

void epi_lazy_place_watch(epi_engine *e, int watch, unsigned side) {
    const epi_watches *w = &e->watches;
    const int rank = w->rank[watch];
    const double level = epi_engine_read(e, w->level[watch]), away = 1 + fabs(level);
    if (side == EPI_NOWHERE) return;
    const double seen = side == EPI_ON ? level : side == EPI_ABOVE ? level + away : level - away;
    if (e->self->children[rank]->asleep)
        w->previous[watch] = seen;
    else
        epi_watcher_at(e, watch)->watch->previous = seen;
}

void epi_lazy_arm_watch(epi_engine *e, int watch) {
    epi_watches *w = &e->watches;
    const epi_direction direction = epi_watcher_at(e, watch)->direction;
    epi_engine_compute(e, EPI_EVALUATE_ALL);
    const double input = epi_engine_read(e, w->input[watch]), level = epi_engine_read(e, w->level[watch]);
    if (input == level || isnan(input - w->previous[watch])) return;
    if (w->previous[watch] == level || direction == (input > level ? EPI_FALLING : EPI_RISING)) w->previous[watch] = input;
}

void epi_lazy_suspect_child(epi_engine *e, int rank) {
    epi_lazy *lazy = e->lazy;
    for (int i = 0; i < e->lowering->children[rank].watchers.count; i++)
        epi_bitset_add(&lazy->suspects, e->watches.first[rank] + i);
    for (int i = 0; i < lazy->alarms[rank].count; i++)
        epi_bitset_add(&lazy->suspects, e->watches.count + lazy->alarms[rank].items[i]);
}

void epi_lazy_wake_alarmed(epi_engine *e, epi_extent extent) {
    const epi_watches *w = &e->watches;
    const int alarms = extent == EPI_EVALUATE_ALL ? e->alarms.count : e->alarms.shaping;
    EPI_FOR_EACH_BIT (i, &e->lazy->suspects) {
        const int alarm = i - w->count;
        if (alarm < 0 && epi_has_reached(w->previous[i], epi_engine_read(e, w->input[i]),
                                         epi_engine_read(e, w->level[i])))
            epi_engine_wake(e, w->rank[i]);
        if (alarm >= 0 && alarm < alarms && epi_engine_read(e, e->alarms.condition[alarm]) != 0)
            epi_engine_wake(e, e->alarms.rank[alarm]);
    }
}

/* The child of an alarm that is true is awake, and is suspected again as it falls asleep. */
void epi_lazy_commit(epi_engine *e) {
    const epi_watches *w = &e->watches;
    EPI_FOR_EACH_BIT (i, &e->lazy->suspects) {
        if (i < w->count) w->previous[i] = epi_engine_read(e, w->input[i]);
        epi_bitset_remove(&e->lazy->suspects, i);
    }
}
