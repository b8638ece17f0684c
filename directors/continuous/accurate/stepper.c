/* One step of a Continuous director under an accurate solver: step, find the first event, and end
 * there. */
#include "directors/continuous/accurate/solver.h"

#include <float.h>

#define NEAR_MISS 0.25 /* ticks */
enum { MAX_UNOBSERVED_STEPS = 256, MANY_GUARDS = 16, EVENT_GAPS_PER_STEP = 4 };

static epi_ode_memory *memory_of(epi_actor *self) {
    epi_continuous *s = self->state;
    if (!s->memory.count) {
        epi_list_resize(self->cx, &s->memory, (epi_shape)EPI_SHAPE(epi_ode_memory, 0, 2), 1);
        const double size = epi_param_real(self, EPI_INITIAL_STEP);
        ((epi_ode_memory *)s->memory.items)->size = fmax(size, self->run->resolution);
    }
    return epi_list_at(&s->memory, 0);
}

static const epi_actor *actor_of(const epi_solver *solver, int state) {
    return solver->engine->lowering->variables.items[state].actor;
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
    const epi_method *method = epi_plan_of(self)->stepper->method;
    return method->order ? epi_longest_step(self, now)
                         : 2 * fmax(fixed_step(self), self->run->resolution);
}

static double next_size(epi_actor *self, double taken) {
    return longest_step(self, self->inside->now.time);
}

static epi_time limit_of(const epi_solver *solver, epi_time start) {
    epi_engine *e = solver->engine;
    epi_time limit = epi_step_limit_of(e, &solver->survey, start);
    if (e->state->redoing) return limit;
    if (solver->method->order)
        limit =
            epi_within(e->self, limit, start, EVENT_GAPS_PER_STEP * solver->step.memory->event_gap);
    for (int i = 0; i < e->limits.count; i++)
        limit = epi_within(e->self, limit, start, e->registers[e->limits.items[i].longest]);
    return limit;
}

static _Noreturn void fail(const epi_solver *solver, epi_ode_step_result result) {
    const epi_actor *self = solver->engine->self, *a = actor_of(solver, result.culprit);
    const epi_ode_step *step = &solver->step;
    const double x = step->x0[result.culprit], rate = step->f0[result.culprit];
    self->inside->now.time = solver->start;
    if (!isfinite(x)) epi_fail(a, "its state is %s", isnan(x) ? "NaN" : "infinite");
    if (!isfinite(rate)) epi_fail(a, "its derivative is %s", isnan(rate) ? "NaN" : "infinite");
    if (!solver->method->order)
        epi_fail(
            a,
            "its state or its derivative overflows or becomes NaN in the next step (they are %g "
            "and %g); if the true solution is finite, use a smaller --step, or --solver bdf",
            x, rate);
    if (result.verdict == EPI_STEP_IRREGULAR || fabs(x) > DBL_MAX / 4)
        epi_fail(a,
                 "its state or its derivative overflows or becomes NaN right after this time, "
                 "however short the step (they are %g and %g); check the domain of what feeds it",
                 x, rate);
    epi_fail(a,
             "the step size has collapsed to %.3g s, where its state is %g and its derivative %g; "
             "the solution may escape to infinity here, the tolerances may be too tight, or --atol "
             "may be larger than some state%s",
             step->memory->size, x, rate,
             solver->method == &epi_bdf ? "" : "; for a stiff model use --solver bdf");
}

static void check_stiffness(epi_solver *solver) {
    const epi_actor *self = solver->engine->self;
    if (solver->step.memory->steps % EPI_STIFFNESS_PERIOD) return;
    /* Steps that are nearly as long as they may be cost nothing worth a warning. */
    if (solver->step.memory->size * 10 > longest_step(solver->engine->self, solver->end)) return;
    const int state = epi_ode_step_stiffness(&solver->step, solver->method);
    if (state < 0) return;
    epi_warn(self->cx, actor_of(solver, state)->site,
             "the model is stiff: near time %.6g a fast mode holds the steps of %s to %.3g s; "
             "--solver bdf would be faster",
             solver->step.t1, solver->method->name, solver->step.memory->size);
}

