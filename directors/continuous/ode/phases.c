/* Sliding and lasting contact in a Continuous director: giving kernel/nonsmooth the engine's model,
 * and telling the user of each phase. */
#include "directors/continuous/ode/stepper.h"
#include "kernel/elaborate/bodies.h"
#include "kernel/tape/graph.h"

static const char *const names[] = {[EPI_SLIDING] = "sliding", [EPI_CONTACT] = "contact"};

/* The phases of one kind that one actor has had. */
typedef struct {
    int32_t unit, kind;
    int64_t count; /* in force */
    epi_time first, since, total;
} tally;

/* The one item of the director's `phases`. */
typedef struct {
    epi_list tallies;
    epi_nonsmooth_memory nonsmooth;
    int64_t changes; /* of the phases, since a time */
    epi_time since;
} memory;

static memory *memory_of(const epi_actor *self) {
    epi_continuous *s = self->state;
    if (!s->phases.count)
        epi_list_resize(self->cx, &s->phases, (epi_shape)EPI_SHAPE(memory, 0, 9), 1);
    return (memory *)s->phases.items;
}

epi_nonsmooth_memory *epi_phases_memory(const epi_actor *self) {
    return &memory_of(self)->nonsmooth;
}

/* Rewriting the lowering */

static void take_guards(const epi_engine *e, const epi_system *system) {
    const epi_system_guard *guard = system->guards.items;
    epi_lowered_child *const *children = e->lowering->children;
    for (int rank = 0; rank < e->self->child_count; rank++)
        for (int i = 0; i < children[rank]->watchers.count; i++)
            children[rank]->watchers.items[i].input = guard++->input;
    for (int of_shapers = true; of_shapers >= false; of_shapers--)
        for (int rank = 0; rank < e->self->child_count; rank++)
            for (int i = 0; e->shapes_steps[rank] == of_shapers && i < children[rank]->alarms.count;
                 i++)
                children[rank]->alarms.items[i].condition = guard++->input;
}

void epi_phases_constrain(epi_actor *self) {
    epi_engine *e = self->cache;
    if (!e->state->phases.count || !memory_of(self)->nonsmooth.phases.count) return;
    epi_lowering *l = e->lowering;
    epi_system system = epi_survey_of(e).system;
    epi_ints terms[2] = {{0}}; /* others, and numbers */
    for (int i = 0; i < l->receivers; i++)
        EPI_APPEND(self->cx, terms[l->symbolics[i].kind == EPI_DOUBLE], l->symbolics[i].term);
    struct epi_constrained *made = EPI_NEW(self->cx, struct epi_constrained, 1);
    made->free_terms = epi_tape_size(l->tape);
    made->free = epi_nonsmooth_constrain(self->cx, &system, &memory_of(self)->nonsmooth, &terms[1],
                                         &terms[0]);
    made->limits = system.guards.count ? system.guards.items + made->free.guards.count : NULL;
    made->limit_count = system.guards.count - made->free.guards.count;
    made->plain = EPI_NEW(self->cx, epi_term, l->receivers);
    for (int i = 0; i < l->receivers; i++) {
        const epi_term term = *terms[l->symbolics[i].kind == EPI_DOUBLE].items++;
        if (term != l->symbolics[i].term) made->plain[i] = l->symbolics[i].term;
        l->symbolics[i].term = term;
    }
    for (int i = 0; i < system.states.count; i++)
        l->variables.items[i].rate = system.states.items[i].rate;
    take_guards(e, &system);
    e->constrained = made;
}

/* Telling the user */

/* To an observer each actor's phases are the states of a machine, which has nodes made for it. */
static const epi_node *node_for(epi_run *run, const epi_site *parent, const char *name) {
    epi_node *node = epi_table_get(&run->made_nodes, parent, name);
    if (node) return node;
    epi_arena *heap = epi_use_arena(&run->cx, &run->fixed);
    node = EPI_NEW(&run->cx, epi_node, 1);
    node->site = (epi_site){parent, epi_format(&run->cx, "%s", name)};
    node->members = epi_no_contents.members;
    epi_table_put(&run->cx, &run->made_nodes, parent, node->site.name, node);
    epi_use_arena(&run->cx, heap);
    return node;
}

