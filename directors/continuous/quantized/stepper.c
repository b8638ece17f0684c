/* The steps of a Continuous director under a quantized-state method. */
#include "directors/continuous/quantized/solver.h"

/* A step holds at most this many events, so that a run can be interrupted. */
enum { MOST_EVENTS_PER_STEP = 1 << 16 };

/* A copy from the start of a step serves to draw it, and to take it again. */
enum { PRESENT, AT_START, MEMORIES };

static epi_qss_memory *memories_of(const epi_actor *self) {
    epi_continuous *s = self->state;
    if (!s->memory.count) {
        epi_list_resize(self->cx, &s->memory,
                        (epi_shape)EPI_SHAPE(epi_qss_memory, 0, EPI_QSS_MEMORY_LISTS), MEMORIES);
        ((epi_qss_memory *)s->memory.items)[PRESENT].now = self->inside->now.time;
    }
    return (epi_qss_memory *)s->memory.items;
}

static void copy_states(epi_ctx *cx, epi_qss_memory *to, const epi_qss_memory *from) {
    const epi_list *tracks = &from->tracks;
    to->now = from->now;
    epi_list_clear(&to->guard_states);
    if (!tracks->count) return;
    epi_list_resize(cx, &to->tracks, tracks->shape, epi_list_count(tracks));
    memcpy(to->tracks.items, tracks->items, (size_t)tracks->count * tracks->shape.size);
}

static double state_value(const epi_engine *e, int i, bool at_start) {
    const epi_qss_memory *memories = (epi_qss_memory *)e->state->memory.items;
    const double resolution = e->self->run->resolution;
    if (!at_start && ((const epi_quantized_solver *)e->workspace)->looks_back)
        return epi_qss_state_at(&memories[AT_START], i, e->self->inside->now.time, resolution).c[0];
    const epi_qss_memory *memory =
        memories + (at_start && e->self->parent && e->state->step.stage > 0);
    return epi_qss_state_at(memory, i, memory->now, resolution).c[0];
}

/* Setting up */

/* A quantum that the user leaves open is the model's errorTolerance if it gives one, and else the
 * other quantum. */
static double quantum(const epi_actor *self, double wanted, double other) {
    const double given = epi_given_tolerance(self);
    return wanted > 0 ? wanted : given > 0 ? given : other > 0 ? other : epi_solver_of(self)->atol;
}

static void pose_problem(epi_quantized_solver *solver) {
    const epi_engine *e = solver->engine;
    epi_actor *self = e->self;
    const epi_settings *settings = &self->run->settings;
    epi_qss_problem *p = &solver->problem;
    *p = (epi_qss_problem){self, epi_solver_of(self), &solver->survey.system};
    if (epi_is_given(self, EPI_LONGEST_STEP)) p->longest = epi_param_real(self, EPI_LONGEST_STEP);
    const double absolute = quantum(self, settings->atol, settings->rtol);
    const double relative = quantum(self, settings->rtol, settings->atol);
    e->state->accuracy = absolute;
    for (int i = 0; i < e->states.count; i++)
        EPI_APPEND(self->cx, p->quanta, (epi_quanta){absolute, relative});
}

/* Actors that never sleep, as plotters, sample once for as many events as there are states. */
static int64_t budget_of(const epi_engine *e) {
    for (int rank = 0; rank < e->self->child_count; rank++)
        if (e->lowering->children[rank]->unlowered)
            return e->states.count > 1 ? e->states.count : 1;
    return MOST_EVENTS_PER_STEP;
}

static epi_quantized_solver *new_solver(epi_engine *e) {
    epi_ctx *cx = e->self->cx;
    epi_arena *heap = epi_use_arena(cx, &e->arena);
    epi_quantized_solver *solver = e->workspace = EPI_NEW(cx, epi_quantized_solver, 1);
    *solver = (epi_quantized_solver){e, epi_survey_of(e), .budget = budget_of(e)};
    solver->sampler = epi_sampler_of(e, NULL, NULL);
    epi_engine_be_lazy(e, state_value);
    pose_problem(solver);
    solver->system = epi_qss_new(&solver->problem);
    epi_use_arena(cx, heap);
    return solver;
}

/* Changes at events */

