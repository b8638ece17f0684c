/* --interval under Ptolemy II's solvers, where an extra firing would show in the results. The
 * states follow a cubic, the tape gives the signals that are on it, and the others follow a
 * straight line.
 */
#include "directors/continuous/ptolemy/ptolemy.h"

typedef struct {
    epi_cubic states;
    epi_value *before, *after; /* rows of signals */
    bool *on_tape;
} span;

static epi_value from_tape(const epi_sampler *s, int i) {
    const epi_channel *c = s->channels.items[i];
    return epi_channel_director(c) == s->engine->self ? epi_engine_predicted(s->engine, c)
                                                      : epi_unknown();
}

static void move_to(epi_engine *e, const span *step, epi_time t) {
    epi_cubic_at(&step->states, t, e->states.trial);
    e->self->inside->now.time = t;
    epi_engine_moved(e);
    epi_engine_compute(e, EPI_EVALUATE_ALL);
}

static bool interpolate(const epi_sampler *s, epi_time t, epi_value *row) {
    const span *step = s->user;
    const double part =
        (double)(t - step->states.start) / (double)(step->states.end - step->states.start);
    move_to(s->engine, step, t);
    for (int i = 0; i < s->signals.count; i++) {
        const epi_value a = step->before[i], b = step->after[i];
        if (step->on_tape[i])
            row[i] = from_tape(s, i);
        else if (a.kind == EPI_DOUBLE && b.kind == EPI_DOUBLE)
            row[i] = epi_double(a.real + part * (b.real - a.real));
        else
            row[i] = epi_is_present(b) ? a : epi_absent();
    }
    return true;
}

void epi_step_on_grid(epi_actor *self) {
    epi_engine *e = self->cache;
    epi_engine_compute(e, EPI_EVALUATE_ALL);
    span step = {epi_cubic_new(e)};
    const epi_sampler s = epi_sampler_of(e, NULL, &step);
    step.before = EPI_NEW(self->cx, epi_value, 2 * s.signals.count);
    step.after = step.before + s.signals.count;
    step.on_tape = EPI_NEW(self->cx, bool, s.signals.count);
    epi_cubic_begin(&step.states, e);
    epi_sampler_read(&s, step.before);
    epi_sampler_clear(&s);
    epi_ptolemy_stepper.step(self);
    if (self->inside->now.time == step.states.start || e->state->redoing) return;
    epi_cubic_end(&step.states, e);
    epi_sampler_read(&s, step.after);
    for (int i = 0; i < s.signals.count; i++)
        step.on_tape[i] = epi_identical(from_tape(&s, i), step.after[i]);
    epi_record_grid(&s, step.states.end, interpolate);
    move_to(e, &step, step.states.end);
}