static void integrate(epi_solver *solver, epi_time start, epi_time limit) {
    epi_actor *self = solver->engine->self;
    if (!solver->method->order) {
        const epi_time next = next_fixed_time(self, start);
        if (next < limit) limit = next;
    }
    solver->start = start;
    solver->end = limit;
    const epi_ode_step_result result =
        epi_ode_step_take(&solver->step, solver->method, start, limit, self->run->resolution);
    self->run->counters.steps++;
    self->run->counters.rejected_steps += result.rejections;
    if (result.verdict != EPI_STEP_TAKEN) fail(solver, result);
    solver->end = result.end;
    solver->is_fresh = !solver->survey.unlowered_states.count;
}

/* The abandoned step has shown that there is no event before the limit. */
static void redo(epi_solver *solver, epi_time limit) {
    for (integrate(solver, solver->start, limit); solver->end < limit;
         integrate(solver, solver->end, limit))
        epi_ode_step_advance(&solver->step);
}

/* Whether the end of a step would only be a commit that changes nothing and that nobody sees. */
static bool is_unobserved(const epi_solver *solver) {
    const epi_engine *e = solver->engine;
    const epi_run *run = e->self->run;
    return !e->awake_count && !solver->watch.all && !e->watches.count && !e->alarms.count &&
           !e->limits.count && !e->self->parent && !e->state->zeno.is_due &&
           !run->settings.iterations && !run->settings.realtime && run->settings.interval == 0 &&
           epi_param_int(e->self, EPI_MOST_COMMITS) <= 0;
}

/* Takes the very steps that further iterations would, without their overhead. */
static void run_on(epi_solver *solver) {
    epi_engine *e = solver->engine;
    const epi_time breakpoint = epi_first_breakpoint(e->state).time;
    const epi_time last = breakpoint < e->self->run->horizon ? breakpoint : e->self->run->horizon;
    const epi_time limit = breakpoint < EPI_NEVER / 2 ? breakpoint : EPI_NEVER / 2;
    for (int i = 0; i < MAX_UNOBSERVED_STEPS && solver->end < last && solver->end < EPI_NEVER / 2;
         i++) {
        const epi_time start = solver->end;
        epi_ode_step_advance(&solver->step);
        integrate(solver, start, epi_within(e->self, limit, start, longest_step(e->self, start)));
        check_stiffness(solver);
        e->state->paced_steps++;
    }
}

/* Among many guards, a step much longer than the gap between events is mostly thrown away, after
 * each guard that crosses in that part has had to be looked at. */
static void follow_event_gap(epi_solver *solver, epi_event_search found) {
    if (solver->watch.guards.count < MANY_GUARDS) return;
    double *gap = &solver->step.memory->event_gap;
    const double taken = epi_seconds(solver->engine->self, found.time - solver->start);
    if (found.guard)
        *gap = *gap > 0 ? 0.9 * *gap + 0.1 * taken : taken;
    else
        *gap += taken / 2;
}

static void warn_of_blindness(const epi_solver *solver, const epi_guard *guard) {
    if (solver->step.memory->has_sampled) return;
    solver->step.memory->has_sampled = true;
    epi_warn(solver->ode.cx, guard->actor->site,
             "near time %.6g a guard stays too close to zero, or moves too fast, to be bounded, so "
             "it is only sampled; a smaller maxStepSize samples it more finely",
             solver->step.t0);
}

static epi_event_search find_event(epi_solver *solver, const double *unlowered_guards) {
    epi_event_search found = {solver->end};
    if (solver->watch.all) {
        if (solver->end - solver->start > 1) solver->method->interpolate(&solver->step);
        found = epi_watch_search(&solver->watch, &solver->step, solver->start, solver->end,
                                 solver->engine->self->run->resolution);
    }
    if (found.blind) warn_of_blindness(solver, found.blind);
    const epi_time sampled = unlowered_guards
                                 ? epi_solver_sample_guards(solver, unlowered_guards, found.time)
                                 : EPI_NEVER;
    if (sampled < found.time) return (epi_event_search){sampled};
    /* Those who watch a signal jump get to see it on both sides. */
    found.is_early = found.guard && found.guard->jumps && found.time - solver->start > 1;
    found.time -= found.is_early;
    return found;
}

