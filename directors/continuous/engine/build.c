/* Making an engine: lowering the children, and laying out what its loops read. */
#include "directors/continuous/engine/engine.h"

#include "kernel/base/simd.h"
#include "kernel/tape/sums.h"

#include <stdlib.h>

typedef epi_ints terms;

static void lower_outputs(epi_lowering *l, epi_actor *child) {
    const epi_engine *e = l->director->cache;
    if (!e->banned[child->rank]) epi_lowering_outputs(l, child);
}

static void lower_children(epi_engine *e) {
    epi_actor *self = e->self;
    const bool locates = e->stepper->locates;
    e->lowering = epi_lowering_new(self, locates ? EPI_LOWER_SMOOTHLY : EPI_LOWER_EXACTLY);
    e->lowering->keeps_pasts = epi_solver_of(self)->family == EPI_SOLVES_ODE;
    if (!e->stepper->take_changes) epi_tape_keep_sums(e->lowering->tape, EPI_KEEP_SMOOTH_SUMS);
    epi_lower_in_order(e->lowering, self, lower_outputs);
    for (int i = 0; i < self->child_count; i++)
        if (!e->banned[i]) epi_lowering_declarations(e->lowering, self->children[i]);
}

/* Notes that a program must compute the term, and returns its register. */
static int need(const epi_engine *e, terms *results, epi_term term) {
    EPI_APPEND(e->self->cx, *results, term);
    return epi_tape_register(e->lowering->tape, term);
}

/* The same for a term that a mode may switch off. A stepper that takes the changes does not run
 * the updater, and needs places that stay put. */
static void route(const epi_engine *e, terms *results, epi_term term, int *place) {
    if (e->stepper->take_changes)
        *place = need(e, results, term);
    else
        epi_updater_route(e->registers.updater, term, place, results);
}

static void lay_out_variables(epi_engine *e, terms *results) {
    epi_ctx *cx = e->self->cx;
    const epi_lowering *l = e->lowering;
    e->states.count = l->variables.count;
    e->states.committed = epi_new_lanes(cx, (size_t)e->states.count, 0);
    e->states.tolerances = EPI_NEW(cx, double, e->states.count);
    e->states.rates = EPI_NEW(cx, int, e->states.count);
    e->states.trial = e->registers.values +
                      (e->states.count ? epi_tape_register(l->tape, l->variables.items->state) : 0);
    for (int i = 0; i < e->states.count; i++) {
        route(e, results, l->variables.items[i].rate, &e->states.rates[i]);
        e->states.committed[i] = e->states.trial[i] = l->variables.items[i].variable->committed;
        e->states.tolerances[i] = INFINITY;
    }
}

static void lay_out_watches(epi_engine *e, terms *results) {
    epi_ctx *cx = e->self->cx;
    epi_lowered_child *const *children = e->lowering->children;
    int count = 0;
    for (int i = 0; i < e->self->child_count; i++) count += children[i]->watchers.count;
    epi_watches *w = &e->watches;
    *w = (epi_watches){.input = EPI_NEW(cx, int, count),
                       .level = EPI_NEW(cx, int, count),
                       .previous = EPI_NEW(cx, double, count),
                       .levels = EPI_NEW(cx, double, count),
                       .suspects = EPI_NEW(cx, int, count),
                       .rank = EPI_NEW(cx, int, count),
                       .first = EPI_NEW(cx, int, e->self->child_count),
                       .overshot = epi_bitset_new(cx, count)};
    for (int rank = 0; rank < e->self->child_count; rank++) {
        w->first[rank] = w->count;
        for (int i = 0; i < children[rank]->watchers.count; i++, w->count++) {
            const epi_watcher *watcher = &children[rank]->watchers.items[i];
            route(e, results, watcher->input, &w->input[w->count]);
            w->level[w->count] = need(e, results, watcher->level);
            w->levels_change |=
                !epi_tape_is_constant(e->lowering->tape, watcher->level, &w->levels[w->count]);
            w->previous[w->count] = NAN;
            w->rank[w->count] = rank;
        }
    }
}

static void add_alarms(epi_engine *e, terms *results, bool of_shapers) {
    epi_alarms *alarms = &e->alarms;
    for (int rank = 0; rank < e->self->child_count; rank++) {
        const epi_lowered_child *child = e->lowering->children[rank];
        for (int i = 0; e->shapes_steps[rank] == of_shapers && i < child->alarms.count; i++) {
            alarms->condition[alarms->count] = need(e, results, child->alarms.items[i].condition);
            alarms->reflex[alarms->count] = child->alarms.items[i].reflex;
            alarms->rank[alarms->count++] = rank;
        }
    }
}

