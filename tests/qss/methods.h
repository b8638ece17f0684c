/* Running a model by each of the exact quantized-state methods. */
#ifndef EPI_TESTS_QSS_METHODS_H
#define EPI_TESTS_QSS_METHODS_H

#include "kernel/quantized/quantized.h"
#include "tests/support/simulate.h"

#define EACH_METHOD(m)                                                                             \
    for (const epi_solver *m = epi_solvers; (m) <= epi_solvers + EPI_LIQSS3; (m)++)

/* With an absolute quantum only. */
static inline simulation by(const char *method, double quantum) {
    return (simulation){.model.solver = method, .run = {.atol = quantum, .rtol = 1e-300}};
}

static inline outcome run_by(const char *model, const char *method, double quantum) {
    const simulation how = by(method, quantum);
    const outcome o = simulate(model, &how);
    CHECK_TEXT(o.error, "");
    return o;
}

/* The greatest distance of a signal from a function of time. */
static inline double worst_error(outcome o, const char *signal, double (*exact)(double t)) {
    const sample *s;
    const int count = samples_of(o, signal, &s);
    double worst = count ? 0 : INFINITY;
    for (int i = 0; i < count; i++) worst = fmax(worst, fabs(s[i].value - exact(s[i].time)));
    return worst;
}

static inline void check_times(outcome o, const char *signal, const double *times, int count,
                               double tolerance) {
    const sample *s;
    const int found = samples_of(o, signal, &s);
    CHECK_NEAR(found, count, 0);
    for (int i = 0; i < count && i < found; i++) CHECK_NEAR(s[i].time, times[i], tolerance);
}
#define CHECK_TIMES(o, signal, tolerance, ...)                                                     \
    check_times(o, signal, (const double[]){__VA_ARGS__},                                          \
                EPI_COUNT(((const double[]){__VA_ARGS__})), tolerance)

/* A run that is replaced by its clone at every iteration gives the same bits. */
static inline void check_clones(const char *model, simulation how, const char *signal) {
    const outcome whole = simulate(model, &how);
    how.clone_every = 1;
    const outcome broken = simulate(model, &how);
    const sample *a, *b;
    const int count = samples_of(whole, signal, &a);
    CHECK_TEXT(broken.error, "");
    CU_ASSERT(count > 0);
    CHECK_NEAR(samples_of(broken, signal, &b), count, 0);
    CHECK_NEAR((double)broken.counters.steps, (double)whole.counters.steps, 0);
    int differences = 0;
    for (int i = 0; i < count && i < samples_of(broken, signal, &b); i++)
        differences += a[i].time != b[i].time || a[i].value != b[i].value;
    CHECK_NEAR(differences, 0, 0);
}

#endif
