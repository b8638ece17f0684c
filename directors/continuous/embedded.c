/* A Continuous director under a discrete one. It runs ahead: it takes a step, holds the commit
 * back until its environment catches up, and takes the step again if an input comes first. */
#include "directors/continuous/engine/engine.h"

enum { MOST_WAITS = 100 };

static void ask(epi_actor *self, epi_time t) { epi_request_outward(self, t, 0); }

void epi_embedded_start(epi_actor *self) {
    ask(self, self->inside->start);
    if (self->inside->stop != EPI_NEVER && self->inside->stop >= self->inside->start)
        ask(self, self->inside->stop);
}

void epi_embedded_prepare(epi_actor *self) {
    epi_continuous *s = self->state;
    epi_tag *now = &self->inside->now;
    const epi_time outer = epi_local_time(self, epi_now(self));
    s->catching_up = s->pending && outer >= now->time;
    s->redoing = false;
    if (s->catching_up) return;
    if (outer > now->time) s->start.time = now->time = outer;
    if (!s->pending) epi_engine_begin(epi_engine_of(self));
    /* The breakpoint that ends an abandoned step stays, as it wakes whoever asked for it. */
    if (outer < now->time) {
        if (!s->pending || outer < s->start.time)
            epi_fail(self, "an input at time %.12g comes after the solver has committed to %.12g",
                     epi_seconds(self, outer), epi_seconds(self, now->time));
        s->size = epi_seconds(self, outer - s->start.time);
        s->redoing = s->size > 0;
        s->notable = outer;
        epi_withdraw_grid(self, outer);
        epi_roll_back(self);
        epi_engine_begin(self->cache);
        s->pending = false;
        return;
    }
    epi_pass_breakpoint(self);
    const epi_time next = epi_local_time(self, epi_next_time(self->parent));
    s->notable = next;
    /* Two such directors would each wait for the other's next microstep for ever. */
    if (next <= now->time && now->microstep > MOST_WAITS) return;
    if (next < epi_time_add(s->start.time, epi_time_nearest(s->size, self->run->resolution)))
        s->size = next > now->time ? epi_seconds(self, next - now->time) : 0;
}

static bool has_input(const epi_actor *self) {
    for (int i = 0; i < self->port_count; i++) {
        if ((self->ports[i].flags & (EPI_IN | EPI_PARAMETER)) != EPI_IN) continue;
        for (int j = 0; j < epi_width(self, i); j++)
            if (epi_has_new(self, i, j)) return true;
    }
    return false;
}

void epi_embedded_fire(epi_actor *self) {
    epi_continuous *s = self->state;
    if (s->catching_up) {
        epi_pass_outputs(self);
    } else if (!s->redoing && (s->size == 0 || has_input(self))) {
        /* An input is an event, so it waits until microstep 0 has been sampled. */
        const bool waits = self->inside->now.microstep == 0 && has_input(self);
        s->size = 0;
        epi_evaluate_discretely(self, waits ? EPI_INPUTS_ABSENT : EPI_INPUTS_READ);
        epi_pass_outputs(self);
    } else {
        epi_begin_step(self);
        if (!s->redoing) epi_pass_outputs(self);
        epi_take_step(self);
    }
}

void epi_embedded_commit(epi_actor *self) {
    epi_continuous *s = self->state;
    const epi_time t = self->inside->now.time;
    /* Ptolemy II compares the two clocks unconverted, which shows in the steps of a refinement
     * whose clock lags. */
    const epi_time outer = s->step.locates ? epi_local_time(self, epi_now(self)) : epi_now(self);
    ask(self, t);
    s->pending = !s->catching_up && t > outer && s->size != 0;
    if (s->pending) return;
    const bool has_stepped = s->size != 0;
    if (s->catching_up) s->size = s->step.size = 0;
    if (has_stepped)
        epi_finish_step(self);
    else
        epi_finish_iteration(self);
}
