/* One step of a Continuous director under a solver of the ODE family: step, find the first event,
 * and end there. */
#include "directors/continuous/ode/stepper.h"

enum { MAX_UNOBSERVED_STEPS = 256, MANY_GUARDS = 16, EVENT_GAPS_PER_STEP = 4 };

static epi_ode_memory *memory_of(epi_actor *self) {
    epi_continuous *s = self->state;
    if (!s->memory.count) {
        epi_list_resize(self->cx, &s->memory, (epi_shape)EPI_SHAPE(epi_ode_memory, 0, 3), 1);
        const double size = epi_param_real(self, EPI_INITIAL_STEP);
        ((epi_ode_memory *)s->memory.items)->size = fmax(size, self->run->resolution);
    }
    return epi_list_at(&s->memory, 0);
}

static double fixed_step(const epi_actor *self) {
    const double step = self->run->settings.step;
    return step > 0 ? step : epi_param_real(self, EPI_INITIAL_STEP);
}

/* Fixed steps keep to their grid, whatever events come between. */
static epi_time next_fixed_time(const epi_actor *self, epi_time now) {
    const epi_time next = epi_grid_after(self, self->inside->start, fixed_step(self), now);
    return next > now ? next : now + 1;
}

static double longest_step(const epi_actor *self, epi_time now) {
    return epi_solver_of(self)->method->order ? epi_longest_step(self, now)
                                              : 2 * fmax(fixed_step(self), self->run->resolution);
}

static double next_size(epi_actor *self, double taken) {
    return longest_step(self, self->inside->now.time);
}

static epi_time limit_of(const epi_ode_solver *solver, epi_time start) {
    epi_engine *e = solver->engine;
    const epi_integrator *it = &solver->integrator;
    epi_time limit = epi_step_limit_of(e, &solver->survey, start);
    if (e->state->redoing) return limit;
    const epi_time due = solver->survey.pasts.count ? epi_pasts_due(solver) : EPI_NEVER;
    if (due < limit) limit = due > start ? due : start + 1;
    if (it->step.memory->event_gap > 0 && it->method->order)
        limit = epi_within(e->self, limit, start, EVENT_GAPS_PER_STEP * it->step.memory->event_gap);
    for (int i = 0; i < e->limits.count; i++)
        limit = epi_within(e->self, limit, start, e->registers.values[e->limits.items[i].longest]);
    return limit;
}

EPI_INLINE void integrate(epi_ode_solver *solver, epi_time limit) {
    epi_actor *self = solver->engine->self;
    epi_integrator *it = &solver->integrator;
    if (!it->method->order) {
        const epi_time next = next_fixed_time(self, it->step.start);
        if (next < limit) limit = next;
    }
    const epi_ode_step_result result = epi_integrator_step(it, limit);
    self->run->counters.steps++;
    self->run->counters.rejected_steps += result.rejections;
    /* A tick that takes many attempts slows the run as many steps would. */
    if (it->step.end - it->step.start == 1) solver->engine->state->paced_steps += result.rejections;
    if (result.verdict != EPI_STEP_TAKEN) epi_ode_fail(self, it, result);
}

EPI_INLINE void check_stiffness(epi_ode_solver *solver, double room) {
    epi_integrator *it = &solver->integrator;
    const int state = epi_integrator_review(it, room);
    if (state < 0) return;
    epi_warn(it->ode.cx, it->system->states.items[state].owner->site,
             "the model is stiff: near time %.6g a fast mode holds the steps of %s to %.3g s; "
             "--solver auto would be faster",
             it->step.t1, it->solver->name, it->step.memory->size);
}

/* The abandoned step has shown that there is no event before the limit. */
static void redo(epi_ode_solver *solver, epi_time limit) {
    for (integrate(solver, limit); solver->integrator.step.end < limit; integrate(solver, limit))
        epi_integrator_go_on(&solver->integrator);
}

/* Whether the end of a step would only be a commit that changes nothing and that nobody sees. */
static bool is_unobserved(const epi_ode_solver *solver) {
    const epi_engine *e = solver->engine;
    const epi_run *run = e->self->run;
    return solver->integrator.step.end < epi_first_breakpoint(e->state).time &&
           !solver->integrator.watch.all && !e->awake.count && !e->constrained &&
           !solver->sampler.signals.count && !e->watches.count && !e->alarms.count &&
           !e->limits.count && !e->self->parent && !e->state->zeno.is_due &&
           !run->settings.iterations && !run->settings.realtime && run->settings.interval == 0 &&
           epi_param_int(e->self, EPI_MOST_COMMITS) <= 0;
}

/* Takes the very steps that further iterations would, without their overhead. */
static void run_on(epi_ode_solver *solver) {
    epi_engine *e = solver->engine;
    const epi_ode_step *step = &solver->integrator.step;
    const epi_time breakpoint = epi_first_breakpoint(e->state).time;
    const epi_time due = epi_pasts_due(solver), next = due < breakpoint ? due : breakpoint;
    const epi_time limit = next < EPI_NEVER / 2 ? next : EPI_NEVER / 2;
    const epi_time last = limit < e->self->run->horizon ? limit : e->self->run->horizon;
    for (int i = 0; i < MAX_UNOBSERVED_STEPS && step->end < last; i++) {
        const double room = longest_step(e->self, step->end);
        if (solver->survey.pasts.count) epi_pasts_record(solver, step->end);
        epi_integrator_go_on(&solver->integrator);
        integrate(solver, epi_within(e->self, limit, step->start, room));
        check_stiffness(solver, room);
        e->state->paced_steps++;
    }
}

