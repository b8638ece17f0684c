/* Recording on a uniform grid. The solver takes the steps that it would take anyway: samples within
 * a step are interpolated, and those at its end are kept only at an event or on the grid. */
#include "directors/continuous/engine/engine.h"
#include "kernel/run/forecast.h"

epi_time epi_grid_after(const epi_actor *self, epi_time origin, double spacing, epi_time t) {
    const double resolution = self->run->resolution;
    if (!(spacing > resolution)) return t + 1;
    const double passed = floor(epi_seconds(self, t - origin) / spacing);
    for (int k = 0; k < 3; k++) {
        const epi_time next =
            epi_time_add(origin, epi_time_nearest((passed + k) * spacing, resolution));
        if (next > t) return next;
    }
    return t + 1;
}

static epi_time global_time(const epi_actor *self, epi_time t) {
    return self->parent ? global_time(self->parent, epi_outer_time(self, t)) : t;
}

static epi_time local_time(const epi_actor *self, epi_time t) {
    return self->parent ? epi_local_time(self, local_time(self->parent, t)) : t;
}

/* The grid is that of the top level, and so are both times. */
static epi_time next_point(const epi_actor *self, epi_time t) {
    return epi_grid_after(self, self->run->actors->inside->start, self->run->settings.interval, t);
}

/* The input behind a signal, if this director's evaluations give it its tokens. */
static epi_channel *channel_of(const epi_actor *self, int signal) {
    const epi_endpoint at = self->run->model->signals.items[signal].at;
    const epi_actor *sink = &self->run->actors[at.unit], *director = sink->parent;
    if (at.port < 0 || !epi_is_sampled(sink, at.port)) return NULL;
    while (director && director != self && epi_shares_steps(director)) director = director->parent;
    return director == self ? &sink->ports[at.port].in[at.channel] : NULL;
}

/* Nothing is collected within a step, so all its points share one such row. */
static epi_value *new_row(const epi_actor *self) {
    return EPI_NEW(self->cx, epi_value, epi_all_signals(self->run->model));
}

/* What the sinks saw in the latest evaluation. */
static epi_value *read_signals(const epi_actor *self, epi_value *values) {
    for (int i = 0; i < epi_all_signals(self->run->model); i++) {
        const epi_channel *c = channel_of(self, i);
        if (c) values[i] = c->latched;
    }
    return values;
}

/* So that a sink that the next evaluation does not fire has seen nothing. */
static void clear_signals(const epi_actor *self) {
    for (int i = 0; i < epi_all_signals(self->run->model); i++) {
        epi_channel *c = channel_of(self, i);
        if (c) c->latched = epi_absent();
    }
}

static void record(epi_actor *self, epi_time t, const epi_value *values) {
    for (int i = 0; i < epi_all_signals(self->run->model); i++)
        if (epi_is_present(values[i]))
            epi_forecast_add(self->run, (epi_forecast){values[i], {t, 0}, i, self->unit->index});
    if (!self->parent) epi_forecast_release(self->run, t);
}

/* Records what `sample` gives for each point inside the step, until that is NULL. */
static void for_each_point(epi_actor *self, epi_time end,
                           const epi_value *(*sample)(epi_actor *self, void *user, epi_time t),
                           void *user) {
    const epi_continuous *s = self->state;
    const epi_time last = global_time(self, end);
    for (epi_time t = global_time(self, s->start.time); (t = next_point(self, t)) < last;) {
        const epi_value *values = sample(self, user, local_time(self, t));
        if (!values) return;
        record(self, t, values);
    }
}

/* Under an accurate solver the actors are fired at each point, as in an inner stage. */

typedef struct {
    bool (*visit)(void *user, epi_time t);
    void *user;
    epi_value *row;
} visitor;

static const epi_value *fire_at(epi_actor *self, void *user, epi_time t) {
    const visitor *v = user;
    if (!v->visit(v->user, t)) return NULL;
    clear_signals(self);
    epi_engine_evaluate(self->cache, EPI_EVALUATE_ALL, EPI_INPUTS_ABSENT);
    return read_signals(self, v->row);
}

void epi_record_grid(epi_actor *self, epi_time end, bool (*visit)(void *user, epi_time t),
                     void *user) {
    for_each_point(self, end, fire_at, &(visitor){visit, user, new_row(self)});
}

/* Enough for a smooth picture of the whole run, and of each step while those are few. */
static int64_t sketch_parts(const epi_run *run, epi_time step) {
    enum { PER_RUN = 1000, PER_STEP = 6, FEW_STEPS = 300 };
    const epi_clock *top = run->actors->inside;
    const double share = (double)step / ((double)top->stop - (double)top->start);
    const double least = run->counters.steps < FEW_STEPS ? PER_STEP : 1;
    return (int64_t)fmin((double)step, fmax(least, fmin(PER_RUN, ceil(PER_RUN * share))));
}