static void tell_change(const epi_actor *self, const tally *t) {
    epi_run *run = self->run;
    if (!run->observer.mode) return;
    const char *state =
        !t->count       ? "free"
        : t->count == 1 ? names[t->kind]
                        : epi_format(self->cx, "%s on %lld", names[t->kind], (long long)t->count);
    const epi_node *machine =
        node_for(run, &epi_contact_around(run->actors[t->unit].unit->node)->site,
                 t->kind == EPI_SLIDING ? "switches" : "constraints");
    run->observer.mode(
        run->observer.user,
        &(epi_mode_change){machine, node_for(run, &machine->site, state),
                           .tag = {epi_global_now(self), self->inside->now.microstep}});
}

static tally *tally_of(const epi_actor *self, const epi_actor *owner, epi_phase_kind kind) {
    epi_list *tallies = &memory_of(self)->tallies;
    /* A modal model speaks for its controller. */
    if (!owner->inside && epi_domain_of(owner) == EPI_DOMAIN_MODAL) owner = owner->parent;
    for (int i = 0; i < epi_list_count(tallies); i++) {
        tally *t = epi_list_at(tallies, i);
        if (t->unit == owner->unit->index && t->kind == (int)kind) return t;
    }
    tally *t = epi_list_push(self->cx, tallies, (epi_shape)EPI_SHAPE(tally, 0, 0));
    *t = (tally){owner->unit->index, kind, .first = epi_global_now(self)};
    return t;
}

static void count_phases(const epi_ode_solver *solver) {
    const epi_actor *self = solver->engine->self;
    memory *m = memory_of(self);
    const int known = epi_list_count(&m->tallies);
    int64_t *were = EPI_NEW(self->cx, int64_t, known);
    for (int i = 0; i < known; i++) {
        tally *t = epi_list_at(&m->tallies, i);
        if (t->count) t->total += epi_global_now(self) - t->since;
        were[i] = t->count;
        t->count = 0;
    }
    for (int k = 0; k < epi_list_count(&m->nonsmooth.phases); k++) {
        epi_phase_kind kind;
        const epi_actor *owner = epi_nonsmooth_owner(solver->nonsmooth, &m->nonsmooth, k, &kind);
        tally_of(self, owner ? owner : self, kind)->count++;
    }
    for (int i = 0; i < epi_list_count(&m->tallies); i++) {
        tally *t = epi_list_at(&m->tallies, i);
        t->since = epi_global_now(self);
        if (i >= known || t->count != were[i]) tell_change(self, t);
    }
}

/* A run that has been restored has a new observer. */
static void tell_again(const epi_actor *self) {
    const epi_list *tallies = &memory_of(self)->tallies;
    for (int i = 0; i < epi_list_count(tallies); i++)
        if (((const tally *)epi_list_at(tallies, i))->count)
            tell_change(self, epi_list_at(tallies, i));
}

void epi_tell_phases(epi_actor *self, void *state) {
    const epi_observer *observer = &self->run->observer;
    if (!((const epi_continuous *)state)->phases.count || !observer->statistic) return;
    const epi_list *tallies = &memory_of(self)->tallies;
    for (int i = 0; i < epi_list_count(tallies); i++) {
        const tally *t = epi_list_at(tallies, i);
        const epi_node *owner = epi_contact_around(self->run->actors[t->unit].unit->node);
        const epi_time total = t->total + (t->count ? epi_global_now(self) - t->since : 0);
        observer->statistic(observer->user, owner, epi_format(self->cx, "%s.first", names[t->kind]),
                            epi_seconds(self, t->first));
        observer->statistic(observer->user, owner, epi_format(self->cx, "%s.time", names[t->kind]),
                            epi_seconds(self, total));
    }
}

/* Between iterations */

