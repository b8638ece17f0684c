/* The state machine of FMI, and a solver for Co-Simulation. */
#include "tests/fmu/specimen/instance.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define INNER_STEP 1e-3

/* Of plain specimens, which say that they can be instantiated only once. */
static _Atomic int plain_instances;
static _Thread_local instance *newest;
static bool is_ruined; /* by a fatal error */

int instance_breach(instance *self, const char *what) {
    char message[256];
    snprintf(message, sizeof message, "illegal call in mode %d: not (%s)", self->s.mode, what);
    self->log(self, ERROR, message);
    self->s.mode = TERMINATED;
    return ERROR;
}

instance *instance_new(instance settings, const char *name, const char *token,
                       const char *resources) {
    for (const instance *other = newest; other; other = other->older)
        if (strcmp(other->name, name) == 0) return NULL;
    snprintf(settings.name, sizeof settings.name, "%s", name);
    settings.older = newest;
    settings.is_chatty = settings.is_counted = true;
    char path[4096];
    snprintf(path, sizeof path, "%sletter.txt", resources);
    FILE *file = fopen(path, "r");
    if (!file) return NULL;
    settings.s.d.letter = fgetc(file);
    fclose(file);
    settings.model = specimen_named(token);
    settings.is_plain = specimen_is_plain(token);
    if (!settings.model || (settings.is_plain && plain_instances++)) return NULL;
    settings.s.mode = INSTANTIATED;
    settings.s.d.event_time = INFINITY;
    for (int i = 0; i < MOST_VARIABLES; i++) {
        strcpy(settings.s.d.texts[i], "ab");
        for (int j = 0; j < MOST_ELEMENTS; j++)
            settings.s.d.values[i][j] = settings.model->variables[i].start;
    }
    instance *self = malloc(sizeof *self);
    if (self) *(newest = self) = settings;
    return self;
}

void instance_free(instance *self) {
    for (instance **at = &newest; *at; at = &(*at)->older)
        if (*at == self && !(*at = self->older)) break;
    if (is_ruined || self->saved_states || self->s.mode & (EVENT | CONTINUOUS | STEPPING)) abort();
    plain_instances -= self->is_plain;
    free(self);
}

int instance_move(instance *self, int from, int to) {
    if (is_ruined) abort();
    if (to == CONFIGURING) self->is_counted = self->co_simulates;
    INSIST(self->s.mode & from);
    self->s.mode = to;
    return OK;
}

static size_t length_of(const instance *self, uint32_t i) {
    return self->model->variables[i].is_array ? (size_t)self->s.d.values[self->model->length][0]
                                              : 1;
}

static double indicator(const instance *self) {
    return self->model->indicator ? self->model->indicator(&self->s.d) : 1;
}

static void compute(const instance *self, data *d) {
    if (self->model->compute) self->model->compute(d);
}

static bool is_too_long(const instance *self, double step) {
    return self->model->longest && step > self->s.d.values[self->model->longest][0];
}

static int manner(const instance *self) {
    return self->model->manner ? (int)self->s.d.values[self->model->manner][0] : IN_RATES;
}

static bool objects(const instance *self, int call) {
    return self->s.mode == CONTINUOUS && manner(self) == call &&
           is_too_long(self, self->s.d.time - self->s.completed);
}

/* Returns the status. */
static int fails(instance *self) {
    const int failure = self->model->failure;
    if (!failure || self->s.d.time < self->s.d.values[failure][0]) return OK;
    self->log(self, ERROR,
              self->version == 2 ? "the boiler has burst at #r0#, ##1"
                                 : "the boiler has burst at #0#, ##1");
    self->s.mode = TERMINATED;
    is_ruined = manner(self) == FATALLY;
    return is_ruined ? FATAL : ERROR;
}

int instance_set_logging(instance *self, bool on, size_t count, const char *const *categories) {
    INSIST(!count || (count == 1 && strcmp(*categories, "logStatusError") == 0));
    self->is_logging = on;
    self->is_chatty = !count;
    return OK;
}

/* Events */

static void update(instance *self) {
    if (self->model->update) self->model->update(&self->s.d);
    self->s.indicator = indicator(self);
    self->s.owes_update = self->s.d.again;
}

static void settle(instance *self) {
    do update(self);
    while (self->s.owes_update);
}

