/* The synchronous/reactive director: one fixed point a tick. */
#include "directors/fixed_point/fixed_point.h"
#include "kernel/support/periodic.h"

enum { ITERATIONS = EPI_PERIODIC_PARAM_COUNT };

static const epi_param_def params[] = {
    EPI_PERIODIC_PARAMS,
    [ITERATIONS] = {"iterations", "0", "int"},
};

typedef struct {
    epi_list marks;
    epi_time next_tick;
    int64_t ticks;
} state;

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
    if (epi_period(self))
        epi_request_outward(self, s->next_tick, 1);
    else
        epi_request_tag(self, epi_now(self), 1);
}

static bool ready(epi_actor *self, void *data) {
    follow_microstep(self);
    return epi_periodic_is_due(self, &((state *)data)->next_tick);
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
    if (!self->status.ended) epi_periodic_advance(self, &s->next_tick);
}

static const epi_directing directing = {
    .domain = EPI_DOMAIN_SR,
    .receivers = EPI_CELL,
    .has_microsteps = true,
    .request = epi_periodic_request,
    .next_time = epi_periodic_next_time,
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
