/* Joining an integrator to an engine: its tolerances, its states, and the rates of actors that are
 * not on the tape. */
#include "directors/continuous/ode/stepper.h"

#include <float.h>

/* Rounding alone is more than a smaller relative tolerance would allow. */
#define LEAST_RTOL 1e-15

epi_tolerances epi_tolerances_of(const epi_actor *self) {
    const epi_settings *settings = &self->run->settings;
    const epi_solver *solver = epi_solver_of(self);
    const double stated = epi_given_tolerance(self);
    /* An FMU's own tolerance is only relative, and no reason to be coarse. */
    const double given = self->run->model->is_lone_fmu && !settings->old_defaults ? 0 : stated;
    const double usual = stated > 0 ? fmin(stated, solver->rtol) : solver->rtol;
    const double rtol = settings->rtol > 0 ? settings->rtol : given > 0 ? given : usual;
    const double atol = settings->atol > 0 ? settings->atol : given > 0 ? given : solver->atol;
    epi_tolerances made = {fmax(rtol, LEAST_RTOL), atol};
    const bool is_auto = solver->stiff_method;
    if (settings->atol > 0 || !solver->method->order || settings->old_defaults ||
        (given > 0 && !is_auto))
        return made;
    made.share = given > 0 ? made.rtol : made.rtol * solver->atol / solver->rtol;
    made.is_strict = given == 0;
    if (is_auto) made.atol = INFINITY;
    return made;
}

static void read_unlowered_rates(const epi_ode_solver *solver, double *f) {
    for (int k = 0; k < solver->survey.unlowered_states.count; k++) {
        const int i = solver->survey.unlowered_states.items[k];
        const epi_variable *v = solver->engine->lowering->variables.items[i].variable;
        f[i] = v->has_rate ? v->rate : 0;
    }
}

static void fire_for_rates(epi_integrator *it, double t, double *f) {
    const epi_ode_solver *solver = (epi_ode_solver *)it;
    epi_engine *e = solver->engine;
    memcpy(e->states.trial, it->ode.x, (size_t)e->states.count * sizeof *f);
    /* Time moves in ticks, and an inner stage must not pass for the start of the step. */
    const epi_time tick = epi_time_nearest(t, e->self->run->resolution);
    const epi_time start = it->step.start, end = it->step.end;
    epi_engine_visit(e, tick <= start ? start + 1 : tick < end ? tick : end);
    epi_engine_evaluate(e, EPI_EVALUATE_RATES, EPI_INPUTS_ABSENT);
    read_unlowered_rates(solver, f);
}

static bool visit(void *solver, epi_time t) {
    epi_ode_solver_visit(solver, t, 0);
    return true;
}

epi_ode_solver *epi_ode_solver_of(epi_engine *e) {
    if (e->workspace) return e->workspace;
    const epi_actor *self = e->self;
    epi_arena *heap = epi_use_arena(self->cx, &e->arena);
    epi_ode_solver *solver = EPI_NEW(self->cx, epi_ode_solver, 1);
    solver->engine = e;
    solver->survey = epi_survey_of(e);
    solver->sampler = epi_sampler_of(e, visit, solver);
    if (e->constrained) e->constrained->free.registers = e->registers.values;
    const epi_system *system = &solver->survey.system;
    solver->nonsmooth =
        epi_nonsmooth_new(self->cx, e->constrained ? &e->constrained->free : system, system);
    solver->moved = EPI_NEW(self->cx, double, e->states.count);
    epi_integrator *it = &solver->integrator;
    epi_integrator_init(it, self->cx, &solver->survey.system, epi_solver_of(self),
                        epi_tolerances_of(self), self->run->resolution);
    it->external_rates = fire_for_rates;
    it->evaluations = &self->run->counters.tape_evaluations;
    if (solver->survey.pasts.count) epi_pasts_prepare(solver);
    epi_use_arena(self->cx, heap);
    return e->workspace = solver;
}

void epi_ode_solver_load(epi_ode_solver *solver, epi_time t) {
    const epi_continuous *s = solver->engine->state;
    epi_integrator_load(&solver->integrator, t, solver->engine->states.trial,
                        s->follows_event || s->notable == t);
    read_unlowered_rates(solver, solver->integrator.step.f0);
}

void epi_ode_solver_visit(epi_ode_solver *solver, epi_time t, double lean) {
    epi_engine *e = solver->engine;
    memcpy(e->states.trial, epi_integrator_states_at(&solver->integrator, t, lean),
           (size_t)e->states.count * sizeof(double));
    epi_engine_visit(e, t);
}

_Noreturn void epi_ode_fail(const epi_actor *self, const epi_integrator *it,
                            epi_ode_step_result result) {
    const epi_actor *a = it->system->states.items[result.culprit].owner;
    const epi_ode_step *step = &it->step;
    const double x = step->x0[result.culprit], rate = step->f0[result.culprit];
    const epi_engine *e = self->cache;
    const char *which =
        epi_variable_prefix(a, e->lowering->variables.items[result.culprit].variable);
    self->inside->now.time = step->start;
    if (!isfinite(x)) epi_fail(a, "%sits state is %s", which, isnan(x) ? "NaN" : "infinite");
    if (!isfinite(rate))
        epi_fail(a, "%sits derivative is %s", which, isnan(rate) ? "NaN" : "infinite");
    if (!it->method->order)
        epi_fail(
            a,
            "%sits state or its derivative overflows or becomes NaN in the next step (they are "
            "%g and %g); if the true solution is finite, use a smaller --step, or --solver auto",
            which, x, rate);
    if (result.verdict == EPI_STEP_IRREGULAR || fabs(x) > DBL_MAX / 4)
        epi_fail(a,
                 "%sits state or its derivative overflows or becomes NaN right after this time, "
                 "however short the step (they are %g and %g); check the domain of what feeds it",
                 which, x, rate);
    epi_fail(
        a,
        "%sthe step size has collapsed to %.3g s, where its state is %g and its derivative %g; "
        "the solution may escape to infinity here, or the tolerances may be too tight%s",
        which, step->memory->size, x, rate,
        it->method->stability > 0 ? "; for a stiff model use --solver auto" : "");
}
