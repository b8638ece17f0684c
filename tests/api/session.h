/* Shorthand for the tests of the API. */
#ifndef EPI_TESTS_API_SESSION_H
#define EPI_TESTS_API_SESSION_H

#include "tests/support/test.h"

#include <epicycle/actor.h>

#include <math.h>
#include <stdio.h>
#include <string.h>

#define CHECK_OK(call) CU_ASSERT_EQUAL(call, EPICYCLE_OK)
#define CHECK_REFUSED(call) CU_ASSERT_EQUAL(call, EPICYCLE_BAD_USAGE)

typedef struct {
    char text[4096];
} trace;

/* A signal callback that adds "value@(time,microstep)" to a trace. */
static inline void add_to_trace(void *user, int signal, epicycle_tag tag, epicycle_value value) {
    char printed[64], *text = ((trace *)user)->text;
    epicycle_value_print(value, printed, sizeof printed);
    const size_t used = strlen(text);
    snprintf(text + used, sizeof(trace) - used, "%s%s@(%g,%d)", used ? " " : "", printed, tag.time,
             (int)tag.microstep);
}

static inline epicycle_model *loaded(epicycle_model *model, const char *xml) {
    if (epicycle_model_load_string(model, xml, NULL))
        CHECK_TEXT(epicycle_problem_text(epicycle_model_error(model)), "");
    return model;
}

static inline epicycle_run *traced(epicycle_run *run, trace *t) {
    *t = (trace){""};
    epicycle_run_on_signal(run, add_to_trace, t);
    return run;
}

static inline const char *error_of(const epicycle_run *run) {
    return epicycle_run_error(run) ? epicycle_problem_text(epicycle_run_error(run)) : "";
}

static inline double latest(const epicycle_run *run) {
    return epicycle_value_real(epicycle_run_read(run, 0, NULL));
}

#endif
