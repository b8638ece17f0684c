/* Stepping the independent parts of a model apart, so that an event costs only what it touches.
 *
 * A run starts with all states in one vector, which is faster as long as they can share their
 * steps. It goes apart when nearly every step ends at an event, or is short for the sake of a few
 * states, as among spiking cells. It comes back if that does not pay, or if a part needs anything
 * but plain steps. */
#include "directors/continuous/ode/stepper.h"
#include "kernel/ode/ensemble.h"
#include "kernel/tape/graph.h"

/* The step of a part costs about as much as that of so many states in one vector. */
enum { PART_COST = 24, LEAST_STATES = 64 };
/* A run is judged after 2 to this power of steps, and after more each time that it has come back.
 */
enum { LEAST_PATIENCE = 7, MOST_PATIENCE = 40, STEPS_PER_PART = 16 };
enum { MANY_PARTS = 256 }; /* for the cache */
enum { EXACT_STRETCH = 32, DEMAND_PERIOD = 16, UNEVEN = 6 };

/* The one item of the director's `apart`. */
typedef struct {
    epi_list parts;
    uint64_t fingerprint;
    double longest; /* the least step that a child has allowed */
    int64_t steps;  /* the director's, since it was last judged */
    union {
        struct {
            int64_t stopped;      /* those of them that an event ended */
            int64_t demand;       /* the steps that the states would have taken, each on its own */
            double natural_steps; /* that all would have taken with no events */
        };
        struct { /* while apart */
            epi_time since;
            int64_t part_steps;
            double pace; /* steps a second as it left off together, unless events set that */
        };
    };
    int64_t patience;
} memory;

static memory *memory_of(const epi_actor *self) {
    epi_continuous *s = self->state;
    if (!s->apart.count)
        epi_list_resize(self->cx, &s->apart, (epi_shape)EPI_SHAPE(memory, 0, 1), 1);
    return (memory *)s->apart.items;
}

static bool is_plain(const epi_survey *survey) {
    return !survey->unlowered_states.count && !survey->guarded.count && !survey->suggesting.count &&
           !survey->pasts.count;
}

/* Going apart */

void epi_apart_note_step(const epi_ode_solver *solver, bool is_stopped) {
    const epi_actor *self = solver->engine->self;
    if (solver->integrator.ode.n < LEAST_STATES || self->parent) return;
    memory *m = memory_of(self);
    m->steps++;
    m->stopped += is_stopped;
    const epi_continuous *s = self->state;
    const epi_integrator *it = &solver->integrator;
    m->natural_steps +=
        s->size / fmin(it->step.memory->size, epi_longest_step(self, s->start.time));
    if (m->steps % DEMAND_PERIOD) return;
    const bool is_known = it->method->attempt && it->method->order && it->watch.all;
    const double demand = is_known ? epi_ode_step_demand(&it->step, it->method->order) : it->ode.n;
    m->demand += (int64_t)(DEMAND_PERIOD * demand);
}

static void judged(memory *m, int more_patience) {
    m->steps = m->stopped = m->part_steps = 0;
    m->natural_steps = 0;
    if (m->patience < MOST_PATIENCE) m->patience += more_patience;
}

/* A sink that draws curves needs all states at every step, so it would gain nothing. */
bool epi_apart_begins(epi_actor *self) {
    epi_engine *e = self->cache;
    epi_continuous *s = e->state;
    memory *m = s->apart.count ? memory_of(self) : NULL;
    if (!m || m->steps < INT64_C(1) << (LEAST_PATIENCE + m->patience) || s->size == 0) return false;
    const epi_ode_solver *solver = epi_ode_solver_of(e);
    const epi_solver *named = epi_solver_of(self);
    const double states = e->states.count, cost = states * (double)m->steps;
    const bool is_stopped = 8 * m->stopped >= 7 * m->steps;
    const bool may_pay = (is_stopped || UNEVEN * (double)m->demand < cost) &&
                         named->method->order && !named->is_implicit &&
                         !self->run->settings.old_defaults && !e->constrained && !s->zeno.is_due &&
                         !solver->sampler.shown && is_plain(&solver->survey);
    if (may_pay) {
        const double size = epi_largest_part(self->cx, &solver->survey.system);
        /* The states of a part are fast at about the same times. */
        const double by_demand = (double)m->demand * 2 / (1 + size);
        const double part_steps =
            fmin(is_stopped ? states / size * m->natural_steps : INFINITY, by_demand);
        s->is_apart =
            states / size > PART_COST && (part_steps + 2 * (double)m->stopped) * PART_COST < cost;
    }
    const double pace = is_stopped ? 0 : 1 / ((const epi_ode_memory *)s->memory.items)->size;
    judged(m, may_pay && !s->is_apart ? 2 : 0);
    if (s->is_apart) {
        m->since = self->inside->now.time;
        m->pace = pace;
    }
    m->fingerprint = 0;
    m->longest = INFINITY;
    return s->is_apart;
}

