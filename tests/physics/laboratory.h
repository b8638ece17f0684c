/* Running the shipped models, and reading events off their signals. */
#ifndef EPI_TESTS_PHYSICS_LABORATORY_H
#define EPI_TESTS_PHYSICS_LABORATORY_H

#include "tests/support/simulate.h"

#include <stdio.h>

#define ACCURACY 1e-6

/* EXPERIMENT("pushing", "m1=2", ...) runs models/pushing.xml with those parameters set. */
#define EXPERIMENT(...) experiment_of((const char *const[]){__VA_ARGS__, NULL}, (simulation){0})

static inline outcome experiment_of(const char *const *words, simulation how) {
    char path[128];
    snprintf(path, sizeof path, "models/%s.xml", words[0]);
    how.model.overrides = words + 1;
    const outcome o = simulate(path, &how);
    CHECK_TEXT(o.error, "");
    return o;
}

typedef struct {
    const sample *at;
    int count;
} series;

static inline series series_of(outcome o, const char *port, int channel) {
    char name[64];
    snprintf(name, sizeof name, "%s[%d]", port, channel);
    series s;
    s.count = samples_of(o, name, &s.at);
    CU_ASSERT_FATAL(s.count > 0);
    return s;
}

static inline double last_of(outcome o, const char *port, int channel) {
    const series s = series_of(o, port, channel);
    return s.at[s.count - 1].value;
}

/* The time of a signal's nth jump in zero time, counted from 0; or NaN. */
static inline double jump_time(series s, int nth) {
    for (int i = 1; i < s.count; i++)
        if (s.at[i].time == s.at[i - 1].time && s.at[i].value != s.at[i - 1].value && !nth--)
            return s.at[i].time;
    return NAN;
}

/* The most by which a signal ever departs from a value. */
static inline double departure(series s, double value) {
    double most = 0;
    for (int i = 0; i < s.count; i++) most = fmax(most, fabs(s.at[i].value - value));
    return most;
}

/* The last value at the sampled time that is nearest to t. */
static inline sample nearest(series s, double t) {
    sample best = s.at[0];
    for (int i = 1; i < s.count; i++)
        if (fabs(s.at[i].time - t) <= fabs(best.time - t)) best = s.at[i];
    return best;
}

static inline double uniform(uint64_t *seed) {
    return (double)(epi_mix((*seed)++) >> 11) * 0x1p-53;
}

#define CHECK_VELOCITIES(o, ...)                                                                   \
    do {                                                                                           \
        const outcome ran = o;                                                                     \
        const double wanted[] = {__VA_ARGS__};                                                     \
        for (int body = 0; body < EPI_COUNT(wanted); body++)                                       \
            CHECK_NEAR(last_of(ran, "Velocities.input", body), wanted[body], 1e-9);                \
    } while (0)

#endif
