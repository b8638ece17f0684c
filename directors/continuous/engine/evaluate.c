/* One evaluation: the tape for those that sleep, then a fixed point among those that are awake. */
#include "directors/continuous/engine/engine.h"

#include "kernel/base/simd.h"

/* Signals between the tape and the cells */

static int place_of(const epi_engine *e, const epi_channel *c) {
    return c->index - e->self->unit->first_receiver;
}

static double read_term(const void *engine, epi_term term) {
    const epi_engine *e = engine;
    return epi_engine_read(e, epi_tape_register(e->lowering->tape, term));
}

epi_value epi_engine_predicted(const epi_engine *e, const epi_channel *c) {
    const epi_kind kind = e->lowering->symbolics[c->index - e->lowering->first_receiver].kind;
    if (kind <= EPI_UNKNOWN) return (epi_value){.kind = kind};
    if (kind > EPI_DOUBLE)
        return epi_symbolic_token(e->self->cx, epi_lower_channel(e->lowering, c), read_term, e);
    return epi_scalar_token(kind, epi_engine_read(e, e->symbolic_registers[place_of(e, c)]));
}

static void fill_inputs(epi_engine *e, const epi_actor *child, int position);

static void catch_up(epi_engine *e, int rank) {
    const epi_slot *slot = &e->plan->schedule.slots[rank];
    epi_actor *child = e->self->children[rank];
    const epi_site *site = child->cx->site;
    epi_engine_wake(e, rank);
    fill_inputs(e, child, slot->position);
    epi_offer(child, slot, &epi_marks(e->self, &e->state->marks)[rank]);
    child->cx->site = site;
}

/* A sleeper that comes before `position` can no longer be woken, so the tape has its outputs. */
static void fill_from_tape(epi_engine *e, epi_channel *c, int position) {
    if (c->token.kind != EPI_UNKNOWN) return;
    const int source = e->plan->schedule.sources[place_of(e, c)];
    if (source < 0 || !e->self->children[source]->asleep ||
        e->plan->schedule.slots[source].position >= position)
        return;
    if (e->lazy && epi_bitset_has(&e->lazy->skipped, source) && epi_lazy_moves(e, c))
        catch_up(e, source);
    else
        c->token = epi_engine_predicted(e, c);
}

static void fill_inputs(epi_engine *e, const epi_actor *child, int position) {
    for (int i = 0; i < child->input_count; i++) fill_from_tape(e, &child->inputs[i], position);
}

/* One that a late input wakes after its turn still owes its outputs to those that come next. */
static void wake_at(epi_engine *e, int rank, int position) {
    const epi_slot *slot = &e->plan->schedule.slots[rank];
    for (int i = 0; slot->position < position && i < slot->outputs.count; i++)
        fill_from_tape(e, &e->self->run->channels[slot->outputs.items[i]], position);
    epi_engine_wake(e, rank);
}

static void wake_surprised(epi_engine *e, const epi_ints *receivers, int position) {
    if (e->awake.count == e->self->child_count) return;
    for (int i = 0; i < receivers->count; i++) {
        const epi_channel *c = &e->self->run->channels[receivers->items[i]];
        if (!c->reader->asleep || c->reader == e->self) continue;
        const epi_value expected = epi_engine_predicted(e, c);
        if (expected.kind == EPI_UNKNOWN) continue;
        if (c->token.kind == expected.kind &&
            (!epi_is_present(expected) || c->token.integer == expected.integer ||
             (epi_is_boxed(expected) && epi_identical(c->token, expected))))
            continue;
        const bool are_numbers = c->token.kind == EPI_DOUBLE && expected.kind == EPI_DOUBLE;
        if (!(are_numbers && e->lazy && epi_lazy_skip(e, c, &e->lazy->skipped)))
            wake_at(e, c->reader->rank, position);
    }
}

static void forget_cells(const epi_engine *e, const epi_ints *receivers) {
    for (int i = 0; i < receivers->count; i++)
        epi_channel_reset(&e->self->run->channels[receivers->items[i]]);
}

static void forget_awake(const epi_engine *e, epi_mark *marks) {
    EPI_FOR_EACH_BIT (position, &e->awake.firing) {
        const int rank = epi_engine_rank_at(e, position);
        const epi_actor *child = e->self->children[rank];
        for (int i = 0; i < child->input_count; i++) epi_channel_reset(&child->inputs[i]);
        forget_cells(e, &e->plan->schedule.slots[rank].outputs);
        marks[rank] = (epi_mark){0};
    }
    forget_cells(e, &e->plan->boundary);
}

