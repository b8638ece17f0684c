/* Where failures stop unwinding and become a status and a problem. */
#ifndef EPI_API_PROBLEM_H
#define EPI_API_PROBLEM_H

#include "include/epicycle/epicycle.h"
#include "kernel/base/context.h"

struct epicycle_problem {
    epi_problem is;
    char text[sizeof(epi_problem) + 128];
};

/* Each public object has one. */
typedef struct {
    epicycle_problem_callback *callback;
    void *user;
    epicycle_problem error; /* the first of the latest call that failed */
    bool failing;           /* the call in progress has reported an error */
} epi_reporter;

/* The listener of a context, whose user is a reporter. */
void epi_reporter_tell(void *user, const epi_problem *problem);
static inline epi_ctx epi_reporting_ctx(epi_reporter *reporter, epi_arena *arena, epi_fault fault) {
    return (epi_ctx){
        .arena = arena, .fault = fault, .listener = epi_reporter_tell, .listener_user = reporter};
}
const epicycle_problem *epi_reporter_error(const epi_reporter *reporter);
/* Reports a misuse of the API. */
epicycle_status epi_refuse(epi_reporter *reporter, const char *format, ...) EPI_PRINTF(2, 3);
/* Calls body(arg) in the C locale, and reports its failure through cx's listener, which must pass
 * it on to `reporter`. */
epicycle_status epi_guard(epi_reporter *reporter, epi_ctx *cx, void (*body)(void *arg), void *arg);

/* A list of strings that is NULL or ends with NULL. */
typedef EPI_VECTOR(const char *) epi_names;
/* Appends a copy of `name`, or of "name=value" if there is a value. */
epicycle_status epi_names_add(epi_reporter *reporter, epi_ctx *cx, epi_names *names,
                              const char *name, const char *value);

#endif
