/* What the steppers that locate events share. */
#include "directors/continuous/locating.h"

/* Where the model sets no maxStepSize, a step may be this fraction of the time so far. */
#define DEFAULT_STEP_PER_AGE 0.05

/* Settings */

/* The least errorTolerance that the model gives, here or in a nested director. */
static double least_tolerance(const epi_actor *a) {
    double least = INFINITY;
    if (a->def->directing->domain == EPI_DOMAIN_CONTINUOUS && epi_is_given(a, EPI_ERROR_TOLERANCE))
        least = epi_param_real(a, EPI_ERROR_TOLERANCE);
    for (int i = 0; i < a->child_count; i++)
        if (epi_shares_steps(a->children[i])) least = fmin(least, least_tolerance(a->children[i]));
    return least;
}

double epi_given_tolerance(const epi_actor *self) {
    return epi_is_given(self, EPI_ERROR_TOLERANCE) ? least_tolerance(self) : 0;
}

double epi_longest_step(const epi_actor *self, epi_time now) {
    const double longest = epi_param_real(self, EPI_LONGEST_STEP);
    const double by_age = DEFAULT_STEP_PER_AGE * epi_seconds(self, now - self->inside->start);
    if (by_age > longest && !epi_is_given(self, EPI_LONGEST_STEP)) return by_age;
    return longest > 0 ? longest : self->run->resolution;
}

/* Steps */

epi_time epi_within(const epi_actor *self, epi_time limit, epi_time start, double size) {
    if (!(size > 0 && size < epi_seconds(self, limit - start))) return limit;
    const epi_time ticks = epi_time_nearest(size, self->run->resolution);
    return ticks >= limit - start ? limit : start + (ticks ? ticks : 1);
}

epi_time epi_step_limit_of(epi_engine *e, const epi_survey *survey, epi_time start) {
    const epi_time breakpoint = epi_first_breakpoint(e->state).time;
    if (start >= EPI_NEVER / 2)
        epi_fail(e->self,
                 "time has run out of ticks; set a stop time, or a coarser timeResolution");
    epi_time limit = breakpoint > start && breakpoint != EPI_NEVER ? breakpoint : EPI_NEVER / 2;
    limit = epi_within(e->self, limit, start, e->state->size);
    if (e->state->redoing) return limit;
    for (int i = 0; i < survey->suggesting.count; i++) {
        epi_actor *a = survey->suggesting.items[i];
        limit = epi_within(e->self, limit, start, a->def->stepping->suggest(a));
    }
    return limit;
}

bool epi_yield_to_microstep(epi_actor *self) {
    epi_continuous *s = self->state;
    if (epi_first_breakpoint(s).time != s->start.time || s->redoing) return false;
    s->size = 0;
    epi_evaluate_discretely(self, EPI_INPUTS_ABSENT);
    return true;
}

void epi_engine_visit(epi_engine *e, epi_time t) {
    e->state->step.stage = 1;
    e->state->step.early = true;
    e->self->inside->now = (epi_tag){t, 0};
    epi_engine_moved(e);
    if (!e->awake.shapers) return;
    EPI_FOR_EACH_BIT (position, &e->awake.firing) {
        const epi_lowered_child *child = e->lowering->children[epi_engine_rank_at(e, position)];
        for (int i = child->first_variable; i < child->first_variable + child->variable_count;
             i++) {
            epi_variable *v = e->lowering->variables.items[i].variable;
            if (e->lazy) epi_lazy_fetch(e, i);
            v->trial = e->states.trial[i];
            v->has_rate = false;
        }
    }
}
