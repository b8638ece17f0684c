/* Compiling an instant: going through its microsteps as the engine would, on a tracer. */
#include "directors/continuous/engine/reactions.h"
#include "kernel/run/forecast.h"
#include "kernel/tape/graph.h"
#include "kernel/trace/tracer.h"

enum { MOST_MICROSTEPS = 12, MOST_VISITED = 256, MOST_TERMS = 8192 };

typedef struct {
    epi_engine *e;
    epi_tracer *t;
    /* The children that would be awake, by their positions in those two orders. */
    epi_bitset firing, committing;
    int visited;
    int news;           /* a count that grows whenever a child is visited or skipped */
    epi_bitset skipped; /* by rank: see epi_lazy */
    int reviews;
    epi_arena scratch;
    const epi_causes *causes;
    epi_instant *result;
} tracing;

/* Effects */

typedef struct {
    const epi_engine *e;
    epi_changes changes;
} child_changes;

static void begin_microstep(const epi_effect *effect, double value, epi_time now) {
    const epi_engine *e = effect->target;
    epi_run *run = e->self->run;
    run->sampler = NULL;
    if (epi_list_count(&run->forecasts)) epi_forecast_release(run, now);
    e->self->inside->now.microstep = effect->numbers[0];
    e->state->size = 0;
}

static void review(const epi_effect *effect, double value, epi_time now) {
    const epi_engine *e = effect->target;
    e->stepper->review(e->self);
}

static void note_event(const epi_effect *effect, double value, epi_time now) {
    epi_actor *root = effect->target;
    epi_note_child_event(root, root + effect->numbers[0], now);
}

static void set_leaf(const epi_effect *effect, double value, epi_time now) {
    epi_registers_set(effect->target, effect->numbers[0], value);
}

static void set_state(const epi_effect *effect, double value, epi_time now) {
    epi_engine_set_state(effect->target, effect->numbers[0], value);
}

static void take_changes(const epi_effect *effect, double value, epi_time now) {
    const child_changes *c = effect->target;
    c->e->stepper->take_some_changes(c->e->self, &c->changes);
}

static void suspect(const epi_effect *effect, double value, epi_time now) {
    epi_lazy_suspect_child(effect->target, effect->numbers[0]);
}

/* Signals */

static const epi_slot *slot_of(const tracing *g, int rank) {
    return &g->e->plan->schedule.slots[rank];
}

static epi_symbolic predicted(const tracing *g, const epi_channel *c) {
    return epi_tracer_import(g->t, epi_lower_channel(g->e->lowering, c));
}

static void predict(const tracing *g, const epi_channel *c) {
    g->t->l.symbolics[c->index - g->t->l.first_receiver] = predicted(g, c);
}

/* Until it has had its turn, its outputs are the tape's. */
static void visit(tracing *g, int rank) {
    const epi_slot *slot = slot_of(g, rank);
    if (epi_bitset_has(&g->firing, slot->position)) return;
    epi_bitset_add(&g->firing, slot->position);
    epi_bitset_add(&g->committing, slot->commit_position);
    g->news++;
    for (int i = 0; i < slot->outputs.count; i++)
        predict(g, &g->e->self->run->channels[slot->outputs.items[i]]);
    g->t->is_spoilt |= slot->cyclic || ++g->visited > MOST_VISITED;
}

static void fill_inputs(tracing *g, const epi_actor *child) {
    const epi_engine *e = g->e;
    for (const epi_channel *c = child->inputs; c < child->inputs + child->input_count; c++) {
        const int source = e->plan->schedule.sources[c->index - e->self->unit->first_receiver];
        if (source >= 0 && epi_bitset_has(&g->firing, slot_of(g, source)->position)) continue;
        predict(g, c);
        if (source >= 0 && epi_bitset_has(&g->skipped, source) && epi_lazy_moves(e, c))
            visit(g, source);
    }
}

static void visit_surprised(tracing *g, const epi_ints *receivers) {
    for (int i = 0; i < receivers->count; i++) {
        const epi_channel *c = &g->e->self->run->channels[receivers->items[i]];
        const epi_symbolic sent = epi_lower_channel(&g->t->l, c), expected = predicted(g, c);
        if (epi_symbolic_is_same(sent, expected)) continue;
        const bool are_numbers = sent.kind == EPI_DOUBLE && expected.kind == EPI_DOUBLE;
        const bool was_skipped = epi_bitset_has(&g->skipped, c->reader->rank);
        if (!(are_numbers && g->e->lazy && epi_lazy_skip(g->e, c, &g->skipped)))
            visit(g, c->reader->rank);
        else
            g->news += !was_skipped;
    }
}