void epi_sketch_step(epi_actor *self, epi_time end, bool (*visit)(void *user, epi_time t),
                     void *user) {
    const epi_observer *observer = &self->run->observer;
    const epi_time start = ((const epi_continuous *)self->state)->start.time;
    const int64_t parts = sketch_parts(self->run, end - start);
    visitor v = {visit, user, new_row(self)};
    for (int64_t k = 1; k < parts; k++) {
        const epi_time t = start + (end - start) / parts * k;
        const epi_value *values = fire_at(self, &v, t);
        if (!values) return;
        for (int i = 0; i < epi_all_signals(self->run->model); i++)
            if (epi_is_present(values[i]))
                observer->sketch(observer->user, i, (epi_tag){global_time(self, t)}, values[i]);
    }
}

/* Under a compatible solver an extra firing would show in the results. So the states follow a
 * cubic, the tape gives the signals that are on it, and the others follow a straight line. */

typedef struct {
    epi_time time;
    double *x, *rate;
    epi_value *signals;
} step_end;

typedef struct {
    step_end start, end;
    bool *on_tape; /* by signal */
    epi_value *row;
} span;

static step_end capture(epi_actor *self) {
    epi_engine *e = self->cache;
    step_end at = {self->inside->now.time, EPI_NEW(self->cx, double, e->states.count),
                   EPI_NEW(self->cx, double, e->states.count), read_signals(self, new_row(self))};
    for (int i = 0; i < e->states.count; i++) {
        at.x[i] = e->states.trial[i];
        at.rate[i] = epi_engine_rate(e, i);
    }
    return at;
}

static epi_value from_tape(const epi_actor *self, int signal) {
    const epi_channel *c = channel_of(self, signal);
    return c && c->director == self ? epi_engine_predicted(self->cache, c) : epi_unknown();
}

static void move_to(epi_actor *self, const span *step, epi_time t) {
    epi_engine *e = self->cache;
    const double h = epi_seconds(self, step->end.time - step->start.time);
    const double s = epi_seconds(self, t - step->start.time) / h;
    for (int i = 0; i < e->states.count; i++) {
        const double rise = step->end.x[i] - step->start.x[i];
        const double bow =
            (1 - s) * (h * step->start.rate[i] - rise) - s * (h * step->end.rate[i] - rise);
        e->states.trial[i] =
            t == step->end.time ? step->end.x[i] : step->start.x[i] + s * (rise + (1 - s) * bow);
    }
    self->inside->now.time = t;
    epi_engine_moved(e);
    epi_engine_compute(e, EPI_EVALUATE_ALL);
}

static const epi_value *interpolate_at(epi_actor *self, void *user, epi_time t) {
    const span *step = user;
    const double s = (double)(t - step->start.time) / (double)(step->end.time - step->start.time);
    const int count = epi_all_signals(self->run->model);
    epi_value *values = step->row;
    move_to(self, step, t);
    for (int i = 0; i < count; i++) {
        const epi_value a = step->start.signals[i], b = step->end.signals[i];
        if (step->on_tape[i])
            values[i] = from_tape(self, i);
        else if (a.kind == EPI_DOUBLE && b.kind == EPI_DOUBLE)
            values[i] = epi_double(a.real + s * (b.real - a.real));
        else
            values[i] = epi_is_present(b) ? a : epi_absent();
    }
    return values;
}

void epi_step_on_grid(epi_actor *self) {
    epi_engine_compute(self->cache, EPI_EVALUATE_ALL);
    span step = {capture(self), .row = new_row(self)};
    clear_signals(self);
    epi_ptolemy_stepper.step(self);
    if (self->inside->now.time == step.start.time || ((epi_continuous *)self->state)->redoing)
        return;
    step.end = capture(self);
    step.on_tape = EPI_NEW(self->cx, bool, epi_all_signals(self->run->model));
    for (int i = 0; i < epi_all_signals(self->run->model); i++)
        step.on_tape[i] = epi_identical(from_tape(self, i), step.end.signals[i]);
    for_each_point(self, step.end.time, interpolate_at, &step);
    move_to(self, &step, step.end.time);
}

void epi_finish_step_on_grid(epi_actor *self) {
    const epi_continuous *s = self->state;
    epi_run *run = self->run;
    const epi_time now = self->inside->now.time, t = global_time(self, now);
    const epi_actor *outer = run->sampler;
    run->sampler = self;
    epi_finish_iteration(self);
    run->sampler = outer;
    if (s->size != 0 && now != s->notable && next_point(self, t - 1) != t)
        epi_forecast_withdraw(run, self->unit->index, t);
}

void epi_withdraw_grid(epi_actor *self, epi_time from) {
    epi_forecast_withdraw(self->run, self->unit->index, global_time(self, from));
}
