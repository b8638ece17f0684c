/* A Continuous director inside another: it shares the outer steps, but has its own microstep,
 * breakpoints and tolerance. */
#include "directors/continuous/continuous.h"
#include "kernel/trace.h"

static bool is_nested(const epi_actor *self) { return epi_plan_of(self)->placement == EPI_NESTED; }

void epi_nested_fire(epi_actor *self) {
    epi_continuous *s = self->state;
    epi_mark *marks = epi_marks(self, &s->marks);
    s->step = *epi_step_of(self);
    s->step.tolerance = epi_param_real(self, EPI_ERROR_TOLERANCE);
    if (s->resolved_for != s->step.serial) {
        if (s->resolved_for >= 0) epi_forget_signals(self, marks);
        s->resolved_for = s->step.serial;
    }
    if (s->step.stage > 0) self->inside->now.microstep = 0;
    if (s->step.stage == 0 && epi_first_breakpoint(s).time < self->inside->now.time)
        epi_pass_breakpoint(self);
    epi_pass_inputs(self);
    epi_resolve_signals(self, &epi_plan_of(self)->schedule, marks);
    epi_pass_outputs(self);
}

void epi_nested_commit(epi_actor *self) {
    epi_continuous *s = self->state;
    s->size = epi_step_of(self)->size;
    epi_finish_iteration(self);
    s->resolved_for = -1;
    epi_tag *now = &self->inside->now;
    if (!now->microstep) now->microstep = 1;
    const epi_tag first = epi_first_breakpoint(s);
    if (s->size == 0)
        epi_request_outward(self, now->time, 1);
    else if (first.time != EPI_NEVER)
        epi_request_outward(self, first.time, first.microstep);
}

bool epi_nested_objects(epi_actor *self, double *size) {
    if (!is_nested(self) || self->status.ended) return false;
    epi_continuous *s = self->state;
    /* One that was not ready, as a disabled one, has taken no part in this step. */
    if (s->resolved_for < 0) return false;
    const epi_time now = self->inside->now.time;
    double proposed = s->size = s->step.size;
    bool objects = epi_first_breakpoint(s).time < now;
    for (int i = 0; i < self->child_count; i++)
        objects |= epi_child_objects(self->children[i], &s->step, &proposed);
    if (!objects) return false;
    s->start.time = now - epi_ticks(self, s->size * self->inside->rate);
    *size = fmin(*size, epi_refined_size(self, proposed));
    return true;
}

/* The suggestion is made twice over, from the size that the commit has already worked out. */
double epi_nested_suggest(epi_actor *self) {
    const epi_continuous *s = self->state;
    if (!is_nested(self)) return INFINITY;
    if (self->status.ended) return 0;
    double size = epi_next_size(self, s->size);
    /* A compatible solver has asked the children already. */
    for (int i = 0; s->step.locates && i < self->child_count; i++) {
        const epi_stepping *stepping = self->children[i]->def->stepping;
        const double wanted =
            stepping && stepping->suggest ? stepping->suggest(self->children[i]) : 0;
        if (wanted > 0) size = fmin(size, wanted);
    }
    return size;
}

void epi_nested_roll_back(epi_actor *self) {
    if (!is_nested(self)) return;
    self->inside->now.microstep = epi_step_of(self)->start_microstep;
    for (int i = 0; i < self->child_count; i++) epi_roll_back_child(self->children[i]);
}

static int unknown_symbolics(epi_lowering *l, const epi_actor *self, const epi_slot *member) {
    const epi_schedule *schedule = &epi_plan_of(self)->schedule;
    int count = 0;
    for (int i = member->first; i <= member->last; i++) {
        const epi_ints *outputs = &schedule->slots[schedule->firing[i]].outputs;
        for (int j = 0; j < outputs->count; j++)
            count +=
                epi_lower_channel(l, &self->run->channels[outputs->items[j]]).kind == EPI_UNKNOWN;
    }
    return count;
}

void epi_lower_in_order(epi_lowering *l, epi_actor *self,
                        void (*lower)(epi_lowering *l, epi_actor *child)) {
    const epi_schedule *schedule = &epi_plan_of(self)->schedule;
    for (int first = 0; first < schedule->count;) {
        const epi_slot *slot = &schedule->slots[schedule->firing[first]];
        epi_look_ahead(self, schedule, schedule->firing, first, schedule->count);
        int before, after = slot->cyclic ? unknown_symbolics(l, self, slot) : 0;
        do {
            for (int i = first; i <= slot->last; i++) lower(l, self->children[schedule->firing[i]]);
            before = after;
            after = slot->cyclic ? unknown_symbolics(l, self, slot) : 0;
        } while (after < before);
        first = slot->last + 1;
    }
}

static void lower_child(epi_lowering *l, epi_actor *child) {
    epi_lower_child(l, child, (epi_symbolic){EPI_ABSENT, 0});
}

bool epi_nested_lower(epi_lowering *l, epi_actor *self) {
    if (!is_nested(self) || epi_param_int(self, EPI_MOST_COMMITS) > 0) return false;
    const bool limits = !epi_stepper_of(self)->locates || epi_is_given(self, EPI_LONGEST_STEP);
    epi_lower_clock(l,
                    limits ? epi_lower_param(l, EPI_LONGEST_STEP) : (epi_symbolic){EPI_ABSENT, 0});
    epi_lower_pass(l, EPI_IN);
    if (!epi_lower_is_second_pass(l)) epi_lower_in_order(l, self, lower_child);
    /* All are asked, since any may assume something that will call for another lowering. */
    bool lowered = true;
    for (int i = 0; epi_lower_is_second_pass(l) && i < self->child_count; i++)
        lowered &= epi_lower_child(l, self->children[i], (epi_symbolic){EPI_ABSENT, 0});
    if (lowered) epi_lower_pass(l, EPI_OUT);
    return lowered;
}

static bool is_blank(const epi_run *run, int param) {
    return param < 0 ||
           (!epi_is_present(run->params[param]) && !run->model->params.items[param].varies);
}

/* A reset sets the clock to the outer time, where it must stand already. */
static bool trace_start(epi_lowering *l, epi_actor *self) {
    const epi_clock *clock = self->inside;
    const int stop = self->unit->stop_param;
    epi_continuous *s = self->state;
    epi_trace_set(l, EPI_FIELD_INT32, &s->breakpoints.count, epi_trace_number(l, 0));
    return is_blank(self->run, self->unit->start_param) && clock->stop == EPI_NEVER &&
           (stop < 0 || !self->run->model->params.items[stop].varies) &&
           epi_trace_if(l, epi_trace_op(l, EPI_OP_EQUAL,
                                        epi_trace_get(l, EPI_FIELD_TIME, &clock->outer_anchor),
                                        epi_trace_get(l, EPI_FIELD_TIME, &clock->local_anchor)));
}

const epi_tracing epi_nested_tracing = {.start = trace_start};