/* Changes at events */

typedef struct {
    epi_engine *engine;
    epi_survey survey;
    epi_sampler sampler;
    epi_ensemble ensemble;
    int64_t assignments; /* the run's count when the parameters were last looked at */
    uint64_t *seen;      /* by held leaf: the complement of its bits when it was last looked at */
    uint64_t *sides;     /* by part: those that its detectors were last told, four bits each */
    epi_time end;        /* of the step in progress */
} solver;

static double state_value(const epi_engine *e, int i, bool at_start) {
    return epi_ensemble_state(&((const solver *)e->workspace)->ensemble, i,
                              e->self->inside->now.time);
}

static bool travel(void *user, epi_time t);

static solver *new_solver(epi_engine *e) {
    epi_actor *self = e->self;
    epi_arena *heap = epi_use_arena(self->cx, &e->arena);
    solver *s = e->workspace = EPI_NEW(self->cx, solver, 1);
    *s = (solver){e, epi_survey_of(e), epi_sampler_of(e, travel, s), .assignments = -1};
    s->ensemble = (epi_ensemble){self->cx,
                                 &e->arena,
                                 epi_partition_of(self->cx, &s->survey.system),
                                 epi_solver_of(self),
                                 epi_tolerances_of(self),
                                 self->run->resolution,
                                 &self->run->counters.tape_evaluations};
    epi_ensemble_init(&s->ensemble);
    s->seen = EPI_NEW(self->cx, uint64_t, epi_tape_size(e->lowering->tape));
    s->sides = EPI_NEW(self->cx, uint64_t, s->ensemble.partition.parts.count);
    epi_engine_be_lazy(e, state_value);
    e->lazy->skips_crossings = true;
    epi_use_arena(self->cx, heap);
    return s;
}

typedef enum { ALL_DETECTORS, SLEEPING_DETECTORS, MOVED_DETECTORS } audience;

/* Tells a part's detectors where the integrator's latest step has started. */
static void arm(solver *s, int part, const epi_integrator *it, audience whom) {
    epi_engine *e = s->engine;
    const epi_ints *guards = &s->ensemble.partition.parts.items[part].guards;
    uint64_t sides = 0;
    int count = 0;
    for (; count < it->watch.guards.count && it->watch.guards.items[count].from; count++)
        sides = sides << 4 | epi_side_of(it->watch.starts[count]);
    if (whom == MOVED_DETECTORS && sides == s->sides[part]) return;
    s->sides[part] = count <= 16 ? sides : 0;
    for (int k = 0; k < count; k++) {
        const int i = guards->items[it->watch.guards.items[k].index];
        if (whom != SLEEPING_DETECTORS || e->self->children[e->watches.rank[i]]->asleep)
            epi_lazy_arm_watch(e, i, epi_side_of(it->watch.starts[k]));
    }
}

static void suspect(solver *s, int part) {
    const epi_ints *guards = &s->ensemble.partition.parts.items[part].guards;
    for (int k = 0; k < guards->count; k++)
        epi_bitset_add(&s->engine->lazy->suspects, guards->items[k]);
}

/* Something is about to change, which only the detectors that are awake have seen. */
static void interrupt(solver *s, int part) {
    const epi_engine *e = s->engine;
    const epi_time now = e->self->inside->now.time;
    epi_part_prefetch(&s->ensemble, part);
    const epi_ints *guards = &s->ensemble.partition.parts.items[part].guards;
    bool has_sleeper = false;
    for (int k = 0; k < guards->count && guards->items[k] < e->watches.count; k++)
        has_sleeper |= e->self->children[e->watches.rank[guards->items[k]]]->asleep;
    if (has_sleeper) arm(s, part, epi_part_visit(&s->ensemble, part, now), SLEEPING_DETECTORS);
    suspect(s, part);
    epi_part_halt(&s->ensemble, part, now);
}

static void load_inputs(solver *s, int part) {
    const epi_engine *e = s->engine;
    const epi_ints *inputs = &s->ensemble.partition.parts.items[part].inputs;
    bool has_changed = false;
    for (int i = 0; i < inputs->count; i++) {
        const double value =
            epi_engine_read(e, epi_tape_register(e->lowering->tape, inputs->items[i]));
        double *own = epi_part_inputs(&s->ensemble, part) + i;
        if (epi_bits_of(value) == epi_bits_of(*own)) continue;
        if (!has_changed) interrupt(s, part);
        has_changed = true;
        *own = value;
    }
}