int instance_begin(instance *self, double time, double tolerance) {
    INSIST(self->s.mode == INSTANTIATED && self->is_counted);
    self->s.asked = self->s.completed = self->s.d.time = time;
    self->s.d.tolerance = tolerance;
    self->s.d.is_initializing = true;
    if (self->is_chatty) self->log(self, OK, "here I am");
    self->is_set_up = true;
    return OK;
}

int instance_initialize(instance *self) {
    const bool has_events = !self->co_simulates || self->uses_events;
    if (instance_move(self, INITIALIZING, has_events ? EVENT : STEPPING)) return ERROR;
    compute(self, &self->s.d);
    self->s.d.is_initializing = false;
    self->s.owes_update = true;
    self->s.owes_step = false;
    if (!has_events) settle(self);
    if (!self->model->longest || isinf(self->s.d.values[self->model->longest][0])) return OK;
    self->log(self, WARNING, "steps are limited");
    return WARNING;
}

int instance_enter_event(instance *self) {
    INSIST(self->co_simulates ? self->uses_events : !self->s.owes_step);
    self->s.owes_update = true;
    self->s.owes_event = self->s.owes_step = false;
    return instance_move(self, CONTINUOUS | STEPPING, EVENT);
}

int instance_update(instance *self) {
    INSIST(self->s.mode == EVENT && !self->s.d.terminate);
    update(self);
    return OK;
}

int instance_leave_event(instance *self, int mode) {
    INSIST(!self->s.owes_update && (mode == STEPPING) == self->co_simulates);
    return instance_move(self, EVENT, mode);
}

/* Model Exchange */

int instance_set_time(instance *self, double time) {
    INSIST(self->s.mode == CONTINUOUS && time >= self->s.completed && !self->s.owes_event);
    self->s.d.time = time;
    self->s.owes_step = time > self->s.completed;
    return OK;
}

int instance_get_vector(instance *self, vector which, double *values, size_t count) {
    INSIST(!self->co_simulates && self->s.mode & (EVENT | CONTINUOUS));
    const size_t length = length_of(self, 0), states = (size_t)self->model->states;
    INSIST(count && count == (which == INDICATORS ? !!self->model->indicator : states * length));
    for (size_t i = 0; which == NOMINALS && i < count; i++)
        values[i] = self->model->nominals[0] ? self->model->nominals[i] : 1;
    const int status = fails(self);
    if (status || which == NOMINALS) return status;
    if (which == RATES && objects(self, IN_RATES)) return DISCARD;
    compute(self, &self->s.d);
    for (size_t i = 0; i < count; i++)
        values[i] = which == INDICATORS ? indicator(self)
                                        : self->s.d.values[which * states + i / length][i % length];
    return OK;
}

int instance_count(instance *self, vector which, size_t *count) {
    *count = which == STATES ? (size_t)self->model->states * length_of(self, 0)
                             : !!self->model->indicator;
    self->is_counted = true;
    return OK;
}

int instance_set_states(instance *self, const double *values, size_t count) {
    const size_t length = length_of(self, 0);
    INSIST(self->s.mode == CONTINUOUS && count && count == (size_t)self->model->states * length);
    for (size_t i = 0; i < count; i++) self->s.d.values[i / length][i % length] = values[i];
    return OK;
}

static bool has_event(const instance *self) {
    return (indicator(self) > 0) != (self->s.indicator > 0) ||
           self->s.d.time >= self->s.d.event_time;
}

int instance_complete(instance *self, bool *event) {
    INSIST(self->s.mode == CONTINUOUS && self->s.d.time <= self->s.d.event_time);
    self->s.completed = self->s.d.time;
    self->s.owes_step = false;
    *event = self->model->wants_event && self->model->wants_event(&self->s.d);
    self->s.owes_event = *event || has_event(self);
    return OK;
}

/* Co-Simulation */

/* By the midpoint rule, which is exact for the ball. */
static data advanced(const instance *self, const data *from, double time) {
    data d = *from;
    for (int half = 1; half <= 2; half++) {
        compute(self, &d);
        for (int i = 0; i < self->model->states; i++)
            for (int j = 0; j < MOST_ELEMENTS; j++)
                d.values[i][j] = from->values[i][j] + (time - from->time) * half / 2 *
                                                          d.values[self->model->states + i][j];
    }
    d.time = time;
    return d;
}