static void lay_out_signals(epi_engine *e, terms *results) {
    const epi_actor *self = e->self;
    epi_lowering *l = e->lowering;
    e->symbolic_registers = EPI_NEW(self->cx, int, self->unit->receivers);
    for (int i = 0; i < self->unit->receivers; i++) {
        const epi_symbolic w = epi_lower_channel(l, epi_inside_channels(self) + i);
        if (w.term) e->symbolic_registers[i] = need(e, results, w.term);
        for (int k = 0; w.array && k < w.array->count; k++) need(e, results, w.array->terms[k]);
    }
    for (int i = 0; i < e->states.count; i++) need(e, results, l->variables.items[i].active);
    for (int rank = 0; rank < self->child_count; rank++) {
        const epi_lowered_child *child = l->children[rank];
        for (int i = 0; i < child->clocks.count; i++)
            need(e, results, child->clocks.items[i].active);
        for (int i = 0; i < child->pasts.count; i++) {
            need(e, results, child->pasts.items[i].input);
            need(e, results, child->pasts.items[i].active);
        }
    }
}

static void lay_out_limits(epi_engine *e, terms *results) {
    e->limits = (epi_step_limits){0};
    for (int rank = 0; rank < e->self->child_count; rank++) {
        const epi_term longest = e->lowering->children[rank]->longest_step;
        if (!longest) continue;
        const epi_step_limit limit = {e->self->children[rank], need(e, results, longest)};
        EPI_APPEND(e->self->cx, e->limits, limit);
    }
}

static void lay_out_constraints(const epi_engine *e, terms *results) {
    const epi_lowering *l = e->lowering;
    for (int rank = 0; rank < e->self->child_count; rank++)
        for (int i = 0; i < l->children[rank]->impacts.count; i++)
            need(e, results, l->children[rank]->impacts.items[i].gap);
    for (int i = 0; e->constrained && i < e->constrained->limit_count; i++)
        need(e, results, e->constrained->limits[i].input);
    for (int i = 0; e->constrained && i < l->receivers; i++)
        if (e->constrained->plain[i]) need(e, results, e->constrained->plain[i]);
}

static void make_programs(epi_engine *e) {
    epi_ctx *cx = e->self->cx;
    const epi_lowering *l = e->lowering;
    e->registers = epi_registers_of(l->tape, l->time);

    int alarms = 0;
    for (int i = 0; i < e->self->child_count; i++) alarms += l->children[i]->alarms.count;
    e->alarms = (epi_alarms){0, 0, EPI_NEW(cx, int, alarms), EPI_NEW(cx, int, alarms),
                             EPI_NEW(cx, int, alarms)};

    terms results = {0};
    EPI_RESERVE(cx, results, 2 * l->variables.count + e->self->unit->receivers);
    lay_out_variables(e, &results);
    lay_out_watches(e, &results);
    add_alarms(e, &results, true);
    e->alarms.shaping = e->alarms.count;
    e->registers.results[EPI_EVALUATE_RATES] = results;
    if (!e->stepper->locates) epi_registers_program(&e->registers, EPI_EVALUATE_RATES);
    add_alarms(e, &results, false);
    lay_out_signals(e, &results);
    lay_out_limits(e, &results);
    lay_out_constraints(e, &results);
    e->registers.results[EPI_EVALUATE_ALL] = results;
}

void epi_engine_lower(epi_engine *e) {
    epi_actor *self = e->self;
    epi_arena_free(&e->arena);
    epi_arena *heap = epi_use_arena(self->cx, &e->arena);
    e->stepper = epi_stepper_of(self);
    e->constrained = NULL;
    e->registers = (epi_registers){0};
    lower_children(e);
    if (e->stepper->constrain) e->stepper->constrain(self);
    make_programs(e);
    e->awake.firing = epi_bitset_new(self->cx, self->child_count);
    e->awake.committing = epi_bitset_new(self->cx, self->child_count);
    epi_use_arena(self->cx, heap);

    e->awake.count = self->child_count;
    e->awake.shapers = 0;
    for (int i = 0; i < self->child_count; i++) {
        epi_bitset_add(&e->awake.firing, i);
        epi_bitset_add(&e->awake.committing, i);
        e->awake.shapers += e->shapes_steps[i];
    }
    e->lowerings++;
    e->assignments = -1;
    e->stale = false;
    e->has_signals = true;
    e->lazy = NULL;
    e->reactions = NULL;
    e->chosen = NULL;
    e->reaction_codes = (epi_table){0};
    e->traced_symbolics = NULL;
    e->workspace = NULL;
    epi_engine_moved(e);
    self->cx->site = self->site;
}

epi_engine *epi_engine_new(epi_actor *self) {
    epi_engine *e = calloc(1, sizeof *e + (size_t)self->child_count);
    if (!e) epi_fail(self, "out of memory");
    self->cache = e;
    *e = (epi_engine){self,
                      self->state,
                      self->plan,
                      epi_stepper_of(self),
                      epi_plan_of(self)->shapes_steps,
                      (bool *)(e + 1)};
    if (self->run->settings.no_tape) {
        memset(e->banned, true, (size_t)self->child_count);
        e->shapes_steps = e->banned;
    }
    epi_engine_lower(e);
    return e;
}

void epi_engine_free(void *engine) {
    if (!engine) return;
    epi_arena_free(&((epi_engine *)engine)->arena);
    free(engine);
}
