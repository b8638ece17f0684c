/* The engine under a stepper that keeps the states itself, and says where to look. */
#include "directors/continuous/engine/reactions.h"
#include "kernel/tape/graph.h"
#include "kernel/tape/switches.h"

enum { MOST_SKIPPED_IN_A_ROW = 32 };

static double present_state(const void *engine, int i) {
    const epi_engine *e = engine;
    return e->lazy->state(e, i, false);
}

/* Skipping */

bool epi_lazy_moves(const epi_engine *e, const epi_channel *c) {
    const epi_symbolic w = epi_lower_channel(e->lowering, c);
    return w.kind == EPI_UNKNOWN || w.array ||
           (w.term && epi_tape_at(e->lowering->tape, w.term)->varies);
}

static bool only_computes(const epi_engine *e, int rank) {
    const epi_lowered_child *child = e->lowering->children[rank];
    const epi_slot *slot = &e->plan->schedule.slots[rank];
    return !child->unlowered && !child->variable_count && !child->watchers.count &&
           !child->alarms.count && !child->pasts.count && !child->clocks.count && !slot->cyclic;
}

/* The longest chain that would be skipped from a child on, or 0 if it cannot be. */
static int height_of(const epi_engine *e, int rank, const int *heights) {
    const epi_slot *slot = &e->plan->schedule.slots[rank];
    int height = only_computes(e, rank);
    for (int i = 0; height && i < slot->outputs.count; i++) {
        const epi_channel *c = &e->self->run->channels[slot->outputs.items[i]];
        if (!epi_lazy_moves(e, c)) continue;
        const int next =
            c->reader == e->self || slot->has_late_input ? 0 : heights[c->reader->rank];
        if (!next || next >= height) height = next && next < MOST_SKIPPED_IN_A_ROW ? next + 1 : 0;
    }
    return height;
}

/* It takes two rounds, since the reader of a late input may come first. */
static int *find_heights(const epi_engine *e) {
    int *heights = EPI_NEW(e->self->cx, int, e->self->child_count);
    for (int round = 0; round < 2; round++)
        for (int position = e->self->child_count - 1; position >= 0; position--)
            heights[epi_engine_rank_at(e, position)] =
                height_of(e, epi_engine_rank_at(e, position), heights);
    return heights;
}

static void skip(const epi_engine *e, int rank, epi_bitset *skipped) {
    if (epi_bitset_has(skipped, rank)) return;
    epi_bitset_add(skipped, rank);
    const epi_ints *outputs = &e->plan->schedule.slots[rank].outputs;
    for (int i = 0; i < outputs->count; i++) {
        const epi_channel *c = &e->self->run->channels[outputs->items[i]];
        if (epi_lazy_moves(e, c)) skip(e, c->reader->rank, skipped);
    }
}

bool epi_lazy_skip(const epi_engine *e, const epi_channel *c, epi_bitset *skipped) {
    if (!e->lazy->can_skip[c->reader->rank] || !epi_lazy_moves(e, c)) return false;
    skip(e, c->reader->rank, skipped);
    return true;
}

/* States */

void epi_engine_be_lazy(epi_engine *e, double (*state)(const epi_engine *e, int i, bool at_start)) {
    epi_ctx *cx = e->self->cx;
    epi_lazy *lazy = e->lazy = EPI_NEW(cx, epi_lazy, 1);
    *lazy = (epi_lazy){.state = state,
                       .suspects = epi_bitset_new(cx, e->watches.count + e->alarms.count),
                       .alarms = EPI_NEW(cx, epi_ints, e->self->child_count),
                       .can_skip = find_heights(e),
                       .skipped = epi_bitset_new(cx, e->self->child_count)};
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

void epi_lazy_arm_watch(epi_engine *e, int watch, unsigned side) {
    const epi_watches *w = &e->watches;
    const epi_watcher *watcher = epi_watcher_at(e, watch);
    if (side != EPI_ABOVE && side != EPI_BELOW) return;
    if (watcher->direction == (side == EPI_ABOVE ? EPI_RISING : EPI_FALLING)) return;
    const double previous =
        e->self->children[w->rank[watch]]->asleep ? w->previous[watch] : watcher->watch->previous;
    const unsigned seen = epi_side_of(previous - epi_engine_read(e, w->level[watch]));
    if (seen == EPI_ON ||
        (seen != side && seen != EPI_NOWHERE && watcher->direction != EPI_EITHER_WAY))
        epi_lazy_place_watch(e, watch, side);
}

void epi_lazy_arm_child(epi_engine *e, int rank) {
    const epi_watches *w = &e->watches;
    epi_engine_compute(e, EPI_EVALUATE_ALL);
    for (int i = w->first[rank]; i < w->first[rank] + e->lowering->children[rank]->watchers.count;
         i++)
        epi_lazy_arm_watch(
            e, i, epi_side_of(epi_engine_read(e, w->input[i]) - epi_engine_read(e, w->level[i])));
}

void epi_lazy_suspect_child(epi_engine *e, int rank) {
    epi_lazy *lazy = e->lazy;
    for (int i = 0; i < e->lowering->children[rank]->watchers.count; i++)
        epi_bitset_add(&lazy->suspects, e->watches.first[rank] + i);
    for (int i = 0; i < lazy->alarms[rank].count; i++)
        epi_bitset_add(&lazy->suspects, e->watches.count + lazy->alarms[rank].items[i]);
}

static bool has_gone_off(const epi_engine *e, int guard) {
    const epi_watches *w = &e->watches;
    if (guard >= w->count) return epi_engine_read(e, e->alarms.condition[guard - w->count]) != 0;
    return epi_has_reached(w->previous[guard], epi_engine_read(e, w->input[guard]),
                           epi_engine_read(e, w->level[guard]));
}

static int rank_of(const epi_engine *e, int guard) {
    return guard < e->watches.count ? e->watches.rank[guard]
                                    : e->alarms.rank[guard - e->watches.count];
}

void epi_lazy_wake_alarmed(epi_engine *e, epi_extent extent) {
    const int guards =
        e->watches.count + (extent == EPI_EVALUATE_ALL ? e->alarms.count : e->alarms.shaping);
    EPI_FOR_EACH_BIT (i, &e->lazy->suspects)
        if (i < guards && has_gone_off(e, i)) epi_engine_alert(e, rank_of(e, i), i, extent);
}

void epi_lazy_find_causes(epi_engine *e, epi_causes *causes) {
    EPI_FOR_EACH_BIT (i, &e->lazy->suspects)
        if (has_gone_off(e, i)) epi_add_cause(causes, (epi_cause){rank_of(e, i), -1, i});
}

/* The child of an alarm that is true is awake, and is suspected again as it falls asleep. */
void epi_lazy_commit(epi_engine *e) {
    const epi_watches *w = &e->watches;
    EPI_FOR_EACH_BIT (i, &e->lazy->suspects) {
        if (i < w->count) w->previous[i] = epi_engine_read(e, w->input[i]);
        epi_bitset_remove(&e->lazy->suspects, i);
    }
}