/* Among many guards, a step much longer than the gap between events is mostly thrown away, after
 * each guard that crosses in that part has had to be looked at. */
static void follow_event_gap(const epi_integrator *it, epi_event_search found) {
    double *gap = &it->step.memory->event_gap;
    const double taken = epi_time_seconds(found.time - it->step.start, it->ode.resolution);
    if (it->watch.guards.count < MANY_GUARDS)
        *gap = 0;
    else if (found.guard)
        *gap = *gap > 0 ? 0.9 * *gap + 0.1 * taken : taken;
    else
        *gap += taken / 2;
}

static void warn_of_blindness(const epi_integrator *it, const epi_guard *guard) {
    if (it->step.memory->has_sampled) return;
    it->step.memory->has_sampled = true;
    epi_warn(it->ode.cx, guard->owner->site,
             "near time %.6g a guard stays too close to zero, or moves too fast, to be bounded, so "
             "it is only sampled; a smaller maxStepSize samples it more finely",
             it->step.t0);
}

static epi_event_search find_event(epi_ode_solver *solver, const double *unlowered_guards) {
    epi_integrator *it = &solver->integrator;
    epi_event_search found = epi_integrator_find_event(it);
    if (found.blind) warn_of_blindness(it, found.blind);
    const epi_time sampled =
        unlowered_guards ? epi_ode_sample_guards(solver, unlowered_guards, found.time) : EPI_NEVER;
    if (sampled < found.time) return (epi_event_search){sampled};
    if (found.guard) epi_integrator_stop_short(it, &found);
    return found;
}

/* An event, or a scheduled time, takes along the crossings that just miss it. */
static double lean_of(epi_ode_solver *solver, epi_event_search found, int *events) {
    const bool is_scheduled = found.time == epi_first_breakpoint(solver->engine->state).time;
    if (!solver->integrator.watch.all || found.is_early || solver->engine->state->redoing ||
        !(found.guard || is_scheduled))
        return 0;
    return epi_integrator_lean(&solver->integrator, found.time, found.guard, events);
}

static void step(epi_actor *self) {
    epi_engine *e = self->cache;
    epi_continuous *s = e->state;
    epi_ode_solver *solver = epi_ode_solver_of(e);
    epi_integrator *it = &solver->integrator;
    const epi_time start = s->start.time;
    if (epi_yield_to_microstep(self)) return;
    epi_engine_compute(e, EPI_EVALUATE_ALL);
    it->step.memory = memory_of(self);
    const epi_time limit = limit_of(solver, start);
    const double *unlowered_guards =
        solver->survey.guarded.count ? epi_ode_read_guards(solver) : NULL;
    epi_ode_solver_load(solver, start);
    s->follows_event = false;

    epi_event_search found = {limit};
    if (s->redoing) {
        redo(solver, limit);
    } else {
        integrate(solver, limit);
        check_stiffness(solver, s->size);
        if (is_unobserved(solver) && !epi_pasts_guess(solver)) run_on(solver);
        found = find_event(solver, unlowered_guards);
        follow_event_gap(it, found);
    }
    if (solver->survey.pasts.count) found = epi_pasts_end_step(solver, found);
    s->step.size = s->size = epi_seconds(self, found.time - start);
    epi_apart_note_step(solver, found.guard || found.time < it->step.end ||
                                    found.time == epi_first_breakpoint(s).time);
    const bool switches = found.guard && !found.guard->from;
    if (switches) s->notable = found.time;
    const epi_tolerances tolerances = it->ode.tolerances;
    const bool is_relative = tolerances.share > 0 || tolerances.rtol > tolerances.atol;
    s->accuracy = is_relative ? tolerances.rtol : tolerances.atol;
    if (self->run->settings.interval > 0 && !s->redoing)
        epi_record_grid(&solver->sampler, found.time, epi_sampler_take);
    else if (it->method->order && epi_draws_curves(&solver->sampler))
        epi_draw_curves(&solver->sampler, start, found.time, s->accuracy);
    int events = 0;
    epi_ode_solver_visit(solver, found.time, lean_of(solver, found, &events));
    if (events) epi_phases_note(solver, events);
    if (found.guard) epi_note_guard(self, it->system, found.guard->index, found.guard->origin);
    epi_engine_end_step(e);
    if (switches && !found.is_early) epi_note_event(self, found.guard->owner, found.time);
}

static bool review(epi_actor *self) {
    return epi_phases_review(self) ||
           (((const epi_continuous *)self->state)->apart.count && epi_apart_begins(self));
}

const epi_stepper epi_ode_stepper = {true,
                                     step,
                                     next_size,
                                     .constrain = epi_phases_constrain,
                                     .review = review,
                                     .has_reflexes = true};
