/* Time under a periodic director. */
#include "kernel/support/periodic.h"
#include "kernel/support/quirks.h"

/* The first of from, from + period, ... that is not before t. */
static epi_time first_tick(epi_time from, epi_time period, epi_time t) {
    if (t <= from || t == EPI_NEVER || period == EPI_NEVER) return from;
    return epi_time_add(t, (period - (t - from) % period) % period);
}

bool epi_periodic_is_due(epi_actor *self, epi_time *due) {
    const epi_time now = self->inside->now.time, period = epi_period(self);
    if (!self->parent || period == 0) return true;
    if (now <= *due) return now == *due && epi_microstep(self) > 0;
    *due = first_tick(*due, period, now);
    if (*due > now) epi_request_outward(self, *due, 1);
    return *due == now;
}

void epi_periodic_advance(epi_actor *self, epi_time *due) {
    const epi_time period = epi_period(self);
    if (period == 0) return;
    *due = epi_time_add(self->inside->now.time, period);
    if (!self->parent)
        self->inside->now.time = *due;
    else if (*due > self->inside->stop && !epi_has_quirk(self, EPI_QUIRK_NO_STOP_TIME))
        epi_end(self);
    else
        epi_request_outward(self, *due, 1);
}

epi_time epi_periodic_request(epi_actor *self, epi_actor *child, epi_time t, int64_t microstep) {
    const epi_time now = self->inside->now.time, period = epi_period(self);
    if (period == 0) return self->parent ? epi_request_tag(self, t, 1) : now;
    if (self->run->actors->inside->initializing) return now;
    return first_tick(epi_time_add(now, period), period, t);
}

epi_time epi_periodic_next_time(epi_actor *self) {
    if (self->parent) return epi_local_time(self, epi_next_time(self->parent));
    return epi_time_add(self->inside->now.time, epi_period(self));
}
