/* Reading what the sinks would see at a time within a step, and recording it. */
#include "directors/continuous/sampling.h"

#include "kernel/run/forecast.h"

epi_time epi_global_time(const epi_actor *self, epi_time t) {
    return self->parent ? epi_global_time(self->parent, epi_outer_time(self, t)) : t;
}

epi_time epi_time_within(const epi_actor *self, epi_time t) {
    return self->parent ? epi_local_time(self, epi_time_within(self->parent, t)) : t;
}

/* The input behind a signal, if this director's evaluations give it its tokens. */
static epi_channel *channel_of(const epi_actor *self, int signal) {
    const epi_endpoint at = self->run->model->signals.items[signal].at;
    const epi_actor *sink = &self->run->actors[at.unit], *director = sink->parent;
    if (at.port < 0 || !epi_is_sampled(sink, at.port)) return NULL;
    while (director && director != self && epi_shares_steps(director)) director = director->parent;
    return director == self ? &sink->ports[at.port].in[at.channel] : NULL;
}

/* The outputs of a child that is not lowered are only a guess. */
static bool is_tape_sure(const epi_engine *e) {
    for (int rank = 0; rank < e->self->child_count; rank++)
        if (epi_is_unlowered_itself(e->lowering->children[rank]) &&
            e->plan->schedule.slots[rank].outputs.count)
            return false;
    return true;
}

epi_sampler epi_sampler_of(epi_engine *e, bool (*visit)(void *user, epi_time t), void *user) {
    const epi_actor *self = e->self;
    const bool is_sure = is_tape_sure(e);
    epi_sampler s = {e, .are_scalars = is_sure, .is_on_tape = is_sure && e->stepper->locates,
                     .visit = visit, .user = user};
    for (int i = 0; i < epi_all_signals(self->run->model); i++) {
        epi_channel *c = channel_of(self, i);
        if (!c) continue;
        const epi_kind kind = epi_lower_channel(e->lowering, c).kind;
        const bool has_default =
            c->reader->unit->ports[self->run->model->signals.items[i].at.port].default_param >= 0;
        if (is_sure && kind == EPI_ABSENT && !has_default) continue;
        EPI_APPEND(self->cx, s.signals, i);
        s.shown += i < self->run->model->signals.count;
        EPI_APPEND(self->cx, s.channels, c);
        s.are_scalars &= kind > EPI_UNKNOWN && kind <= EPI_DOUBLE;
        s.is_on_tape &= kind > EPI_UNKNOWN && epi_channel_director(c) == self;
    }
    return s;
}

void epi_sampler_read(const epi_sampler *s, epi_value *row) {
    for (int i = 0; i < s->signals.count; i++) row[i] = s->channels.items[i]->latched;
}

void epi_sampler_clear(const epi_sampler *s) {
    for (int i = 0; i < s->signals.count; i++) s->channels.items[i]->latched = epi_absent();
}

bool epi_sampler_take(const epi_sampler *s, epi_time t, epi_value *row) {
    if (!s->visit(s->user, t)) return false;
    if (s->is_on_tape) {
        epi_engine_compute(s->engine, EPI_EVALUATE_ALL);
        for (int i = 0; i < s->signals.count; i++)
            row[i] = epi_engine_predicted(s->engine, s->channels.items[i]);
        return true;
    }
    epi_sampler_clear(s);
    epi_engine_evaluate(s->engine, EPI_EVALUATE_ALL, EPI_INPUTS_ABSENT);
    epi_sampler_read(s, row);
    return true;
}

void epi_sampler_record(const epi_sampler *s, epi_time t, const epi_value *row) {
    const epi_actor *self = s->engine->self;
    for (int i = 0; i < s->signals.count; i++)
        if (epi_is_present(row[i]))
            epi_forecast_add(
                self->run, (epi_forecast){row[i], {t, 0}, s->signals.items[i], self->unit->index});
    if (!self->parent) epi_forecast_release(self->run, t);
}