static void reload(const epi_quantized_solver *solver, const epi_holds_list *holds) {
    for (int i = 0; i < holds->count; i++) epi_qss_reload(solver->system, holds->items[i].term);
}

static void load_awake(epi_quantized_solver *solver) {
    const epi_engine *e = solver->engine;
    if (solver->assignments != e->assignments) reload(solver, &e->lowering->params);
    solver->assignments = e->assignments;
    EPI_FOR_EACH_BIT (position, &e->awake.firing) {
        const epi_lowered_child *child = e->lowering->children[epi_engine_rank_at(e, position)];
        reload(solver, &child->holds);
        for (int i = child->first_variable; i < child->first_variable + child->variable_count; i++)
            epi_qss_set_state(solver->system, i, e->states.committed[i]);
    }
}

static void settle(const epi_quantized_solver *solver) {
    const epi_qss_bulletin *news = epi_qss_settle(solver->system);
    for (int i = 0; i < news->count; i++)
        if (news->items[i].what == EPI_QSS_CROSSED)
            epi_bitset_add(&solver->engine->lazy->suspects, news->items[i].which);
}

static void take_some_changes(epi_actor *self, const epi_changes *changes) {
    epi_engine *e = self->cache;
    const epi_quantized_solver *solver = e->workspace;
    epi_engine_compute(e, EPI_EVALUATE_ALL);
    for (int k = 0; k < changes->leaves.count; k++)
        epi_qss_reload(solver->system, changes->leaves.items[k]);
    for (int k = 0; k < changes->states.count; k++) {
        const int i = changes->states.items[k];
        epi_qss_set_state(solver->system, i, e->states.committed[i]);
    }
    settle(solver);
    epi_engine_moved(e);
}

static void take_changes(epi_actor *self) {
    epi_engine *e = self->cache;
    epi_qss_memory *memories = memories_of(self), *memory = &memories[PRESENT];
    const epi_time now = self->inside->now.time;
    const bool is_new = !e->workspace, is_undone = memory->now > now, is_late = memory->now < now;
    epi_quantized_solver *solver = is_new ? new_solver(e) : e->workspace;
    if (is_undone) copy_states(self->cx, memory, &memories[AT_START]);
    if (is_new || is_undone || is_late) {
        epi_qss_memory_skip(memory, now);
        epi_qss_attach(solver->system, memory);
    }
    epi_qss_resume(solver->system, memory);
    load_awake(solver);
    settle(solver);
    if (!is_undone) return;
    epi_engine_compute(e, EPI_EVALUATE_ALL);
    for (int i = 0; i < e->watches.count; i++)
        epi_lazy_place_watch(e, i, epi_qss_side(solver->system, i));
}

/* Steps */

typedef struct {
    epi_quantized_solver *solver;
    const epi_qss_memory *memory;
    int64_t budget;
    bool has_ended;
    const epi_actor *switcher; /* the owner of a switch at the end */
} journey;

/* A detector that ignores a crossing is not woken for it, but must know where it now stands. */
static bool hear_of_crossing(epi_engine *e, const epi_qss_news *news) {
    const int i = news->which;
    const epi_quantized_solver *solver = e->workspace;
    bool matters = true;
    if (i < e->watches.count) {
        matters =
            news->to != EPI_NOWHERE && news->from & solver->survey.system.guards.items[i].from;
        epi_lazy_place_watch(e, i, matters ? news->from : news->to);
    }
    if (!matters) return false;
    epi_bitset_add(&e->lazy->suspects, i);
    if (i < e->watches.count) epi_note_guard(e->self, &solver->survey.system, i, 0);
    return true;
}

/* Returns whether the step ends. Those who watch a signal jump get to see it on both sides. */
static bool hear(journey *j, const epi_qss_news *news) {
    const epi_survey *survey = &j->solver->survey;
    epi_engine *e = j->solver->engine;
    if (news->what == EPI_QSS_CROSSED) return hear_of_crossing(e, news);
    if (news->what == EPI_QSS_IMPENDING && !survey->system.jumps[news->which]) return false;
    if (news->what == EPI_QSS_SWITCHED) {
        j->switcher = survey->system.owners[news->which];
        epi_note_guard(e->self, &survey->system, -1, news->which);
    }
    e->state->notable = j->memory->now;
    return true;
}

