/* Shorthand for the tests of entities and DEVS. */
#ifndef EPI_TESTS_ENTITIES_FLOWS_H
#define EPI_TESTS_ENTITIES_FLOWS_H

#include "tests/api/session.h"
#include "tests/support/simulate.h"

#define DE(stop, body) "<model name='M'><director class='DE' stopTime='" #stop "'/>" body "</model>"
#define BLOCK(name, class, rest) "<entity name='" #name "' class='" #class "' " rest "/>"
#define WIRE(from, to) "<connect from='" #from "' to='" #to "'/>"
/* A generator G of `count` entities, and a sink before which Log records an expression. */
#define SOURCE(count, rest) BLOCK(G, EntityGenerator, "limit='" #count "' " rest)
#define LOGGED(text)                                                                               \
    BLOCK(End, GetAttribute, "expression='" text "'")                                              \
    BLOCK(Sink, EntitySink, "") BLOCK(Log, Recorder, "") WIRE(End, Sink) WIRE(End.value, Log)
#define AT(name, time, value) BLOCK(name, SingleEvent, "time='" #time "' value='" #value "'")

/* "1@0 2@0.5", and then any error. The run goes on in a clone after every iteration. */
static inline const char *log_of(const char *model) {
    static char text[4096];
    const outcome o = simulate(model, &(simulation){.clone_every = 1});
    const sample *samples;
    int used = 0;
    for (int i = 0; i < samples_of(o, "Log.input[0]", &samples) && used < 2000; i++)
        used += snprintf(text + used, sizeof text - (size_t)used, "%s%s@%g", i ? " " : "",
                         samples[i].text, samples[i].time);
    snprintf(text + used, sizeof text - (size_t)used, "%s%s", o.error, o.warnings);
    return text;
}

/* The statistics of a run. */
typedef struct {
    int count;
    struct {
        char name[64];
        double value;
    } items[1024];
} summary;

static inline void add_to_summary(void *user, const char *actor, const char *name, double value) {
    summary *s = user;
    CU_ASSERT_FATAL(s->count < EPI_COUNT(s->items));
    snprintf(s->items[s->count].name, sizeof s->items->name, "%s.%s", actor, name);
    s->items[s->count++].value = value;
}

/* `source` is XML or a path from the root of the source tree; `name` may be NULL. */
static inline const summary *summary_of(const char *source, const char *name, const char *value) {
    static summary s;
    char path[1024];
    snprintf(path, sizeof path, "%s/%.100s", SOURCE_DIR, source);
    epicycle_model *model = epicycle_model_new(NULL);
    if (name) epicycle_model_set_parameter(model, name, value);
    if (*source == '<')
        loaded(model, source);
    else
        CHECK_OK(epicycle_model_load_file(model, path));
    epicycle_run *run = epicycle_run_new(model);
    s.count = 0;
    epicycle_run_on_statistic(run, add_to_summary, &s);
    epicycle_run_to_end(run);
    epicycle_run_finish(run);
    CHECK_TEXT(error_of(run), "");
    epicycle_run_free(run);
    epicycle_model_free(model);
    return &s;
}

/* NaN if there is none. */
static inline double figure(const summary *s, const char *name) {
    for (int i = 0; i < s->count; i++)
        if (epi_same(s->items[i].name, name)) return s->items[i].value;
    return NAN;
}

#endif
