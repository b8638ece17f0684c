/* The Continuous director as a class: its parameters, and its hooks by placement. */
#include "directors/continuous/engine/engine.h"

static const epi_param_def params[] = {
    [EPI_INITIAL_STEP] = {"initStepSize", "0.1", "double", EPI_NON_NEGATIVE},
    [EPI_LONGEST_STEP] = {"maxStepSize", "1.0", "double", EPI_NON_NEGATIVE},
    [EPI_ERROR_TOLERANCE] = {"errorTolerance", "1e-4", "double", EPI_NON_NEGATIVE},
    [EPI_ODE_SOLVER] = {"ODESolver", "auto", "string", EPI_STRING_MODE},
    [EPI_MOST_STAGES] = {"maxIterations", "20", "int", EPI_POSITIVE},
    [EPI_MOST_COMMITS] = {"iterations", "0", "int"},
};

static epi_placement placement_of(const epi_actor *self) { return epi_plan_of(self)->placement; }

static void start(epi_actor *self, void *state) {
    epi_continuous *s = state;
    epi_engine_free(self->cache);
    self->cache = NULL;
    *s = (epi_continuous){
        .ranges = s->ranges, .marks = s->marks, .start = self->inside->now, .resolved_for = -1};
    s->step.start = s->start.time;
    s->step.tolerance = epi_param_real(self, EPI_ERROR_TOLERANCE);
    s->step.locates = epi_stepper_of(self)->locates;
    for (int i = 0; i < self->child_count; i++) {
        self->children[i]->asleep = false;
        epi_start(self->children[i]);
    }
    epi_forget_signals(self, epi_marks(self, &s->marks));
    const epi_time stop = self->inside->stop;
    if (stop != EPI_NEVER && stop >= s->start.time)
        epi_add_breakpoint(self, (epi_tag){stop, 0}, -1);
    if (placement_of(self) == EPI_EMBEDDED) epi_embedded_start(self);
}

static bool ready(epi_actor *self, void *state) {
    if (placement_of(self) == EPI_NESTED) epi_follow_clock(self);
    if (placement_of(self) == EPI_EMBEDDED) epi_embedded_prepare(self);
    return true;
}

static epi_time upcoming(epi_actor *self) {
    const epi_continuous *s = self->state;
    const epi_time now = self->inside->now.time;
    return epi_time_add(now, s->size != 0 && epi_first_breakpoint(s).time != now);
}

static void iterate(epi_actor *self, epi_continuous *s) {
    epi_engine_begin(self->cache);
    epi_tag *now = &self->inside->now;
    if (epi_first_breakpoint(s).time <= now->time) epi_pass_breakpoint(self);
    /* A request from outside, between iterations, may fall within the step that was planned. */
    const double room = epi_seconds(self, epi_time_add(epi_first_breakpoint(s).time, -now->time));
    if (room < s->size) s->size = room;
    if (s->size == 0) {
        epi_evaluate_discretely(self, EPI_INPUTS_READ);
    } else {
        epi_begin_step(self);
        epi_take_step(self);
    }
    if (s->size == 0)
        epi_finish_iteration(self);
    else
        epi_finish_step(self);
    if (!now->microstep) now->microstep = 1;
}

/* It commits too, and goes on for as long as the runtime has nothing to do. */
static void fire_top_level(epi_actor *self, epi_continuous *s) {
    epi_run *run = self->run;
    epi_engine_of(self);
    do iterate(self, s);
    while (!self->status.ended && !epi_list_count(&run->forecasts) &&
           (run->horizon == EPI_NEVER || upcoming(self) <= run->horizon) && epi_run_on(run));
}

static void fire(epi_actor *self, void *state) {
    switch (placement_of(self)) {
    case EPI_TOP_LEVEL: fire_top_level(self, state); break;
    case EPI_NESTED: epi_nested_fire(self); break;
    case EPI_EMBEDDED: epi_embedded_fire(self); break;
    }
}

static void commit(epi_actor *self, void *state) {
    switch (placement_of(self)) {
    case EPI_TOP_LEVEL: break;
    case EPI_NESTED: epi_nested_commit(self); break;
    case EPI_EMBEDDED: epi_embedded_commit(self); break;
    }
}

static void flush(epi_actor *self, void *state) {
    epi_continuous *s = state;
    if (self->cache) epi_engine_flush(self->cache);
    s->step.serial = 0;
    s->resolved_for = -1;
}

static epi_time request(epi_actor *self, epi_actor *child, epi_time t, int64_t microstep) {
    epi_continuous *s = self->state;
    const epi_tag now = self->inside->now;
    epi_tag tag = {t < now.time ? now.time : t, microstep};
    if (!epi_tag_before(now, tag)) tag.microstep = now.microstep + !self->inside->initializing;
    if (!s->requested.count)
        epi_list_resize(self->cx, &s->requested, (epi_shape)EPI_SHAPE(epi_tag, 0, 0),
                        self->child_count);
    epi_tag *latest = epi_list_at(&s->requested, child->rank);
    const bool repeats = tag.time > now.time && tag.microstep && latest->time == tag.time &&
                         latest->microstep == tag.microstep;
    if (tag.time > now.time) *latest = tag;
    if (!repeats && tag.time != EPI_NEVER) epi_add_breakpoint(self, tag, child->rank);
    if (!repeats) epi_note_request(self, child, tag.time);
    return tag.time;
}

static epi_time next_time(epi_actor *self) {
    return self->parent ? epi_local_time(self, epi_next_time(self->parent)) : EPI_NEVER;
}

static void resumed(epi_actor *self) {
    const epi_tag now = self->inside->now;
    epi_add_breakpoint(self, (epi_tag){now.time, now.microstep + 1}, -1);
    epi_continuous *s = self->state;
    if (s->step.locates && !s->pending) s->size = 0;
}

static void disturbed(epi_actor *self, epi_actor *child) {
    epi_engine_disturb(self->cache, child->rank);
}

static const epi_step *current_step(epi_actor *self) {
    return &((const epi_continuous *)self->state)->step;
}

static const epi_directing directing = {
    .domain = EPI_DOMAIN_CONTINUOUS,
    .receivers = EPI_CELL,
    .has_microsteps = true,
    .request = request,
    .next_time = next_time,
    .upcoming = upcoming,
    .resumed = resumed,
    .disturbed = disturbed,
};

static const epi_stepping stepping = {
    .objects = epi_nested_objects,
    .suggest = epi_nested_suggest,
    .roll_back = epi_nested_roll_back,
    .step = current_step,
};

const epi_class epi_continuous_director_class = {
    .name = "ptolemy.domains.continuous.kernel.ContinuousDirector",
    .short_name = "Continuous",
    .doc = "Integrates differential equations between events, and resolves each microstep of an "
           "event as a constructive fixed point.",
    .traits = EPI_NON_STRICT,
    EPI_PARAMS(params),
    .state = EPI_SHAPE(epi_continuous, 0, 10),
    .state_version = 1,
    .prepare = epi_continuous_prepare,
    .start = start,
    .ready = ready,
    .fire = fire,
    .commit = commit,
    .finish = epi_tell_phases,
    .flush = flush,
    .migrate = epi_continuous_migrate,
    .stop_moved = epi_move_stop_breakpoint,
    .release = epi_engine_free,
    .lower = epi_nested_lower,
    .tracing = &epi_nested_tracing,
    .stepping = &stepping,
    .directing = &directing,
};