void epi_engine_forget(epi_engine *e) {
    if (!e->has_signals) return;
    e->has_signals = false;
    epi_mark *marks = epi_marks(e->self, &e->state->marks);
    if (e->awake.count == e->self->child_count)
        epi_forget_signals(e->self, marks);
    else
        forget_awake(e, marks);
    if (e->lazy)
        EPI_FOR_EACH_BIT (rank, &e->lazy->skipped) epi_bitset_remove(&e->lazy->skipped, rank);
}

/* Firing */

static void feed(epi_engine *e, epi_feeding feeding) {
    const epi_ints *boundary = &e->plan->boundary;
    if (feeding == EPI_INPUTS_READ) epi_pass_inputs(e->self);
    for (int i = 0; i < boundary->count; i++) {
        epi_channel *c = &e->self->run->channels[boundary->items[i]];
        if (c->token.kind == EPI_UNKNOWN &&
            e->plan->schedule.sources[place_of(e, c)] == EPI_FROM_OUTSIDE)
            c->token = epi_absent();
    }
    wake_surprised(e, boundary, 0);
}

/* An actor that is awake knows nothing of sliding, and gives the value on one side of the surface.
 */
static void give_equivalent_values(const epi_engine *e, const epi_ints *receivers) {
    for (int i = 0; i < receivers->count; i++) {
        epi_channel *c = &e->self->run->channels[receivers->items[i]];
        const epi_term plain = e->constrained->plain[c->index - e->lowering->first_receiver];
        if (plain && c->token.kind == EPI_DOUBLE && c->token.real == read_term(e, plain))
            c->token = epi_engine_predicted(e, c);
    }
}

static void fire_component(epi_engine *e, const epi_slot *slot, epi_mark *marks) {
    epi_actor *self = e->self;
    const epi_schedule *schedule = &e->plan->schedule;
    for (int i = slot->first; slot->cyclic && i <= slot->last; i++)
        epi_engine_wake(e, schedule->firing[i]);
    for (int i = slot->first; i <= slot->last; i++)
        fill_inputs(e, self->children[schedule->firing[i]], slot->first);
    const int rank = schedule->firing[slot->position];
    if (slot->cyclic)
        epi_resolve_cycle(self, schedule, slot, marks);
    else
        epi_offer(self->children[rank], slot, &marks[rank]);
    for (int i = slot->first; e->constrained && i <= slot->last; i++)
        give_equivalent_values(e, &schedule->slots[schedule->firing[i]].outputs);
    for (int i = slot->first; i <= slot->last; i++)
        wake_surprised(e, &schedule->slots[schedule->firing[i]].outputs, slot->first);
}

/* One that has slept through its turn takes it now, while it still has its old parameters. */
void epi_engine_disturb(epi_engine *e, int rank) {
    const epi_slot *slot = &e->plan->schedule.slots[rank];
    epi_actor *child = e->self->children[rank];
    wake_at(e, rank, e->position);
    if (slot->position >= e->position) return;
    const epi_site *site = child->cx->site;
    fill_inputs(e, child, e->position);
    epi_offer(child, slot, &epi_marks(e->self, &e->state->marks)[rank]);
    child->cx->site = site;
}

/* An assignment in the midst of an evaluation reaches only the actors that fire after it. */
static void notice_assignments(epi_engine *e, int position) {
    const epi_holds_list *params = &e->lowering->params;
    bool changed = false;
    for (int i = 0; i < params->count && !changed; i++) {
        double value;
        changed =
            !epi_hold_read(e->lowering, &params->items[i], &value) ||
            value !=
                e->registers.values[epi_tape_register(e->lowering->tape, params->items[i].term)];
    }
    for (int i = position; changed && i < e->self->child_count; i++)
        epi_engine_wake(e, epi_engine_rank_at(e, i));
}

static void fire_awake(epi_engine *e, epi_extent extent) {
    epi_actor *self = e->self;
    const epi_schedule *schedule = &e->plan->schedule;
    epi_mark *marks = epi_marks(self, &e->state->marks);
    int64_t assignments = e->assignments;
    EPI_FOR_EACH_BIT (position, &e->awake.firing) {
        const int rank = schedule->firing[position];
        if (extent == EPI_EVALUATE_RATES && !e->shapes_steps[rank]) continue;
        epi_look_ahead(self, schedule, schedule->firing, position, e->awake.count);
        e->position = position;
        fire_component(e, &schedule->slots[rank], marks);
        e->position = 0;
        position = schedule->slots[rank].last;
        if (self->run->assignments != assignments) notice_assignments(e, position + 1);
        assignments = self->run->assignments;
    }
    EPI_FOR_EACH_BIT (position, &e->awake.firing) {
        const int rank = schedule->firing[position];
        if (marks[rank].settled || (extent == EPI_EVALUATE_RATES && !e->shapes_steps[rank]))
            continue;
        fill_inputs(e, self->children[rank], schedule->count);
        epi_offer(self->children[rank], &schedule->slots[rank], &marks[rank]);
    }
}

