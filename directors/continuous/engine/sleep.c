/* Handing children's state to the engine as they fall asleep, and back as they wake. */
#include "directors/continuous/engine/engine.h"

/* A child may cause this many lowerings, and one more for every so many iterations. */
enum { FREE_LOWERINGS = 16, ITERATIONS_PER_LOWERING = 64 };

static double value_of(const epi_engine *e, epi_term term) {
    return epi_engine_read(e, epi_tape_register(e->lowering->tape, term));
}

/* Waking */

static void return_variables(epi_engine *e, const epi_lowered_child *child) {
    const epi_step *step = &e->state->step;
    for (int i = child->first_variable; i < child->first_variable + child->variable_count; i++) {
        const epi_lowered_variable *v = &e->lowering->variables.items[i];
        e->states.tolerances[i] = INFINITY;
        if (value_of(e, v->active) == 0) continue;
        if (e->lazy) epi_lazy_fetch(e, i);
        *v->variable =
            (epi_variable){e->states.committed[i], e->states.trial[i], .next_stage = step->stage};
    }
}

void epi_engine_wake(epi_engine *e, int rank) {
    epi_actor *actor = e->self->children[rank];
    if (!actor->asleep) return;
    if (e->lazy && e->lazy->skips_crossings) epi_lazy_arm_child(e, rank);
    actor->asleep = false;
    const epi_slot *slot = &e->plan->schedule.slots[rank];
    epi_bitset_add(&e->awake.firing, slot->position);
    epi_bitset_add(&e->awake.committing, slot->commit_position);
    e->awake.count++;
    e->awake.shapers += e->shapes_steps[rank];

    const epi_lowered_child *child = e->lowering->children[rank];
    return_variables(e, child);
    double *previous = e->watches.previous + e->watches.first[rank];
    for (int i = 0; i < child->watchers.count; i++) {
        if (!isnan(previous[i]))
            *child->watchers.items[i].watch = (epi_watch){previous[i], previous[i]};
        previous[i] = NAN;
    }
    for (int i = 0; i < child->clocks.count; i++) {
        const epi_inner_clock *clock = &child->clocks.items[i];
        if (value_of(e, clock->active) == 0) continue;
        epi_follow_clock(clock->composite);
        const int64_t lead = clock->lead_generation == e->generation ? clock->lead : e->usual_lead;
        clock->composite->inside->now.microstep =
            e->self->inside->now.microstep + (e->state->step.stage ? 0 : lead);
    }
}

void epi_engine_wake_all(epi_engine *e) {
    for (int i = 0; i < e->self->child_count; i++) epi_engine_wake(e, i);
}

/* Loading */

static bool load_holds(epi_engine *e, const epi_holds_list *holds, bool *changed) {
    bool kinds_hold = true;
    for (int i = 0; i < holds->count; i++) {
        double value;
        kinds_hold &= epi_hold_read(e->lowering, &holds->items[i], &value);
        *changed |= epi_registers_set(&e->registers, holds->items[i].term, value);
    }
    return kinds_hold;
}

bool epi_engine_load_params(epi_engine *e) {
    bool changed = false;
    if (e->assignments == e->self->run->assignments) return false;
    e->assignments = e->self->run->assignments;
    if (!load_holds(e, &e->lowering->params, &changed)) changed = e->stale = true;
    return changed;
}

static void load_child(epi_engine *e, int rank) {
    const epi_lowered_child *child = e->lowering->children[rank];
    for (int i = child->first_variable; i < child->first_variable + child->variable_count; i++) {
        e->states.committed[i] = e->lowering->variables.items[i].variable->committed;
        epi_registers_set(&e->registers, e->lowering->variables.items[i].state,
                          e->states.committed[i]);
    }
    bool changed = false, valid = load_holds(e, &child->holds, &changed);
    valid &= e->banned[rank] || child->had_ended == e->self->children[rank]->status.ended;
    for (int i = 0; i < child->assumptions.count; i++) {
        const epi_assumption *a = &child->assumptions.items[i];
        valid &= memcmp(a->bytes, a->copy, a->size) == 0;
    }
    if (valid) return;
    e->stale = true;
    /* An accurate solver's steps depend on the tape, so it must be the same after a restore. */
    if (!e->stepper->locates &&
        e->lowerings > FREE_LOWERINGS + e->iterations / ITERATIONS_PER_LOWERING)
        e->banned[rank] = true;
}