static bool goes_on(const tracing *g) {
    g->t->is_spoilt |= epi_tape_size(g->t->l.tape) > MOST_TERMS;
    return !g->t->is_spoilt;
}

/* A microstep. A child that a late input surprises has missed its turn, so all go again. */

static void fire(tracing *g) {
    for (int known = -1; known != g->news;) {
        known = g->news;
        EPI_FOR_EACH_BIT (position, &g->firing) {
            const int rank = epi_engine_rank_at(g->e, position);
            if (!goes_on(g)) return;
            fill_inputs(g, g->e->self->children[rank]);
            epi_tracer_visit(g->t, g->e->self->children[rank], false);
            visit_surprised(g, &slot_of(g, rank)->outputs);
        }
    }
}

/* As epi_note_request does, in each Continuous director on the way out. */
static void note(const tracing *g, const epi_actor *a) {
    epi_symbolic *is_noted = epi_trace_note(&g->t->l, a);
    if (is_noted->kind || epi_domain_of(a) != EPI_DOMAIN_CONTINUOUS || !epi_makes_events(a)) return;
    is_noted->kind = EPI_BOOL;
    epi_trace_effect(&g->t->l, (epi_effect){note_event, g->e->self, {(int)(a - g->e->self)}}, 0);
}

static bool is_watchful(const epi_causes *causes, int rank) {
    for (int i = 0; i < causes->count; i++)
        if (causes->items[i].rank == rank && causes->items[i].guard >= 0) return true;
    return false;
}

static void commit(tracing *g) {
    epi_tracer *t = g->t;
    EPI_FOR_EACH_BIT (position, &g->committing) {
        epi_actor *child = g->e->self->children[g->e->plan->schedule.committing[position]];
        const int requests = t->summonses.count;
        if (!goes_on(g)) return;
        t->previous = g->e->watches.previous + g->e->watches.first[child->rank];
        t->knows_previous = !g->e->lazy || is_watchful(g->causes, child->rank);
        epi_tracer_visit(t, child, true);
        for (int i = requests; i < t->summonses.count; i++) {
            const epi_actor *by = t->summonses.items[i].by;
            for (; by != g->e->self; by = by->parent) note(g, by);
        }
    }
    for (int rank = 0; t->has_shared_change && goes_on(g) && rank < g->e->self->child_count; rank++)
        visit(g, rank);
}

static bool has_changed(const epi_cell *cell) {
    return cell->load.type != EPI_FIELD_NOTE && !epi_symbolic_is_same(cell->value, cell->stored);
}

static bool is_on_tape(const epi_cell *cell) { return cell->state || cell->leaf; }

/* Whether the stepper has to see the changes so far: it looks for a bounce as soon as a state
 * jumps, or else stops each part that a change reaches. */
static bool concerns_stepper(const tracing *g) {
    for (int i = 0; i < g->t->cells.count; i++) {
        const epi_cell *cell = g->t->cells.items[i];
        if (has_changed(cell) && (g->e->lazy ? is_on_tape(cell) : cell->state && cell->stored.term))
            return true;
    }
    return false;
}

static void store(const tracing *g, epi_cell *cell) {
    epi_engine *e = g->e;
    epi_lowering *l = &g->t->l;
    EPI_FOR_EACH_BIT (position, &g->firing)
        g->t->is_spoilt |=
            epi_tracer_breaks_assumption(g->t, cell, epi_engine_rank_at(e, position));
    epi_load place = cell->load;
    place.kind = (uint8_t)cell->value.kind;
    epi_trace_effect(
        l, cell->state ? (epi_effect){set_state, e, {cell->state - 1}} : epi_store_effect(&place),
        cell->value.term);
    if (cell->leaf)
        epi_trace_effect(l, (epi_effect){set_leaf, &e->registers, {cell->leaf}}, cell->value.term);
}

static void hand_over(const tracing *g, int rank) {
    epi_ctx *cx = g->e->self->cx;
    epi_lowering *l = &g->t->l;
    epi_changes changes = {rank};
    for (int i = 0; i < g->t->cells.count; i++) {
        const epi_cell *cell = g->t->cells.items[i];
        if (!has_changed(cell) || cell->writer != rank) continue;
        if (cell->state) EPI_APPEND(cx, changes.states, cell->state - 1);
        if (cell->leaf) EPI_APPEND(cx, changes.leaves, cell->leaf);
    }
    if (!changes.states.count && !changes.leaves.count) return;
    changes.states.items =
        epi_trace_keep(l, changes.states.items, (size_t)changes.states.count * sizeof(int));
    changes.leaves.items =
        epi_trace_keep(l, changes.leaves.items, (size_t)changes.leaves.count * sizeof(int));
    const child_changes all = {g->e, changes};
    epi_trace_effect(l, (epi_effect){take_changes, epi_trace_keep(l, &all, sizeof all)}, 0);
}