static int count_events(epi_solver *solver, epi_time t, double lean) {
    const double s = ((double)(t - solver->start) + lean) / (double)(solver->end - solver->start);
    epi_ode_step_values(&solver->step, s, solver->ode.x);
    solver->watch.registers[solver->watch.time_place] = epi_seconds(solver->engine->self, t);
    return epi_watch_count_events(&solver->watch);
}

/* Crossings that are meant to coincide, with each other or with a scheduled time, often lie right
 * on a tick, where rounding would part them. So an event takes along those that just miss it. */
static void gather_near_misses(epi_solver *solver, epi_event_search found) {
    const bool is_scheduled = found.time == epi_first_breakpoint(solver->engine->state).time;
    const int known = found.guard != NULL;
    if (solver->watch.guards.count <= known || !solver->step.degree || found.is_early ||
        !(known || is_scheduled))
        return;
    const int leaning = count_events(solver, found.time, NEAR_MISS);
    if (leaning > known && leaning > count_events(solver, found.time, 0)) solver->lean = NEAR_MISS;
}

static bool visit(void *solver, epi_time t) {
    epi_solver_visit(solver, t);
    return true;
}

static void step(epi_actor *self, const epi_stepper *stepper) {
    epi_engine *e = self->cache;
    epi_continuous *s = e->state;
    epi_solver *solver = epi_solver_of(e, stepper->method);
    const epi_time start = s->start.time;
    if (epi_yield_to_microstep(self)) return;
    epi_engine_compute(e, EPI_EVALUATE_ALL);
    solver->step.memory = memory_of(self);
    /* Past a switch the equations are others, even if the rates happen to be the same. */
    if (s->notable == start) epi_list_clear(&solver->step.memory->points);
    const epi_time limit = limit_of(solver, start);
    const double *unlowered_guards =
        solver->survey.guarded.count ? epi_solver_read_guards(solver) : NULL;
    epi_solver_load(solver, start);

    epi_event_search found = {limit};
    if (s->redoing) {
        redo(solver, limit);
    } else {
        integrate(solver, start, limit);
        check_stiffness(solver);
        if (is_unobserved(solver)) run_on(solver);
        found = find_event(solver, unlowered_guards);
        follow_event_gap(solver, found);
    }
    s->step.size = s->size = epi_seconds(self, found.time - start);
    const bool switches = found.guard && !found.guard->from;
    if (switches) s->notable = found.time;
    s->accuracy = fmax(solver->ode.rtol, solver->ode.atol);
    if (self->run->settings.interval > 0 && !s->redoing)
        epi_record_grid(self, found.time, visit, solver);
    else if (self->run->observer.sketch && !s->redoing)
        epi_sketch_step(self, found.time, visit, solver);
    gather_near_misses(solver, found);
    epi_solver_visit(solver, found.time);
    s->step.early = false;
    epi_engine_evaluate(e, EPI_EVALUATE_ALL, EPI_INPUTS_ABSENT);
    if (switches && !found.is_early) epi_note_event(self, found.guard->actor, found.time);
}

const epi_stepper epi_dopri5_stepper = {"dopri5", true, step, next_size, &epi_dopri5};
const epi_stepper epi_rk8pd_stepper = {"rk8pd", true, step, next_size, &epi_rk8pd};
const epi_stepper epi_bdf_stepper = {"bdf", true, step, next_size, &epi_bdf};
const epi_stepper epi_euler_stepper = {"euler", true, step, next_size, &epi_euler};
const epi_stepper epi_rk4_stepper = {"rk4", true, step, next_size, &epi_rk4};
