/* The step policy of Ptolemy II's two solvers, which shows in results: grow fivefold, and refine
 * until nobody objects. */
#include "directors/continuous/ptolemy/ptolemy.h"

bool epi_child_objects(epi_actor *child, const epi_step *step, double *size) {
    const epi_stepping *stepping = child->def->stepping;
    if (!stepping) return false;
    bool objects = false;
    epi_variable *variables;
    const int count = stepping->variables ? stepping->variables(child, &variables) : 0;
    for (int i = 0; i < count; i++) objects |= !(variables[i].error < step->tolerance);
    if (objects) *size = fmin(*size, 0.5 * step->size);
    double proposed = step->size;
    if (!stepping->objects || !stepping->objects(child, &proposed)) return objects;
    *size = fmin(*size, proposed);
    return true;
}

double epi_refined_size(epi_actor *self, double proposed) {
    epi_continuous *s = self->state;
    const double resolution = self->run->resolution;
    const bool was_too_fine = s->too_fine;
    s->too_fine = proposed < resolution;
    if (s->too_fine && was_too_fine)
        epi_fail(self,
                 "the step size has been refined below the time resolution, %g; a signal may jump "
                 "without an event, or the tolerance is too tight; try --solver auto",
                 resolution);
    double size = s->too_fine ? resolution : proposed;
    const epi_time breakpoint = epi_first_breakpoint(s).time;
    if (breakpoint <= self->inside->now.time &&
        breakpoint < epi_time_add(s->start.time, epi_time_nearest(size, resolution)))
        size = epi_seconds(self, breakpoint - s->start.time);
    return size >= s->size ? 0.5 * s->size : size;
}

/* Whether a detector that sleeps would object to the attempt. If so it lowers *size. */
static bool sleepers_object(epi_engine *e, double *size) {
    bool objects = false;
    EPI_FOR_EACH_BIT (i, &e->watches.overshot) {
        epi_bitset_remove(&e->watches.overshot, i);
        if (!e->self->children[e->watches.rank[i]]->asleep) continue;
        const epi_watcher *watcher = epi_watcher_at(e, i);
        *watcher->overshot = false;
        for (const epi_actor *a = watcher->actor->parent; a != e->self; a = a->parent)
            if (epi_domain_of_director(a) == EPI_DOMAIN_CONTINUOUS)
                ((epi_continuous *)a->state)->too_fine = false;
        *size = fmin(*size, epi_watch_landing_size(e, i));
        objects = true;
    }
    return objects;
}

static void step(epi_actor *self) {
    epi_engine *e = self->cache;
    epi_continuous *s = e->state;
    const bool is_fifth = epi_solver_of(self)->order == 5;
    epi_oversight *oversight = s->redoing ? NULL : epi_oversight_of(e);
    epi_keep_first_rates(e);
    for (;;) {
        const bool small = is_fifth ? epi_attempt_rk45(e) : epi_attempt_rk23(e);
        bool objects = !small || epi_first_breakpoint(s).time < self->inside->now.time;
        double proposed = small ? s->size : 0.5 * s->size;
        if (e->watches.count) objects |= sleepers_object(e, &proposed);
        if (e->awake.shapers) {
            EPI_FOR_EACH_BIT (position, &e->awake.firing)
                objects |= epi_child_objects(self->children[epi_engine_rank_at(e, position)],
                                             &s->step, &proposed);
        }
        const epi_time missed = oversight && !objects ? epi_oversight_find(oversight) : EPI_NEVER;
        if (missed != EPI_NEVER) proposed = epi_seconds(self, missed - s->start.time);
        if ((!objects && missed == EPI_NEVER) || s->size == 0) break;
        self->run->counters.rejected_steps++;
        s->step.size = s->size = epi_refined_size(self, proposed);
        s->step.retry = s->step.early = true;
        epi_roll_back(self);
        /* With nobody awake, the first stage would only give the same rates again. */
        if (!e->awake.shapers) continue;
        epi_engine_evaluate(e, EPI_EVALUATE_RATES, EPI_INPUTS_ABSENT);
        epi_keep_first_rates(e);
    }
    self->run->counters.steps++;
}

static double least_suggestion(epi_actor *child, double size) {
    const epi_stepping *stepping = child->def->stepping;
    return stepping && stepping->suggest ? fmin(size, stepping->suggest(child)) : size;
}

static double next_size(epi_actor *self, double taken) {
    const epi_engine *e = self->cache;
    double size = epi_param_real(self, EPI_INITIAL_STEP);
    if (taken != 0) size = (epi_plan_of(self)->integrates ? 5 : 10) * taken;
    if (taken != 0 && !e) {
        for (int i = 0; i < self->child_count; i++)
            size = least_suggestion(self->children[i], size);
    } else if (taken != 0) {
        for (int i = 0; i < e->limits.count; i++) {
            const epi_step_limit limit = e->limits.items[i];
            if (e->registers.values[limit.longest] < size && limit.child->asleep)
                size = e->registers.values[limit.longest];
        }
        EPI_FOR_EACH_BIT (position, &e->awake.firing)
            size = least_suggestion(self->children[epi_engine_rank_at(e, position)], size);
    }
    const double longest = epi_param_real(self, EPI_LONGEST_STEP);
    return longest < size ? longest : size;
}

const epi_stepper epi_ptolemy_stepper = {false, step, next_size};