EPI_INLINE epi_situation situation_of(epi_ode_solver *solver) {
    const epi_engine *e = solver->engine;
    const epi_continuous *s = e->state;
    const epi_integrator *it = &solver->integrator;
    const epi_ode_memory *ode = s->memory.count ? (const epi_ode_memory *)s->memory.items : NULL;
    const epi_time now = e->self->inside->now.time;
    const bool is_fixed = !it->solver->method->order;
    return (epi_situation){
        &memory_of(e->self)->nonsmooth,
        now,
        e->self->run->resolution,
        e->states.trial,
        .atol = ode && ode->scales.count && !is_fixed ? (const double *)ode->scales.items : NULL,
        .rtol = is_fixed ? epi_solvers[EPI_AUTO].rtol : it->ode.tolerances.rtol,
        .is_implicit = it->solver->is_implicit || (ode && ode->stiffness.is_stiff),
        .follows_event = s->follows_event || s->notable == now,
        .is_discrete = s->size == 0 || epi_first_breakpoint(s).time == now};
}

void epi_phases_note(epi_ode_solver *solver, int count) {
    const epi_watch_list *watch = &solver->integrator.watch;
    epi_crossing *crossings =
        epi_alloc(solver->engine->self->cx, (size_t)count * sizeof *crossings);
    for (int i = 0; i < count; i++) {
        const epi_guard *guard = &watch->guards.items[watch->reached[i]];
        crossings[i] =
            (epi_crossing){guard->index, guard->origin, epi_side_left(watch, watch->reached[i])};
    }
    const epi_situation now = situation_of(solver);
    epi_nonsmooth_note(solver->nonsmooth, &now, crossings, count);
}

/* Phases that end as soon as they begin are no cure for chatter. */
static bool keeps_changing(const epi_actor *self) {
    memory *m = memory_of(self);
    const epi_time now = self->inside->now.time;
    if (!epi_zeno_is_stalled(self, now, (double)(now - m->since) / (double)++m->changes / 100)) {
        m->changes = 0;
        m->since = now;
    }
    return m->changes > epi_zeno_patience(self->run) / 10;
}

__attribute__((noinline)) static bool review(epi_actor *self) {
    epi_engine *e = self->cache;
    epi_continuous *s = e->state;
    epi_ode_solver *solver = epi_ode_solver_of(e);
    epi_engine_compute(e, EPI_EVALUATE_ALL);
    epi_situation now = situation_of(solver);
    now.moved = solver->moved;
    const epi_review result = epi_nonsmooth_review(solver->nonsmooth, &now);
    if (result == EPI_NOTHING_CHANGED) return false;
    for (int i = 0; i < e->states.count; i++)
        if (now.moved[i] != e->states.trial[i]) epi_engine_set_state(e, i, now.moved[i]);
    epi_engine_compute(e, EPI_EVALUATE_ALL);
    if (result == EPI_DRIFT_REMOVED) return false;
    s->size = 0;
    s->notable = now.time;
    if (self->run->settings.stop_at_zeno) epi_stop_at_zeno(self);
    if (!keeps_changing(self)) epi_zeno_resolve(&s->zeno, self);
    if (result == EPI_PHASES_CHANGED) count_phases(solver);
    return result == EPI_PHASES_CHANGED;
}

static bool is_smooth(const epi_engine *e) {
    const epi_ode_solver *solver = e->workspace;
    return solver && !solver->integrator.watch.all && !solver->survey.system.impacts.count &&
           !e->constrained;
}

bool epi_phases_can_skip(const epi_actor *self, int iterations) {
    const epi_continuous *s = self->state;
    return !iterations || !s->phases.count ||
           epi_nonsmooth_can_skip(&memory_of(self)->nonsmooth, self->inside->now.time, iterations);
}

void epi_phases_skip(const epi_actor *self, int iterations) {
    const epi_engine *e = self->cache;
    if (e->states.count && !is_smooth(e))
        epi_nonsmooth_skip(&memory_of(self)->nonsmooth, self->inside->now.time, iterations);
}

bool epi_phases_review(epi_actor *self) {
    const epi_engine *e = self->cache;
    const epi_continuous *s = e->state;
    if (is_smooth(e)) return false;
    if (e->iterations == 1 && s->phases.count) tell_again(self);
    if (!e->states.count || !s->has_committed || s->redoing || s->pending) return false;
    return (s->follows_event || e->constrained || s->notable == self->inside->now.time ||
            s->size == 0) &&
           review(self);
}
