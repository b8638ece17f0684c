/* Pieces of models, and ways to run them, for the tests of the accurate solvers. */
#ifndef EPI_TESTS_ACCURATE_MODELS_H
#define EPI_TESTS_ACCURATE_MODELS_H

#include "tests/support/simulate.h"

#include <stdlib.h>

#define CONTINUOUS(stop) "<director class='Continuous' stopTime='" #stop "'/>"
#define MODEL(stop, body) "<model name='M'>" CONTINUOUS(stop) body "</model>"
#define LINK(from, to) "<connect from='" from "' to='" to "'/>"
#define ACTOR(name, class, settings) "<entity name='" name "' class='" class "' " settings "/>"
#define FORMULA(name, text) ACTOR(name, "Expression", "expression='" text "'")
/* An integrator x, and the formula dx for its derivative. */
#define STATE(x, initial, rate)                                                                    \
    ACTOR(x, "Integrator", "initialState='" initial "'")                                           \
    FORMULA("d" x, rate) LINK("d" x ".output", x ".derivative")
/* Makes state x known to a formula. */
#define USE(formula, x) LINK(x ".state", formula "." x)
#define SINK(name, from) ACTOR(name, "Recorder", "") LINK(from, name ".input")
#define DETECTOR(name, from, settings)                                                             \
    ACTOR(name, "LevelCrossingDetector", settings) LINK(from, name ".trigger")
/* Records the crossings of a formula g as "Events.input[0]". */
#define GUARD(text) FORMULA("g", text) DETECTOR("D", "g.output", "") SINK("Events", "D.output")
#define EVENTS "Events.input[0]"

/* A ball dropped from 10 m, whose impacts are recorded as "Hits<id>.input[0]". */
#define BALL(id, restitution)                                                                      \
    STATE("v" id, "0.0", "-9.8")                                                                   \
    ACTOR("x" id, "Integrator", "initialState='10.0'")                                             \
    LINK("v" id ".state", "x" id ".derivative")                                                    \
    DETECTOR("Floor" id, "x" id ".state", "direction='falling'")                                   \
    ACTOR("Impact" id, "Sampler", "")                                                              \
    LINK("v" id ".state", "Impact" id ".input")                                                    \
    LINK("Floor" id ".output", "Impact" id ".trigger")                                             \
    ACTOR("Kick" id, "Scale", "factor='-1.0 - " restitution "'")                                   \
    LINK("Impact" id ".output", "Kick" id ".input")                                                \
    ACTOR("Delay" id, "MicrostepDelay", "")                                                        \
    LINK("Kick" id ".output", "Delay" id ".input")                                                 \
    LINK("Delay" id ".output", "v" id ".impulse") SINK("Hits" id, "Floor" id ".output")

/* The time of that ball's impact n, counted from 1. */
static inline double impact_time(double e, int n) {
    return sqrt(20 / 9.8) * (1 + 2 * e * (1 - pow(e, n - 1)) / (1 - e));
}

#define FOR_EACH_OF(name, ...)                                                                     \
    for (const char *const *each = (const char *const[]){__VA_ARGS__, NULL}, *name;                \
         (name = *each); each++)
#define FOR_EACH_SOLVER(name) FOR_EACH_OF(name, "dopri5", "rk8pd", "bdf")

static inline outcome solve_with(const char *model, const char *solver, epi_settings settings) {
    return simulate(model, &(simulation){{.solver = solver}, settings});
}

/* Runs a model that must give no error and no warning. */
static inline outcome solve(const char *model, const char *solver) {
    const outcome o = solve_with(model, solver, (epi_settings){0});
    CHECK_TEXT(o.error, "");
    CHECK_TEXT(o.warnings, "");
    return o;
}

/* The limit time in a run's Zeno error or its first such warning, or NaN. */
static inline double zeno_limit(outcome o) {
    const char *const words = "accumulate at time ",
                      *found = strstr(*o.error ? o.error : o.warnings, words);
    return found ? strtod(found + strlen(words), NULL) : NAN;
}

static inline void check_times(outcome o, const char *signal, const double *times, int count,
                               double tolerance, const char *file, int line) {
    const sample *samples;
    const int found = samples_of(o, signal, &samples);
    test_near(found, count, 0, file, line);
    for (int i = 0; i < count && i < found; i++)
        test_near(samples[i].time, times[i], tolerance, file, line);
}
#define CHECK_TIMES(o, signal, tolerance, ...)                                                     \
    check_times(o, signal, (const double[]){__VA_ARGS__},                                          \
                EPI_COUNT(((const double[]){__VA_ARGS__})), tolerance, __FILE__, __LINE__)

#endif