static void inner_step(instance *self, double limit) {
    const data from = self->s.d;
    double before = from.time, after = fmin(fmin(before + INNER_STEP, limit), from.event_time);
    self->s.d = advanced(self, &from, after);
    if (indicator(self) > 0) return;
    while (after - before > 1e-13) {
        self->s.d = advanced(self, &from, (before + after) / 2);
        *(indicator(self) > 0 ? &before : &after) = self->s.d.time;
    }
    self->s.d = advanced(self, &from, after);
}

int instance_step(instance *self, double time, double size, step_end *end) {
    data *d = &self->s.d;
    INSIST(self->s.mode == STEPPING && !self->s.owes_event && !d->terminate);
    INSIST(fabs(time - self->s.asked) < 1e-12 && size > 0);
    if (!self->first_step) self->first_step = size;
    INSIST(!self->is_plain || size == self->first_step);
    *end = (step_end){0};
    self->s.owes_step = false;
    if (is_too_long(self, size)) {
        self->log(self, DISCARD, "the step is too long");
        if (self->version == 2) self->s.mode = STEP_FAILED;
        return DISCARD;
    }
    /* Like a solver with a fixed step, it counts an event that is nearly due as due. */
    const bool overshoots = self->uses_events && d->event_time > time + size &&
                            d->event_time < time + size + INNER_STEP;
    const double grain = self->version == 3 ? self->model->inner_step : 0;
    const double limit = overshoots ? d->event_time
                         : grain    ? grain * floor((time + size) / grain + 1e-9)
                                    : time + size;
    while (d->time < limit && !d->terminate && !end->event) {
        inner_step(self, limit);
        end->event = has_event(self) && self->uses_events && self->may_return_early;
        if (has_event(self) && !end->event) settle(self);
    }
    self->s.owes_event = end->event;
    end->early = overshoots || d->time < limit;
    self->s.asked = end->early ? d->time : time + size;
    return fails(self);
}

/* Variables */

static int modes_for_setting(const instance *self, const variable *v) {
    const int discretely = EVENT | (self->uses_events ? 0 : STEPPING);
    switch (v->role) {
    case STRUCTURAL: return CONFIGURING;
    case STATE:
    case FIXED: return INSTANTIATED | INITIALIZING;
    case TUNABLE: return INSTANTIATED | INITIALIZING | discretely;
    case INPUT: return INITIALIZING | (v->type ? discretely : EVENT | CONTINUOUS | STEPPING);
    default: return 0;
    }
}

int instance_access(instance *self, bool writes, const char *type, const uint32_t *references,
                    size_t reference_count, size_t count) {
    INSIST(reference_count == 1 && *references < MOST_VARIABLES);
    const variable *v = &self->model->variables[*references];
    const char *own = v->type ? v->type : "Float64";
    if (strcmp(own, "Enumeration") == 0) own = self->version == 2 ? "Int32" : "Int64";
    INSIST(v->name && strcmp(own, type) == 0 && count == length_of(self, *references));
    if (objects(self, writes ? IN_SETTING : IN_GETTING)) return DISCARD;
    if (writes) {
        INSIST(self->s.mode & modes_for_setting(self, v));
        self->s.owes_step |= self->s.mode == STEPPING;
        self->s.owes_update |= self->s.mode == EVENT;
        return OK;
    }
    INSIST(self->s.mode & (INITIALIZING | EVENT | CONTINUOUS | STEPPING | STEP_FAILED));
    INSIST(self->s.mode != STEPPING || !self->s.owes_step);
    compute(self, &self->s.d);
    return OK;
}

/* Saved states */

int instance_save(instance *self, void **state) {
    return instance_deserialize(self, (const char *)&self->s, sizeof self->s, state);
}

int instance_restore(instance *self, void *state) {
    INSIST(state);
    self->s = *(snapshot *)state;
    return OK;
}

int instance_forget(instance *self, void **state) {
    self->saved_states--;
    free(*state);
    *state = NULL;
    return OK;
}

int instance_size(instance *self, size_t *size) {
    *size = sizeof(snapshot);
    return OK;
}

int instance_serialize(instance *self, void *state, char *bytes, size_t size) {
    INSIST(state && size == sizeof(snapshot));
    memcpy(bytes, state, size);
    return OK;
}

int instance_deserialize(instance *self, const char *bytes, size_t size, void **state) {
    INSIST(!self->is_plain && !*state && size == sizeof(snapshot));
    *state = malloc(size);
    INSIST(*state);
    memcpy(*state, bytes, size);
    self->saved_states++;
    return OK;
}