/* Moves the system and the engine to t, unless the step ends first. Returns whether it goes on. */
static bool travel(void *user, epi_time t) {
    journey *j = user;
    epi_engine *e = j->solver->engine;
    while (!j->has_ended && j->memory->now < t) {
        const epi_qss_bulletin *news = epi_qss_advance(j->solver->system, t, &j->budget);
        epi_engine_visit(e, j->memory->now);
        epi_engine_compute(e, EPI_EVALUATE_ALL);
        for (int i = 0; i < news->count; i++) j->has_ended |= hear(j, &news->items[i]);
        j->has_ended |= j->budget <= 0;
        /* The abandoned step has shown that there is no event before the limit. */
        if (e->state->redoing) *j = (journey){j->solver, j->memory, INT64_MAX};
    }
    return !j->has_ended;
}

static bool look_back(void *user, epi_time t) {
    epi_engine_visit(((const journey *)user)->solver->engine, t);
    return true;
}

static void draw_step(journey *j, epi_time end) {
    epi_quantized_solver *solver = j->solver;
    epi_engine *e = solver->engine;
    epi_qss_memory *memories = memories_of(e->self);
    copy_states(e->self->cx, &memories[AT_START], &memories[PRESENT]);
    travel(j, end);
    solver->sampler.visit = look_back;
    solver->looks_back = true;
    epi_draw_curves(&solver->sampler, memories[AT_START].now, j->memory->now, e->state->accuracy);
    solver->looks_back = false;
    epi_engine_visit(e, j->memory->now);
}

/* Where events are dense they give samples enough. A long wait for one is a step of its own. */
static void travel_and_draw(journey *j, epi_time start, epi_time limit) {
    enum { PARTS_OF_RUN = 1000, SHORTEST_WAIT = 1000000 /* ticks */ };
    const epi_time origin = j->solver->engine->self->inside->start;
    for (epi_time now = start; now < limit && !j->has_ended; now = j->memory->now) {
        const epi_time event = epi_qss_next_renewal(j->solver->system);
        const epi_time next = event > limit ? limit : event > now ? event : now + 1;
        if (next - now > (now - origin) / PARTS_OF_RUN + SHORTEST_WAIT) {
            if (now == start) draw_step(j, next);
            return;
        }
        travel(j, next);
    }
}

static void step(epi_actor *self) {
    epi_engine *e = self->cache;
    epi_continuous *s = e->state;
    epi_quantized_solver *solver = e->workspace;
    if (epi_yield_to_microstep(self)) return;
    epi_refuse_unlowered_states(solver);
    const double *guards = epi_refuse_moving_guards(solver, NULL);
    const epi_time start = s->start.time, limit = epi_step_limit_of(e, &solver->survey, start);
    epi_qss_memory *memories = memories_of(self);
    if (self->parent) copy_states(self->cx, &memories[AT_START], &memories[PRESENT]);

    journey j = {solver, &memories[PRESENT], solver->budget};
    solver->sampler.visit = travel;
    solver->sampler.user = &j;
    if (self->run->settings.interval > 0 && !s->redoing)
        epi_record_grid(&solver->sampler, limit, epi_sampler_take);
    if (epi_draws_curves(&solver->sampler))
        travel_and_draw(&j, start, limit);
    else
        travel(&j, limit);
    /* The pace of the run is that of an average state. */
    if (!s->redoing && e->states.count)
        s->paced_steps += (solver->budget - j.budget) / (e->states.count + 1);
    s->step.size = s->size = epi_seconds(self, j.memory->now - start);
    s->step.early = false;
    e->lazy->moving = epi_qss_moving(solver->system);
    epi_engine_evaluate(e, EPI_EVALUATE_ALL, EPI_INPUTS_ABSENT);
    if (guards) epi_refuse_moving_guards(solver, guards);
    if (j.switcher) epi_note_event(self, j.switcher, j.memory->now);
}

static double next_size(epi_actor *self, double taken) {
    return epi_longest_step(self, self->inside->now.time);
}

const epi_stepper epi_quantized_stepper = {
    true, step, next_size, take_changes, .has_reflexes = true, take_some_changes};