/* Taking changes may move the watches of sleepers, so those come last. */
static void store_changes(const tracing *g) {
    epi_cell **cells = g->t->cells.items;
    const int count = g->t->cells.count;
    for (int i = 0; i < count; i++)
        if (has_changed(cells[i]) && is_on_tape(cells[i])) store(g, cells[i]);
    if (g->e->lazy)
        EPI_FOR_EACH_BIT (position, &g->firing) hand_over(g, epi_engine_rank_at(g->e, position));
    for (int i = 0; i < count; i++) {
        if (has_changed(cells[i]) && !is_on_tape(cells[i])) store(g, cells[i]);
        cells[i]->stored = cells[i]->value;
    }
}

/* As they would be on falling asleep. */
static void suspect_visited(const tracing *g) {
    EPI_FOR_EACH_BIT (position, &g->firing) {
        const int rank = epi_engine_rank_at(g->e, position);
        const epi_lowered_child *child = g->e->lowering->children[rank];
        if (child->watchers.count || child->alarms.count)
            epi_trace_effect(&g->t->l, (epi_effect){suspect, g->e, {rank}}, 0);
    }
}

/* Returns whether another microstep follows. The first is due to a request for either 0 or 1. */
static bool move_on(tracing *g) {
    epi_tracer *t = g->t;
    int kept = 0;
    for (int i = 0; i < t->summonses.count; i++)
        if (!t->microstep || t->summonses.items[i].microstep > t->microstep)
            t->summonses.items[kept++] = t->summonses.items[i];
    if (!(t->summonses.count = kept)) return false;
    t->is_spoilt |= ++t->microstep > MOST_MICROSTEPS;
    const bool is_seen = concerns_stepper(g), jumps = is_seen && !g->e->lazy;
    if (is_seen) store_changes(g);
    int *count = &t->reaction.effects.count;
    *count -= *count && t->reaction.effects.items[*count - 1].apply == begin_microstep;
    epi_trace_effect(&t->l, (epi_effect){begin_microstep, g->e, {t->microstep}}, 0);
    if (jumps) epi_trace_effect(&t->l, (epi_effect){review, g->e}, 0);
    g->reviews += jumps;
    return true;
}

static void trace(void *arg) {
    tracing *g = arg;
    epi_engine *e = g->e;
    epi_ctx *cx = e->self->cx;
    g->t = epi_tracer_new(e->lowering, e->traced_symbolics, epi_scene_of(e));
    g->firing = epi_bitset_new(cx, e->self->child_count);
    g->committing = epi_bitset_new(cx, e->self->child_count);
    g->skipped = epi_bitset_new(cx, e->self->child_count);
    EPI_FOR_EACH_BIT (position, &e->awake.firing) visit(g, epi_engine_rank_at(e, position));
    for (const epi_cause *c = g->causes->items; c < g->causes->items + g->causes->count; c++) {
        if (c->rank >= 0) visit(g, c->rank);
        if (c->microstep >= 0)
            EPI_APPEND(cx, g->t->summonses, (epi_summons){c->rank, c->microstep});
    }
    do {
        fire(g);
        commit(g);
    } while (goes_on(g) && move_on(g));
    if (goes_on(g)) store_changes(g);
    if (e->lazy) suspect_visited(g);
    if (!goes_on(g)) return;
    epi_use_arena(cx, &e->arena);
    epi_instant *made = EPI_NEW(cx, epi_instant, 1);
    *made = (epi_instant){.microsteps = g->t->microstep, .reviews = g->reviews};
    epi_tracer_finish(g->t, &e->reaction_codes, &made->reaction);
    g->result = made;
}

/* Whatever fails here is left for the actors to meet, if they do. */
epi_instant *epi_trace_instant(epi_engine *e, const epi_causes *causes) {
    epi_ctx *cx = e->self->cx;
    const epi_site *site = cx->site;
    tracing g = {e, .causes = causes};
    epi_arena *heap = epi_use_arena(cx, &e->arena);
    if (!e->traced_symbolics)
        e->traced_symbolics = EPI_NEW(cx, epi_symbolic, e->lowering->receivers);
    epi_use_arena(cx, &g.scratch);
    epi_try(cx, trace, &g);
    epi_use_arena(cx, heap);
    epi_arena_free(&g.scratch);
    cx->site = site;
    return g.result;
}
