/* Local clocks, and requests to be fired. */
#include "kernel/run/internal.h"

static epi_time outer_now(const epi_actor *self) {
    return self->parent ? self->clock->now.time : 0;
}

static epi_value clock_param(const epi_actor *self, int param) {
    return param < 0 ? epi_absent() : self->run->params[param];
}

static epi_time time_param(const epi_actor *self, int param, epi_time blank) {
    const epi_value v = clock_param(self, param);
    return epi_is_present(v) ? epi_ticks(self, epi_real(self->cx, v)) : blank;
}

static void read_stop_time(epi_actor *self) {
    const epi_settings *settings = &self->run->settings;
    self->inside->stop = !self->parent && settings->has_stop_time
                             ? epi_ticks(self, settings->stop_time)
                             : time_param(self, self->unit->stop_param, EPI_NEVER);
}

static void read_rate(epi_actor *self) {
    const epi_value v = clock_param(self, self->unit->rate_param);
    self->inside->rate = epi_is_present(v) ? epi_real(self->cx, v) : 1;
    if (!(self->inside->rate > 0))
        epi_fail(self, "clockRate must be positive, but is %g", self->inside->rate);
    epi_anchor_clock(self);
}

void epi_start_clock(epi_actor *self) {
    epi_clock *clock = self->inside;
    clock->start = time_param(self, self->unit->start_param, outer_now(self));
    clock->now = (epi_tag){clock->start, 0};
    clock->stop_asked = false;
    read_stop_time(self);
    read_rate(self);
}

void epi_clock_param_changed(epi_actor *self, int param) {
    if (param == self->unit->stop_param) read_stop_time(self);
    /* Anchoring rounds, so a rate that is assigned its old value must not anchor again. */
    if (param == self->unit->rate_param &&
        epi_real(self->cx, clock_param(self, param)) != self->inside->rate)
        read_rate(self);
    if (param != self->unit->start_param || !self->parent) return;
    self->inside->now.time = time_param(self, param, self->inside->now.time);
    epi_anchor_clock(self);
}

void epi_anchor_clock(epi_actor *self) {
    self->inside->outer_anchor = outer_now(self);
    self->inside->local_anchor = self->inside->now.time;
}

epi_time epi_local_time(const epi_actor *self, epi_time outer) {
    const epi_clock *clock = self->inside;
    if (!self->parent) return outer;
    epi_time elapsed = epi_time_add(outer, -clock->outer_anchor);
    if (clock->rate != 1) elapsed = epi_ticks(self, epi_seconds(self, elapsed) * clock->rate);
    return epi_time_add(elapsed, clock->local_anchor);
}

epi_time epi_outer_time(const epi_actor *self, epi_time local) {
    const epi_clock *clock = self->inside;
    if (!self->parent) return local;
    epi_time elapsed = epi_time_add(local, -clock->local_anchor);
    if (clock->rate == 1) return epi_time_add(elapsed, clock->outer_anchor);
    elapsed = epi_ticks(self, epi_seconds(self, elapsed) / clock->rate);
    return epi_time_add(elapsed, clock->outer_anchor);
}

void epi_follow_clock(epi_actor *self) {
    if (self->parent) self->inside->now.time = epi_local_time(self, outer_now(self));
}

epi_time epi_after(const epi_actor *a, double delay) {
    return epi_after_usual(a, &(epi_duration){0}, delay);
}

static epi_time pass_request_on(epi_actor *director, epi_actor *a, epi_time t, int64_t microstep) {
    if (!director->parent) return epi_now(a);
    const epi_time outer = epi_outer_time(director, t);
    const epi_time offered = epi_request_tag(director, outer, microstep);
    return offered == outer ? t : epi_local_time(director, offered);
}

epi_time epi_request_tag(epi_actor *a, epi_time t, int64_t microstep) {
    epi_actor *director = a->parent;
    if (!director) return t;
    const epi_directing *directing = director->def->directing;
    return (directing->request ? directing->request : pass_request_on)(director, a, t, microstep);
}

static inline void insist(epi_actor *a, epi_time t, int64_t microstep) {
    const epi_time offered = epi_request_tag(a, t, microstep);
    if (offered != t)
        epi_fail(a,
                 "timing incompatibility: it must be fired at time %.12g, but the director above "
                 "it can only offer %.12g",
                 epi_seconds(a, t), epi_seconds(a, offered));
}

void epi_request(epi_actor *a, epi_time t) { insist(a, t, 1); }

void epi_request_outward(epi_actor *self, epi_time local, int64_t microstep) {
    if (self->parent) insist(self, epi_outer_time(self, local), microstep);
}

void epi_withdraw(epi_actor *a, epi_time t) {
    if (a->parent && a->parent->def->directing->withdraw)
        a->parent->def->directing->withdraw(a->parent, a, t);
}

void epi_reschedule(epi_actor *a, epi_time from, epi_time to) {
    const epi_directing *directing = a->parent ? a->parent->def->directing : NULL;
    if (directing && directing->reschedule && directing->reschedule(a->parent, a, from, to)) return;
    epi_withdraw(a, from);
    epi_request(a, to);
}

epi_time epi_next_time(epi_actor *self) {
    if (self->def->directing->next_time) return self->def->directing->next_time(self);
    if (!self->parent) return self->inside->now.time;
    return epi_local_time(self, epi_next_time(self->parent));
}
