/* Checking motions that slide or touch. */
#ifndef EPI_TESTS_NONSMOOTH_CHECKS_H
#define EPI_TESTS_NONSMOOTH_CHECKS_H

#include "tests/equations/written.h"

/* The last value of a signal is as wanted with no option, under bdf, and in a run that is replaced
 * by its clone all the time; and it does not chatter. */
static inline void check_motion(const char *model, const char *signal, double want,
                                const char *file, int line) {
    const simulation ways[] = {{{0}}, {.model.solver = "bdf"}, {.clone_every = 3}};
    for (int i = 0; i < EPI_COUNT(ways); i++) {
        const outcome o = simulate(model, &ways[i]);
        test_text(o.error, "", true, file, line);
        test_text(o.warnings, "", true, file, line);
        test_near(final_value(o, signal), want, 1e-5 * fmax(1, fabs(want)), file, line);
        test_near((double)o.counters.steps, 0, 50000, file, line);
    }
}
#define CHECK_MOTION(model, signal, want) check_motion(model, signal, want, __FILE__, __LINE__)

#endif
