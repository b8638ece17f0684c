/* Running a model in a test. Results last until the test program ends. */
#ifndef EPI_TESTS_SIMULATE_H
#define EPI_TESTS_SIMULATE_H

#include "kernel/elaborate/elaborate.h"
#include "kernel/run/run.h"
#include "tests/support/test.h"

/* Within a model, this makes it one that Ptolemy II saved. */
#define BY_PTOLEMY                                                                                 \
    "<property name='_createdBy' class='ptolemy.kernel.attributes.VersionAttribute' "              \
    "value='11.0.devel'/>"

typedef struct {
    double time;
    int microstep;
    double value;     /* NaN unless the token is a real number or a boolean */
    const char *text; /* as the expression language prints it */
} sample;

typedef struct {
    epi_fault fault;
    const char *error;    /* "file:line: element: message", or "" */
    const char *warnings; /* a line each */
    epi_counters counters;
    int64_t reactions;
    struct recording *recording;
} outcome;

typedef struct {
    epi_elab_options model;
    epi_settings run;
    int clone_every; /* iterations after which the run is replaced by its clone; 0 for never */
} simulation;

/* `model` is XML, or else a path from the root of the source tree. `how` may be NULL. */
outcome simulate(const char *model, const simulation *how);
/* The XML with BY_PTOLEMY as the first thing in its root. */
const char *by_ptolemy(const char *model);
/* The samples of a signal such as "Plot.input[0]". Returns how many. */
int samples_of(outcome o, const char *signal, const sample **samples);
/* The last value of a signal, or NaN. */
double final_value(outcome o, const char *signal);
/* "1@(0,1) 2@(0.5,1)" and "1 2". After a failure, each ends with the error. */
const char *trace_of(outcome o, const char *signal);
const char *values_of(outcome o, const char *signal);

#endif
