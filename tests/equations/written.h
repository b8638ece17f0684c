/* Models that are written as equations. */
#ifndef EPI_TESTS_WRITTEN_H
#define EPI_TESTS_WRITTEN_H

#include "tests/support/simulate.h"

#include <math.h>

#define TEXT(text) "<equations><![CDATA[" text "]]></equations>"
#define UNDER(director, body) "<model name='M'><director class=" director "/>" body "</model>"
#define AMONG(stop, body) UNDER("'Continuous' stopTime='" stop "'", body)
#define UNTIL(stop, text) AMONG(stop, TEXT(text))
#define PARAMETER(name, value) "<property name='" name "' value='" value "'/>"

static inline outcome solved(const char *model, const char *solver) {
    return simulate(model,
                    &(simulation){.model.solver = solver, .run = {.rtol = 1e-9, .atol = 1e-12}});
}

/* The last value of a signal is as wanted under each kind of solver, off the tape, and in a run
 * that is replaced by its clone all the time. */
static inline void check_end(const char *model, const char *signal, double want, double tolerance,
                             bool has_qss, const char *file, int line) {
    const epi_settings fine = {.rtol = 1e-9, .atol = 1e-12};
    const simulation ways[] = {
        {.run = fine},
        {.model.solver = "bdf", .run = fine},
        {.model.solver = "dopri5", .run = {.rtol = 1e-9, .atol = 1e-12, .no_tape = true}},
        {.model.solver = "dopri5", .run = fine, .clone_every = 3},
        {.model.solver = "qss3", .run = {.rtol = 1e-9, .atol = 1e-10}},
    };
    for (int i = 0; i < 4 + has_qss; i++) {
        const outcome o = simulate(model, &ways[i]);
        test_text(o.error, "", true, file, line);
        test_near(final_value(o, signal), want, tolerance, file, line);
    }
}
#define CHECK_END(model, signal, want, tolerance)                                                  \
    check_end(model, signal, want, tolerance, true, __FILE__, __LINE__)
/* For models that QSS refuses. */
#define CHECK_STEPPED(model, signal, want, tolerance)                                              \
    check_end(model, signal, want, tolerance, false, __FILE__, __LINE__)

#endif