static void load_leaf(solver *s, epi_term leaf) {
    const epi_ints *readers = &s->ensemble.partition.readers[leaf];
    const double value =
        s->engine->registers.values[epi_tape_register(s->survey.system.tape, leaf)];
    if (s->seen[leaf] == ~epi_bits_of(value)) return;
    s->seen[leaf] = ~epi_bits_of(value);
    for (int k = 0; k < readers->count; k++) load_inputs(s, readers->items[k]);
}

static void load_holds(solver *s, const epi_holds_list *holds) {
    for (int i = 0; i < holds->count; i++) load_leaf(s, holds->items[i].term);
}

static void load_state(solver *s, int i) {
    const double x = s->engine->states.committed[i];
    if (epi_bits_of(x) == epi_bits_of(state_value(s->engine, i, false))) return;
    const struct epi_place place = s->ensemble.partition.places[i];
    interrupt(s, place.part);
    epi_part_states(&s->ensemble, place.part)[place.index] = x;
    epi_engine_moved(s->engine);
}

static void load_limit(const epi_engine *e, const epi_lowered_child *child) {
    if (!child->longest_step) return;
    memory *m = memory_of(e->self);
    const double longest =
        epi_engine_read(e, epi_tape_register(e->lowering->tape, child->longest_step));
    if (longest > 0) m->longest = fmin(m->longest, longest);
}

static void take_some_changes(epi_actor *self, const epi_changes *changes) {
    epi_engine *e = self->cache;
    epi_engine_compute(e, EPI_EVALUATE_ALL);
    for (int k = 0; k < changes->states.count; k++)
        load_state(e->workspace, changes->states.items[k]);
    epi_engine_compute(e, EPI_EVALUATE_ALL);
    for (int k = 0; k < changes->leaves.count; k++)
        load_leaf(e->workspace, changes->leaves.items[k]);
    if (e->limits.count) load_limit(e, e->lowering->children[changes->rank]);
}

static void take_changes(epi_actor *self) {
    epi_engine *e = self->cache;
    memory *m = memory_of(self);
    const bool is_new = !e->workspace;
    solver *s = is_new ? new_solver(e) : e->workspace;
    epi_ensemble *ensemble = &s->ensemble;
    if (m->fingerprint != (ensemble->partition.fingerprint | 1))
        epi_ensemble_begin(ensemble, &m->parts, self->inside->now.time);
    m->fingerprint = ensemble->partition.fingerprint | 1;
    ensemble->memories = (epi_part_memory *)m->parts.items;
    if (is_new) epi_ensemble_attach(ensemble, &m->parts);
    epi_engine_compute(e, EPI_EVALUATE_ALL);
    for (int part = 0; is_new && part < ensemble->partition.parts.count; part++)
        load_inputs(s, part);
    if (s->assignments != e->assignments) load_holds(s, &e->lowering->params);
    s->assignments = e->assignments;
    EPI_FOR_EACH_BIT (position, &e->awake.firing) {
        const epi_lowered_child *child = e->lowering->children[epi_engine_rank_at(e, position)];
        for (int i = 0; i < child->variable_count; i++) load_state(s, child->first_variable + i);
        epi_engine_compute(e, EPI_EVALUATE_ALL);
        load_holds(s, &child->holds);
        load_limit(e, child);
    }
}

/* Steps */

static epi_part_outcome step_part(solver *s, int part, audience whom) {
    epi_actor *self = s->engine->self;
    memory *m = memory_of(self);
    m->part_steps++;
    self->run->counters.steps++;
    const epi_partition *all = &s->ensemble.partition;
    const epi_form *form = all->forms.items[all->parts.items[part].form];
    const epi_time start = s->ensemble.memories[part].start;
    double room = fmin(m->longest, epi_longest_step(self, start));
    /* A step along a polynomial is exact, so a shorter one could show nothing more. */
    if (form->degree < EPI_NO_DEGREE && !form->has_time) room = EXACT_STRETCH * room;
    const epi_part_outcome outcome = epi_part_step(&s->ensemble, part, room);
    if (s->ensemble.latest) arm(s, part, s->ensemble.latest, whom);
    return outcome;
}

static epi_crossing crossing_of(solver *s, int part) {
    const epi_part *p = &s->ensemble.partition.parts.items[part];
    const epi_guard *guard = epi_part_guard(&s->ensemble, part);
    const unsigned from = s->ensemble.memories[part].from;
    if (guard->from) return (epi_crossing){p->guards.items[guard->index], 0, from};
    return (epi_crossing){
        -1, p->terms.items[s->ensemble.partition.forms.items[p->form]->nodes[guard->origin]], from};
}