void epi_engine_evaluate(epi_engine *e, epi_extent extent, epi_feeding feeding) {
    epi_actor *self = e->self;
    const epi_ints *boundary = &e->plan->boundary;
    e->state->step.serial = ++self->run->counters.evaluations;
    if (e->assignments != self->run->assignments) {
        epi_engine_load_params(e);
        if (e->stale) epi_engine_wake_all(e);
    }
    epi_engine_compute(e, e->awake.shapers ? EPI_EVALUATE_ALL : extent);
    e->alerts.count = 0;
    epi_engine_wake_due(e, extent);
    if (e->lazy)
        epi_lazy_wake_alarmed(e, extent);
    else if (e->watches.count || e->alarms.count)
        epi_engine_wake_alarmed(e, extent);
    if (extent == EPI_EVALUATE_ALL ? !e->awake.count && !boundary->count : !e->awake.shapers)
        return;

    epi_engine_compute(e, EPI_EVALUATE_ALL);
    epi_engine_forget(e);
    e->has_signals = true;
    if (boundary->count) feed(e, feeding);
    fire_awake(e, extent);
    for (int i = 0; i < boundary->count; i++)
        fill_from_tape(e, &self->run->channels[boundary->items[i]], self->child_count);
    self->cx->site = self->site;
}

static void copy_states(const epi_engine *e, double *to, const double *from) {
    memcpy(to, from, (size_t)e->states.count * sizeof *to);
}

EPI_WIDE static void settle_watches(epi_watches *w, const double *registers) {
    epi_gather(w->previous, registers, w->input, w->count);
    w->are_settled = true;
}

static void begin_generation(epi_engine *e, int lead) {
    e->generation++;
    e->usual_lead = lead;
}

/* One that another's commit has just woken has no commit of its own to count the microstep. */
static void skip_commit(const epi_engine *e, int rank) {
    const epi_lowered_child *child = e->lowering->children[rank];
    for (int i = 0; i < child->clocks.count; i++) {
        const epi_inner_clock *clock = &child->clocks.items[i];
        if (epi_engine_read(e, epi_tape_register(e->lowering->tape, clock->active)) == 0) continue;
        int64_t *microstep = &clock->composite->inside->now.microstep;
        *microstep = e->state->size == 0 ? *microstep + 1 : 1;
    }
}

void epi_engine_commit(epi_engine *e) {
    epi_continuous *s = e->state;
    s->has_committed = true;
    /* A step leaves a nested director at microstep 1, but an embedded one at 0. */
    if (s->size != 0 || s->step.stage) begin_generation(e, e->self->parent && s->size != 0);
    s->step.stage = 0;
    epi_watches *w = &e->watches;
    if (e->lazy) {
        epi_lazy_commit(e);
    } else {
        copy_states(e, e->states.committed, e->states.trial);
        if (!w->are_settled) settle_watches(w, e->registers.values);
    }
    if (e->alerts.count) epi_engine_answer_alerts(e);
    if (!e->awake.count) return;

    const epi_mark *marks = epi_marks(e->self, &s->marks);
    const int64_t assignments = e->self->run->assignments;
    EPI_FOR_EACH_BIT (position, &e->awake.firing) {
        const int rank = epi_engine_rank_at(e, position);
        for (int i = 0; i < e->lowering->children[rank]->watchers.count; i++)
            w->previous[w->first[rank] + i] = NAN;
    }
    EPI_FOR_EACH_BIT (position, &e->awake.committing) {
        const epi_schedule *schedule = &e->plan->schedule;
        const int rank = schedule->committing[position];
        epi_look_ahead(e->self, schedule, schedule->committing, position, e->awake.count);
        if (marks[rank].offered) epi_commit_child(e->self->children[rank], &marks[rank]);
    }
    if (e->self->run->assignments != assignments) {
        EPI_FOR_EACH_BIT (position, &e->awake.firing)
            if (!marks[epi_engine_rank_at(e, position)].offered)
                skip_commit(e, epi_engine_rank_at(e, position));
    }
    epi_engine_forget(e);
}

void epi_engine_roll_back(epi_engine *e) {
    e->state->step.stage = 0;
    begin_generation(e, 0);
    copy_states(e, e->states.trial, e->states.committed);
    epi_engine_moved(e);
    EPI_FOR_EACH_BIT (position, &e->awake.firing)
        epi_roll_back_child(e->self->children[epi_engine_rank_at(e, position)]);
}
