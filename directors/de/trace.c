/* A DE composite in a compiled instant. Events that come in must pass through it in the same
 * microstep, firing each actor at most once, and leave nothing waiting. */
#include "kernel/trace.h"
#include "directors/de/de.h"

enum { MOST_RECEIVERS = 256 };

static bool has_event(epi_lowering *l, const epi_channel *c) {
    return !epi_symbolic_is_absent(epi_lower_channel(l, c));
}

static int depth_of(const epi_actor *self, const epi_channel *c) {
    const epi_de_state *s = self->state;
    return epi_de_slots(&s->queue)[epi_de_channel_slot(self, c)].depth;
}

static double has_future(epi_actor *self, int index) {
    return epi_de_has_future(&((const epi_de_state *)self->state)->queue);
}

static bool is_idle(epi_lowering *l, epi_actor *self) {
    const epi_clock *clock = self->inside;
    epi_lower_assume(l, &clock->stop,
                     offsetof(epi_clock, has_microsteps) - offsetof(epi_clock, stop));
    if (clock->stop != EPI_NEVER || clock->outer_anchor != clock->local_anchor ||
        clock->rate != 1 || epi_trace_fixed(l, EPI_FIELD_BOOL, &clock->stale_order) ||
        epi_trace_is_due(l) || epi_trace_fix(l, epi_trace_peek(l, has_future, self, 0)))
        return false;
    for (int i = 0; i < self->unit->receivers; i++) {
        const epi_channel *c = &epi_inside_channels(self)[i];
        if (!epi_symbolic_is_absent(epi_lower_held(l, &c->token)) || epi_is_present(c->memory))
            return false;
    }
    return true;
}

/* Whether one firing at this depth takes all that the child is given. */
static bool takes_all(epi_lowering *l, epi_actor *child, int depth) {
    if (child->inside || child->def->ready) return false;
    for (int p = 0; p < child->port_count; p++) {
        const epi_live_port *port = &child->ports[p];
        if (epi_port_rates(child, p).rate != 1) return false;
        if (!(port->flags & EPI_IN) || !(port->flags & EPI_NEEDED || epi_is_fed(child, p)))
            continue;
        if (port->flags & (EPI_LATE | EPI_PARAMETER | EPI_ENABLE | EPI_MANUAL)) return false;
        for (int i = 0; i < epi_width(child, p); i++)
            if (depth_of(child->parent, &port->in[i]) != depth ||
                (port->flags & (EPI_NEEDED | EPI_TRIGGER) && !has_event(l, &port->in[i])))
                return false;
    }
    return true;
}

/* Children of one depth do not depend on each other. */
static int64_t turn_of(const epi_actor *self, const epi_channel *c) {
    return (int64_t)depth_of(self, c) * (self->child_count + 1) + c->reader->rank + 1;
}

/* The first receiver of a child that has an event, after this turn. */
static const epi_channel *next_event(epi_lowering *l, epi_actor *self, int64_t turn) {
    const epi_channel *next = NULL, *c = epi_inside_channels(self);
    for (int i = 0; i < self->unit->receivers; i++, c++)
        if (c->reader != self && has_event(l, c) && turn_of(self, c) > turn &&
            (!next || turn_of(self, c) < turn_of(self, next)))
            next = c;
    return next;
}

static void count_events(const epi_effect *effect, double value, epi_time now) {
    ((epi_run *)effect->target)->counters.events += effect->numbers[0];
}

static bool react(epi_lowering *l, epi_actor *self) {
    if (!epi_trace_microstep(l) || self->unit->receivers > MOST_RECEIVERS ||
        epi_lower_reactive(l, self))
        return epi_trace_as_lowered(l, self);
    if (!is_idle(l, self)) return false;
    for (int i = 0; !epi_lower_is_second_pass(l) && i < self->unit->receivers; i++)
        epi_lower_put(l, &epi_inside_channels(self)[i], (epi_symbolic){EPI_ABSENT});
    epi_lower_pass(l, EPI_IN);
    int events = 0;
    for (const epi_channel *c = next_event(l, self, -1); c; events++) {
        if (c->reader->rank < 0 || c->reader->status.ended ||
            !takes_all(l, c->reader, depth_of(self, c)) ||
            !epi_lower_child(l, c->reader, (epi_symbolic){EPI_ABSENT}))
            return false;
        c = next_event(l, self, turn_of(self, c));
    }
    epi_lower_pass(l, EPI_OUT);
    if (epi_lower_is_second_pass(l))
        epi_trace_effect(l, (epi_effect){count_events, self->run, {events}},
                         epi_trace_number(l, 0));
    return true;
}

const epi_tracing epi_de_tracing = {react};
