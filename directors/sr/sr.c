/* The synchronous/reactive director: one fixed point a tick. */
#include "directors/fixed_point/fixed_point.h"

enum { ITERATIONS, PERIOD };

static const epi_param_def params[] = {
    [ITERATIONS] = {"iterations", "0", "int"},
    [PERIOD] = {"period", "0.0", "double", EPI_NON_NEGATIVE},
};

typedef struct {
    epi_list marks;
    epi_time next_tick;
    int64_t ticks;
} state;

static epi_time period_of(const epi_actor *self) {
    return epi_ticks(self, epi_param_real(self, PERIOD));
}

static void prepare(epi_elab *e, epi_unit *unit) {
    epi_schedule *schedule = EPI_NEW(epi_elab_ctx(e), epi_schedule, 1);
    *schedule = epi_schedule_of(e, unit);
    unit->plan = schedule;
}

static void follow_microstep(epi_actor *self) {
    self->inside->now.microstep = self->parent ? epi_microstep(self) : 1;
}

static void start(epi_actor *self, void *data) {
    state *s = data;
    s->ticks = 0;
    s->next_tick = self->inside->now.time;
    follow_microstep(self);
    for (int i = 0; i < self->child_count; i++) epi_start(self->children[i]);
    epi_forget_signals(self, epi_marks(self, &s->marks));
    /* Without a period any tick will do, as when a refinement is reset between two outer ones. */
    if (period_of(self))
        epi_request_outward(self, s->next_tick, 1);
    else
        epi_request_tag(self, epi_now(self), 1);
}

/* The first of origin, origin + period, ... that is not before t. */
static epi_time tick_at_or_after(epi_time t, epi_time origin, epi_time period) {
    return t <= origin ? origin : origin + (t - origin + period - 1) / period * period;
}

static bool ready(epi_actor *self, void *data) {
    state *s = data;
    follow_microstep(self);
    const epi_time now = self->inside->now.time, period = period_of(self);
    if (!self->parent || !period) return true;
    if (now <= s->next_tick) return now == s->next_tick && epi_microstep(self) > 0;
    s->next_tick = tick_at_or_after(now, s->next_tick, period);
    if (s->next_tick == now) return true;
    epi_request_outward(self, s->next_tick, 1);
    return false;
}

static void fire(epi_actor *self, void *data) {
    state *s = data;
    epi_pass_inputs(self);
    epi_resolve_signals(self, self->plan, epi_marks(self, &s->marks));
    epi_pass_outputs(self);
}

static void commit(epi_actor *self, void *data) {
    state *s = data;
    epi_commit_all(self, self->plan, epi_marks(self, &s->marks));
    if (!self->parent) self->run->counters.steps++;
    const int iterations = epi_param_int(self, ITERATIONS);
    if (iterations > 0 && ++s->ticks >= iterations) epi_end(self);
    const epi_time period = period_of(self);
    if (!period || self->status.ended) return;
    s->next_tick = epi_time_add(self->inside->now.time, period);
    if (self->parent)
        epi_request_outward(self, s->next_tick, 1);
    else
        self->inside->now.time = s->next_tick;
}

static epi_time request(epi_actor *self, epi_actor *child, epi_time t, int64_t microstep) {
    const epi_time now = self->inside->now.time, period = period_of(self);
    if (!period) return self->parent ? epi_request_tag(self, t, 1) : now;
    if (self->run->actors->inside->initializing) return now;
    return epi_time_is_finite(t) ? tick_at_or_after(t, now + period, period) : now + period;
}

static epi_time next_time(epi_actor *self) {
    if (self->parent) return epi_local_time(self, epi_next_time(self->parent));
    return epi_time_add(self->inside->now.time, period_of(self));
}

static const epi_directing directing = {
    .domain = EPI_DOMAIN_SR,
    .receivers = EPI_CELL,
    .has_microsteps = true,
    .request = request,
    .next_time = next_time,
};

const epi_class epi_sr_director_class = {
    .name = "ptolemy.domains.sr.kernel.SRDirector",
    .short_name = "SR",
    .doc = "Synchronous/reactive: at each tick every signal is absent or has one value, found as a "
           "constructive fixed point. `iterations` bounds the ticks, and `period` spaces them.",
    .traits = EPI_NON_STRICT,
    EPI_PARAMS(params),
    .state = EPI_SHAPE(state, 0, 1),
    .prepare = prepare,
    .start = start,
    .ready = ready,
    .fire = fire,
    .commit = commit,
    .directing = &directing,
};
