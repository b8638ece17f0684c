/* Letting a child answer a watch, an alarm or a request of its own without waking, which would cost
 * as much as it has states. It does just what its commit would, so the result is the same. */
#include "directors/continuous/engine/engine.h"

static int reflex_of(const epi_engine *e, int guard) {
    return guard < e->watches.count ? epi_watcher_at(e, guard)->reflex
                                    : e->alarms.reflex[guard - e->watches.count];
}

static epi_watch watch_now(const epi_engine *e, int guard) {
    if (guard >= e->watches.count) return (epi_watch){0};
    return (epi_watch){e->watches.previous[guard], epi_engine_read(e, e->watches.input[guard])};
}

static bool has_reflexes(const epi_engine *e) {
    return e->stepper->has_reflexes && !e->self->parent && !e->constrained;
}

/* The order among several is for the child to settle, awake. */
static void add_alert(epi_engine *e, epi_alert alert, epi_extent extent) {
    bool is_alone = extent == EPI_EVALUATE_ALL && e->alerts.count < EPI_COUNT(e->alerts.items);
    for (int i = 0; i < e->alerts.count; i++) is_alone &= e->alerts.items[i].rank != alert.rank;
    if (is_alone)
        e->alerts.items[e->alerts.count++] = alert;
    else
        epi_engine_wake(e, alert.rank);
}

void epi_engine_alert(epi_engine *e, int rank, int guard, epi_extent extent) {
    if (!e->self->children[rank]->asleep) return;
    const int reflex = reflex_of(e, guard);
    if (!reflex || !has_reflexes(e)) {
        epi_engine_wake(e, rank);
        return;
    }
    const epi_watch watch = watch_now(e, guard);
    if (guard < e->watches.count && epi_watcher_at(e, guard)->direction == EPI_FALLING &&
        watch.latest > epi_engine_read(e, e->watches.level[guard]))
        return;
    add_alert(e, (epi_alert){rank, guard, reflex - 1, watch}, extent);
}

typedef struct {
    epi_engine *e;
    epi_extent extent;
} roll_call;

static void call_requester(void *user, int rank) {
    const roll_call *call = user;
    epi_engine *e = call->e;
    epi_actor *child = e->self->children[rank];
    if (!child->asleep) return;
    epi_due_reflex *due = e->lowering->children[rank]->due_reflex;
    const int index = due && has_reflexes(e) ? due(child) : EPI_MUST_WAKE;
    if (index == EPI_MUST_WAKE) epi_engine_wake(e, rank);
    if (index >= 0) add_alert(e, (epi_alert){rank, -1, index}, call->extent);
}

void epi_engine_wake_requesters(epi_engine *e, epi_extent extent) {
    epi_visit_due(e->state, e->self->inside->now.time, call_requester, &(roll_call){e, extent});
}

typedef struct {
    epi_keeper keeper;
    epi_engine *e;
    const epi_lowered_child *child;
    epi_changes changes;
} service;

static int state_of(const service *s, const epi_variable *v) {
    const int first = s->child->first_variable;
    return first + (int)(v - s->e->lowering->variables.items[first].variable);
}

static void latch_inputs(const epi_engine *e, epi_actor *a) {
    for (epi_channel *c = a->inputs; c < a->inputs + a->input_count; c++) {
        c->latched = epi_engine_predicted(e, c);
        if (!epi_is_present(c->latched)) c->latched = c->memory;
    }
}

static void latch(epi_keeper *keeper, epi_actor *a) {
    const epi_engine *e = ((service *)keeper)->e;
    if (e->alerts.count == 1) latch_inputs(e, a);
}

static void fetch(epi_keeper *keeper, epi_variable *v) {
    const service *s = (service *)keeper;
    const epi_engine *e = s->e;
    const int i = state_of(s, v);
    epi_variable_set(v, e->lazy ? e->lazy->state(e, i, false) : e->states.trial[i]);
}

static void store(epi_keeper *keeper, const epi_variable *v) {
    service *s = (service *)keeper;
    epi_engine_set_state(s->e, state_of(s, v), v->committed);
    EPI_APPEND(s->e->self->cx, s->changes.states, state_of(s, v));
}

static void hold(epi_keeper *keeper, const epi_value *token) {
    service *s = (service *)keeper;
    const epi_term leaf = epi_lowered_leaf(s->e->lowering, token);
    if (leaf && epi_registers_set(&s->e->registers, leaf, token->real))
        EPI_APPEND(s->e->self->cx, s->changes.leaves, leaf);
}

static void follow_up(epi_keeper *keeper, epi_actor *a) {
    const epi_tag now = a->clock->now;
    epi_add_breakpoint(a->parent, (epi_tag){now.time, now.microstep + 1}, -1);
    epi_note_request(a->parent, a, now.time);
}

static void answer(epi_engine *e, const epi_alert *alert) {
    enum { FEW = 4 };
    epi_actor *self = e->self, *actor = self->children[alert->rank];
    service s = {{latch, fetch, store, hold, follow_up},
                 e,
                 e->lowering->children[alert->rank],
                 {alert->rank, {(int[FEW]){0}, 0, FEW}, {(int[FEW]){0}, 0, FEW}}};
    self->cx->site = actor->site;
    s.child->reflex(actor, alert->reflex, alert->watch, &s.keeper);
    if (e->stepper->take_some_changes) e->stepper->take_some_changes(self, &s.changes);
    if (e->lazy && alert->guard >= 0) epi_bitset_add(&e->lazy->suspects, alert->guard);
}

/* None of several may see what another has assigned. */
void epi_engine_answer_alerts(epi_engine *e) {
    for (int i = 0; e->alerts.count > 1 && i < e->alerts.count; i++) {
        epi_actor *child = e->self->children[e->alerts.items[i].rank];
        if (child->asleep) latch_inputs(e, child);
    }
    for (int i = 0; i < e->alerts.count; i++)
        if (e->self->children[e->alerts.items[i].rank]->asleep) answer(e, &e->alerts.items[i]);
    e->alerts.count = 0;
}
