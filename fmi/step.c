/* Moving an exported model through time. */
#include "api/value.h"
#include "fmi/instance.h"
#include "kernel/director.h"

static epi_domain domain_of(const fmi_instance *self) {
    return self->model->core.units.items[0]->def->directing->domain;
}

/* A model in which time does not pass takes one iteration for each step. */
static bool is_timed(fmi_instance *self) {
    const epi_model *model = &self->model->core;
    const epi_node *period =
        epi_node_member(model->units.items[0]->director_node, EPI_PROPERTY, "period");
    if (domain_of(self) == EPI_DOMAIN_CONTINUOUS || domain_of(self) == EPI_DOMAIN_DE) return true;
    return period && period->slot >= 0 &&
           epi_real(&self->cx, model->params.items[period->slot].value) > 0;
}

bool fmi_has_ended(const fmi_instance *self) {
    if (!self->run || !self->run->core) return false;
    /* A DE model that has merely run out of events stays as it is. */
    return self->run->core->actors->inside->stop_asked ||
           (epicycle_run_is_done(self->run) && domain_of(self) != EPI_DOMAIN_DE);
}

static epi_time tick_of(const fmi_instance *self, double time) {
    return epi_time_nearest(time, self->run->core->resolution);
}

/* Outputs */

/* Returns whether it has changed. With `only_curves`, one that is no smooth token is left alone. */
static bool show(fmi_instance *self, int index, epi_time now, bool only_curves) {
    const epi_shown *v = &self->variables.items[index];
    const epi_latest *latest = &self->run->latest[self->signals[index]];
    fmi_value *value = &self->values[index + 1];
    epi_value token = latest->token;
    if (epi_is_present(latest->curve)) {
        value->number =
            epi_smooth_at(epi_smooth_of(latest->curve), now, self->run->core->resolution).d[0];
        return false;
    }
    if (!epi_is_present(token)) return false;
    if (v->item >= 0) token = epi_token_of(epicycle_value_item(epi_public_value(token), v->item));
    if (v->kind == EPI_STRING) {
        const char *text =
            token.kind == EPI_STRING ? epi_chars(&self->cx, token) : epi_print(&self->cx, token);
        const bool differs = !epi_same(text, value->text ? value->text : "");
        if (!only_curves) fmi_set_text(self, value, text);
        return differs;
    }
    const double x = epicycle_value_real(epi_public_value(token));
    const bool differs = x != value->number && !(isnan(x) && isnan(value->number));
    if (!only_curves) value->number = x;
    return differs;
}

static bool show_all(fmi_instance *self, epi_time now, bool only_curves) {
    bool differs = false;
    for (int i = 0; i < self->variables.count; i++)
        if (self->variables.items[i].role == EPI_SHOWN_OUTPUT)
            differs |= show(self, i, now, only_curves);
    return differs;
}

/* Starting, and inputs */

/* The ticks suit the expected length of the run, but it ends only when the importer says. */
static void open_end(void *arg) {
    const fmi_instance *self = arg;
    epi_settings *settings = &self->run->core->settings;
    settings->has_stop_time = self->at.stop > self->at.start;
    settings->stop_time = self->at.stop;
    epi_run_settle_resolution(self->run->core);
    settings->has_stop_time = true;
    settings->stop_time = INFINITY;
}

/* Returns whether any was new. */
static bool feed(fmi_instance *self, bool all) {
    bool has_news = false;
    for (int i = 0; i < self->variables.count; i += self->variables.items[i].length) {
        const epi_shown *v = &self->variables.items[i];
        bool is_new = all;
        for (int k = 1; k <= v->length; k++) {
            is_new |= self->values[i + k].is_new;
            self->values[i + k].is_new = false;
        }
        if (!is_new || v->role != EPI_SHOWN_INPUT || epicycle_run_is_done(self->run)) continue;
        const double now = all ? self->at.start : epicycle_run_tag(self->run).time;
        const double time = is_timed(self) ? fmax(self->at.time, now) : all ? 0 : now;
        fmi_require(self, epicycle_run_inject(self->run, v->source, time,
                                              epi_public_value(fmi_token(self, i))));
        has_news = true;
    }
    return has_news;
}