/* If all are, they are taken in the order of memory. */
static inline void for_each_awake(epi_engine *e, void (*visit)(epi_engine *e, int rank)) {
    if (e->awake.count == e->self->child_count)
        for (int rank = 0; rank < e->self->child_count; rank++) visit(e, rank);
    else
        EPI_FOR_EACH_BIT (position, &e->awake.firing) visit(e, epi_engine_rank_at(e, position));
}

static void load_awake(epi_engine *e) {
    epi_engine_load_params(e);
    for_each_awake(e, load_child);
}

/* Falling asleep */

/* A refinement that has just been entered counts its own microsteps. */
static void note_lead(const epi_engine *e, epi_inner_clock *clock) {
    const epi_actor *composite = clock->composite;
    if (composite->def->directing->domain != EPI_DOMAIN_CONTINUOUS) return;
    clock->lead = composite->inside->now.microstep - e->self->inside->now.microstep;
    clock->lead_generation = e->generation;
}

static bool can_sleep(const epi_actor *actor) {
    for (int i = 0; i < actor->input_count; i++)
        if (actor->inputs[i].memory.kind == EPI_SMOOTH) return false;
    return true;
}

static void put_to_sleep(epi_engine *e, epi_actor *actor) {
    const int rank = actor->rank;
    const epi_slot *slot = &e->plan->schedule.slots[rank];
    actor->asleep = true;
    epi_bitset_remove(&e->awake.firing, slot->position);
    epi_bitset_remove(&e->awake.committing, slot->commit_position);
    e->awake.count--;
    e->awake.shapers -= e->shapes_steps[rank];

    const epi_lowered_child *child = e->lowering->children[rank];
    for (int i = child->first_variable; i < child->first_variable + child->variable_count; i++) {
        const epi_actor *director = e->lowering->variables.items[i].actor->parent;
        while (epi_domain_of_director(director) != EPI_DOMAIN_CONTINUOUS)
            director = director->parent;
        e->states.tolerances[i] = epi_param_real(director, EPI_ERROR_TOLERANCE);
    }
    for (int i = 0, w = e->watches.first[rank]; i < child->watchers.count; i++, w++) {
        const double input = epi_engine_read(e, e->watches.input[w]);
        if (isnan(input)) continue;
        e->watches.previous[w] = child->watchers.items[i].watch->previous;
        e->watches.are_settled &= e->watches.previous[w] == input;
    }
    for (int i = 0; i < child->clocks.count; i++) note_lead(e, &child->clocks.items[i]);
    if (e->lazy) epi_lazy_suspect_child(e, rank);
}

static void offer_sleep(epi_engine *e, int rank) {
    epi_actor *actor = e->self->children[rank];
    if (!e->lowering->children[rank]->unlowered && can_sleep(actor)) put_to_sleep(e, actor);
}

static void settle(epi_engine *e) {
    e->is_quiet = false;
    epi_engine_forget(e);
    load_awake(e);
    if (e->stale) {
        epi_engine_wake_all(e);
        epi_engine_lower(e);
        load_awake(e);
    }
    if (e->stepper->take_changes) e->stepper->take_changes(e->self);
    epi_engine_compute(e, EPI_EVALUATE_ALL);
    /* Every actor sees its first iteration, and the one after a step that woke it in vain. */
    if (!e->state->has_committed || e->state->pending) return;
    for_each_awake(e, offer_sleep);
}

void epi_engine_begin(epi_engine *e) {
    e->iterations++;
    e->state->step.stage = 0;
    if (e->awake.count || e->assignments != e->self->run->assignments || e->lazy) settle(e);
    /* A stepper that has just taken over has its say too. */
    for (const epi_stepper *asked = NULL; asked != e->stepper;) {
        asked = e->stepper;
        if (!asked->review || !asked->review(e->self)) break;
        e->stale = true;
        settle(e);
    }
    epi_engine_wake_due(e, EPI_EVALUATE_NOTHING);
}

void epi_engine_set_state(epi_engine *e, int state, double x) {
    const epi_lowered_variable *v = &e->lowering->variables.items[state];
    e->is_quiet = false;
    e->states.committed[state] = x;
    epi_variable_set(v->variable, x);
    epi_registers_set(&e->registers, v->state, x);
}

void epi_engine_flush(epi_engine *e) {
    epi_engine_wake_all(e);
    if (!e->state->pending) return;
    epi_resolve_signals(e->self, &e->plan->schedule, epi_marks(e->self, &e->state->marks));
    e->has_signals = true;
}