/* Tells kernel/nonsmooth of the events of some parts, as if it had seen them happen. */
static void hand_over(solver *s, const epi_ints *parts) {
    epi_actor *self = s->engine->self;
    double *before = EPI_NEW(self->cx, double, s->engine->states.count);
    epi_crossing *crossings = EPI_NEW(self->cx, epi_crossing, parts->count);
    for (int i = 0; i < s->engine->states.count; i++) before[i] = state_value(s->engine, i, false);
    for (int k = 0; k < parts->count; k++) {
        const epi_ints *states = &s->ensemble.partition.parts.items[parts->items[k]].states;
        for (int i = 0; i < states->count; i++)
            before[states->items[i]] = epi_part_states_before(&s->ensemble, parts->items[k])[i];
        crossings[k] = crossing_of(s, parts->items[k]);
    }
    const epi_situation now = {epi_phases_memory(self), self->inside->now.time,
                               self->run->resolution, before};
    epi_nonsmooth_note(epi_nonsmooth_new(self->cx, &s->survey.system, &s->survey.system), &now,
                       crossings, parts->count);
}

/* Before a step, the parts that wait take theirs. */
static bool review(epi_actor *self) {
    epi_engine *e = self->cache;
    solver *s = e->workspace;
    memory *m = memory_of(self);
    if (e->state->size == 0 || epi_first_breakpoint(e->state).time == self->inside->now.time)
        return false;
    bool goes_on = is_plain(&s->survey);
    epi_ints resting = {0};
    EPI_FOR_EACH_BIT (part, &s->ensemble.waiting) {
        const epi_part_outcome outcome = step_part(s, part, ALL_DETECTORS);
        goes_on &= outcome == EPI_PART_STEPPED;
        if (outcome == EPI_PART_CHATTERS) EPI_APPEND(self->cx, resting, part);
    }
    if (m->part_steps >= (int64_t)STEPS_PER_PART * s->ensemble.partition.parts.count) {
        const epi_time now = self->inside->now.time;
        const double together = fmax((double)m->steps, m->pace * epi_seconds(self, now - m->since));
        goes_on &= (double)m->part_steps * PART_COST < together * e->states.count;
        m->steps = m->part_steps = 0;
        m->since = now;
    }
    if (goes_on) return false;
    if (resting.count) hand_over(s, &resting);
    judged(m, 2);
    e->state->is_apart = false;
    e->state->follows_event = true;
    return true;
}

static void pass(solver *s, int part, epi_time t) {
    epi_engine *e = s->engine;
    const epi_part_status status = s->ensemble.memories[part].status;
    if (status != EPI_PART_GOES_ON) suspect(s, part);
    epi_part_halt(&s->ensemble, part, t);
    if (status == EPI_PART_GOES_ON && step_part(s, part, MOVED_DETECTORS) == EPI_PART_STEPPED)
        return;
    epi_agenda_set(&s->ensemble.agenda, part, EPI_NEVER);
    s->end = t;
    if (status == EPI_PART_NEARS_JUMP) e->state->notable = t;
    if (status != EPI_PART_HAS_EVENT) return;
    const epi_crossing crossing = crossing_of(s, part);
    epi_note_guard(e->self, &s->survey.system, crossing.guard, crossing.origin);
    if (crossing.guard >= 0) return;
    e->state->notable = t;
    epi_note_event(e->self, s->survey.system.owners[crossing.origin], t);
}

/* Moves the parts and the engine to t, unless the step ends first. Returns whether it goes on. */
static bool travel(void *user, epi_time t) {
    solver *s = user;
    const epi_agenda *agenda = &s->ensemble.agenda;
    for (epi_time due; (due = epi_agenda_next(agenda)) <= t && due <= s->end;) {
        epi_engine_visit(s->engine, due);
        epi_engine_compute(s->engine, EPI_EVALUATE_ALL);
        const int next = agenda->leaves > MANY_PARTS ? epi_agenda_second(agenda) : -1;
        if (next >= 0) epi_part_prefetch_structs(&s->ensemble, next);
        pass(s, epi_agenda_first(agenda), due);
        if (next >= 0) epi_part_prefetch(&s->ensemble, next);
    }
    epi_engine_visit(s->engine, t < s->end ? t : s->end);
    return t < s->end;
}

static void step(epi_actor *self) {
    epi_engine *e = self->cache;
    epi_continuous *state = e->state;
    solver *s = e->workspace;
    if (epi_yield_to_microstep(self)) return;
    s->end = epi_step_limit_of(e, &s->survey, state->start.time);
    if (self->run->settings.interval > 0) epi_record_grid(&s->sampler, s->end, epi_sampler_take);
    travel(s, s->end);
    memory_of(self)->steps++;
    state->step.size = state->size = epi_seconds(self, s->end - state->start.time);
    epi_engine_end_step(e);
}

static double next_size(epi_actor *self, double taken) {
    return epi_longest_step(self, self->inside->now.time);
}

const epi_stepper epi_apart_stepper = {
    true, step, next_size, take_changes, .review = review, .has_reflexes = true, take_some_changes};