void fmi_settle(fmi_instance *self, void *unused) {
    const bool starts = !self->run;
    if (starts) fmi_make_run(self);
    if (starts && is_timed(self)) fmi_require(self, epi_run_call(self->run, open_end, self));
    const bool has_news = feed(self, starts);
    if (!starts && !has_news && !self->at.owes_outputs) return;
    if (is_timed(self))
        fmi_require(self, epicycle_run_until(self->run, self->at.time));
    else if (starts)
        fmi_require(self, epicycle_run_step(self->run, 1));
    show_all(self, tick_of(self, self->at.time), false);
    self->at.owes_outputs = false;
}

void fmi_initialize(fmi_instance *self, void *unused) {
    fmi_settle(self, NULL);
    self->at.is_initialized = true;
}

/* Steps */

typedef struct {
    fmi_instance *self;
    epi_time from, to;
    int64_t events; /* the run's count of them so far */
    bool has_event;
} watch;

/* A Continuous run stops wherever a step was meant to end, though nothing need happen there. */
static bool is_horizon(const watch *w, epi_time t) {
    for (int i = 0; i < FMI_HORIZONS; i++)
        if (!isnan(w->self->at.horizons[i]) && tick_of(w->self, w->self->at.horizons[i]) == t)
            return true;
    return t == w->to;
}

/* Keeps the outputs up to date until there is an event. */
static bool goes_on(void *user) {
    watch *w = user;
    const epi_run *core = w->self->run->core;
    const epi_time now = core->actors->inside->now.time;
    const bool is_continuous = domain_of(w->self) == EPI_DOMAIN_CONTINUOUS;
    const bool is_discrete = !is_continuous || core->counters.events > w->events;
    w->events = core->counters.events;
    if (is_discrete && now > w->from)
        w->has_event = show_all(w->self, now, true) || (is_continuous && !is_horizon(w, now));
    if (!w->has_event) show_all(w->self, now, false);
    return !w->has_event;
}

static void step_to_event(fmi_instance *self, fmi_step *step) {
    const epi_run *core = self->run->core;
    const double end = step->from + step->size;
    watch w = {self, tick_of(self, step->from), tick_of(self, end), core->counters.events};
    fmi_require(self, epi_run_while(self->run, end, goes_on, &w));
    step->has_event = self->at.owes_outputs = w.has_event && self->uses_events;
    step->is_early = w.has_event && core->actors->inside->now.time < w.to;
    self->at.time = step->is_early ? epicycle_run_tag(self->run).time : end;
    if (step->is_early && !is_horizon(&(watch){self, .to = EPI_NEVER}, w.to)) {
        self->at.horizons[self->at.next_horizon] = end;
        self->at.next_horizon = (self->at.next_horizon + 1) % FMI_HORIZONS;
    }
    if (w.has_event) fmi_require(self, epicycle_run_until(self->run, self->at.time));
}

void fmi_do_step(fmi_instance *self, void *arg) {
    fmi_step *step = arg;
    if (!self->at.is_initialized) epi_raise(&self->cx, "the FMU has not been initialized");
    if (!(step->size >= 0 && isfinite(step->size)) ||
        !(fabs(step->from - self->at.time) <= 1e-3 * step->size + 1e-9 * fabs(step->from)))
        epi_raise(&self->cx, "a step of %g s cannot start at %.15g, as the FMU is at %.15g",
                  step->size, step->from, self->at.time);
    fmi_settle(self, NULL);
    if (!is_timed(self)) {
        self->at.time = step->from + step->size;
        fmi_require(self, epicycle_run_step(self->run, 1));
    } else if (self->may_return_early) {
        step_to_event(self, step);
    } else {
        fmi_require(self, epicycle_run_until(self->run, self->at.time = step->from + step->size));
    }
    if (fmi_has_ended(self) && epicycle_run_is_done(self->run) && is_timed(self)) {
        const double end = fmax(step->from, epicycle_run_tag(self->run).time);
        step->is_early |= end < self->at.time && self->may_return_early;
        step->has_event = self->at.owes_outputs = false;
        self->at.time = fmin(self->at.time, end);
    }
    if (!self->at.owes_outputs) show_all(self, tick_of(self, self->at.time), false);
}
