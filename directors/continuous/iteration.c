/* The parts of an iteration that all placements and all solvers share. */
#include "directors/continuous/engine/engine.h"

static void describe_stage_zero(epi_actor *self, double size) {
    epi_continuous *s = self->state;
    s->step.size = size;
    s->step.start = s->start.time;
    s->step.start_microstep = s->start.microstep;
    s->step.stage = 0;
    s->step.early = size != 0;
    s->step.retry = false;
    s->step.tolerance = epi_param_real(self, EPI_ERROR_TOLERANCE);
}

void epi_evaluate_discretely(epi_actor *self, epi_feeding feeding) {
    describe_stage_zero(self, 0);
    ((epi_engine *)self->cache)->is_quiet = false;
    ((epi_continuous *)self->state)->follows_event = true;
    self->run->counters.events++;
    epi_engine_evaluate(self->cache, EPI_EVALUATE_ALL, feeding);
}

void epi_begin_step(epi_actor *self) {
    const epi_continuous *s = self->state;
    describe_stage_zero(self, s->size);
    epi_engine *e = self->cache;
    const bool is_seen = self->parent || self->run->settings.interval > 0;
    /* Such a solver needs all the registers next, so that one program does. */
    if (s->step.locates) epi_engine_compute(e, EPI_EVALUATE_ALL);
    if (e->is_quiet && !e->awake.count)
        self->run->counters.evaluations++;
    else
        epi_engine_evaluate(e, is_seen ? EPI_EVALUATE_ALL : EPI_EVALUATE_RATES, EPI_INPUTS_ABSENT);
    e->is_quiet = false;
}

void epi_take_step(epi_actor *self) {
    const epi_stepper *stepper = epi_stepper_of(self);
    if (self->run->settings.interval > 0 && !stepper->locates)
        epi_step_on_grid(self);
    else
        stepper->step(self);
    epi_note_step(self);
}

void epi_finish_step(epi_actor *self) {
    if (self->run->settings.interval > 0)
        epi_finish_step_on_grid(self);
    else
        epi_finish_iteration(self);
}

double epi_next_size(epi_actor *self, double taken) {
    const epi_continuous *s = self->state;
    const epi_clock *clock = self->inside;
    double size = epi_stepper_of(self)->next_size(self, taken);
    if (s->zeno.is_due && epi_zeno_ends_run(self, s->step.locates) && s->zeno.due > clock->now.time)
        size = fmin(size, epi_seconds(self, s->zeno.due - clock->now.time));
    const epi_time breakpoint = epi_first_breakpoint(s).time;
    if (breakpoint != EPI_NEVER) {
        const double to_breakpoint = epi_seconds(self, breakpoint - clock->now.time);
        if (to_breakpoint < size) size = to_breakpoint;
    }
    if (breakpoint > clock->stop &&
        epi_time_add(clock->now.time, epi_time_nearest(size, self->run->resolution)) > clock->stop)
        size = epi_seconds(self, clock->stop - clock->now.time);
    return size;
}

static bool is_done(epi_actor *self) {
    epi_continuous *s = self->state;
    const epi_clock *clock = self->inside;
    const int most = (int)epi_param_value(self, EPI_MOST_COMMITS).integer;
    if (clock->stop_asked || (most > 0 && ++s->commits >= most)) return true;
    return clock->now.time >= clock->stop && epi_first_breakpoint(s).time != clock->now.time;
}

void epi_finish_iteration(epi_actor *self) {
    epi_continuous *s = self->state;
    const epi_continuous_plan *plan = epi_plan_of(self);
    epi_tag *now = &self->inside->now;
    if (s->size == 0 && epi_first_breakpoint(s).time == now->time) epi_pass_breakpoint(self);
    if (plan->placement == EPI_NESTED)
        epi_commit_all(self, &plan->schedule, epi_marks(self, &s->marks));
    else if (epi_engine_of(self)->chosen)
        epi_engine_play(self->cache);
    else
        epi_engine_commit(self->cache);
    self->cx->site = self->site;
    if (now->microstep >= self->run->settings.max_microsteps) epi_note_standstill(self);
    now->microstep = s->size == 0 ? now->microstep + 1 : 0;
    if (is_done(self)) epi_end(self);
    s->size = self->status.ended ? 0 : epi_next_size(self, s->size);
    s->start = *now;
}

void epi_roll_back_child(epi_actor *child) {
    const epi_stepping *stepping = child->def->stepping;
    if (!stepping) return;
    epi_variable *variables;
    const int count = stepping->variables ? stepping->variables(child, &variables) : 0;
    for (int i = 0; i < count; i++) epi_variable_set(&variables[i], variables[i].committed);
    if (stepping->roll_back) stepping->roll_back(child);
}

void epi_roll_back(epi_actor *self) {
    const epi_continuous *s = self->state;
    self->inside->now = s->start;
    epi_engine_roll_back(epi_engine_of(self));
}
