/* Recording on a uniform grid. The solver takes the steps that it would take anyway: samples within
 * a step are interpolated, and those at its end are kept only at an event or on the grid. */
#include "directors/continuous/sampling.h"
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

/* The grid is that of the top level, and so are both times. */
static epi_time next_point(const epi_actor *self, epi_time t) {
    return epi_grid_after(self, self->run->actors->inside->start, self->run->settings.interval, t);
}

void epi_record_grid(const epi_sampler *s, epi_time end,
                     bool (*take)(const epi_sampler *s, epi_time t, epi_value *row)) {
    const epi_actor *self = s->engine->self;
    const epi_time last = epi_global_time(self, end);
    /* Nothing is collected within a step, so all its points share one row. */
    epi_value *row = EPI_NEW(self->cx, epi_value, s->signals.count);
    epi_time t = epi_global_time(self, s->engine->state->start.time);
    while ((t = next_point(self, t)) < last && take(s, epi_time_within(self, t), row))
        epi_sampler_record(s, t, row);
}

void epi_finish_step_on_grid(epi_actor *self) {
    const epi_continuous *s = self->state;
    epi_run *run = self->run;
    const epi_time now = self->inside->now.time, t = epi_global_time(self, now);
    const epi_actor *outer = run->sampler;
    run->sampler = self;
    epi_finish_iteration(self);
    /* A reaction that goes on to further microsteps stops the sampling. */
    const bool has_event = run->sampler != self;
    run->sampler = outer;
    if (s->size != 0 && !has_event && now != s->notable && next_point(self, t - 1) != t)
        epi_forecast_withdraw(run, self->unit->index, t);
}

void epi_withdraw_grid(epi_actor *self, epi_time from) {
    epi_forecast_withdraw(self->run, self->unit->index, epi_global_time(self, from));
}
