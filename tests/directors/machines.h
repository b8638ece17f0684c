/* Small models around state machines, and a way to run them that checks the tape and clones too. */
#ifndef EPI_TESTS_MACHINES_H
#define EPI_TESTS_MACHINES_H

#include "tests/support/simulate.h"

#define MODEL(director, contents)                                                                  \
    "<model name='m'><director class=" director "/><entity name='D' class='Display'/>" contents    \
    "</model>"
#define IN "<port name='in' direction='input'/>"
#define OUT "<port name='out' direction='output'/>"
/* The entity M, whose output is displayed. */
#define SHOWN(class_name, contents)                                                                \
    "<entity name='M' class='" class_name "'>" OUT contents "</entity>"                            \
    "<connect from='M.out' to='D.input'/>"
#define MODAL(contents) SHOWN("ModalModel", contents)
#define BARE(contents) SHOWN("FSMActor", contents)
#define FEED(attributes)                                                                           \
    "<entity name='u' class=" attributes "/><connect from='u.output' to='M.in'/>"
/* The contents of a state whose refinement is one source. */
#define SOURCE(director, attributes)                                                               \
    "<director class=" director "/><entity name='s' class=" attributes "/>"                        \
    "<connect from='s.output' to='out'/>"

/* Neither the tape nor cloning the run at every iteration may change what is displayed. */
static inline outcome run_every_way(const char *model) {
    const outcome plain = simulate(model, NULL);
    const char *trace = trace_of(plain, "D.input[0]");
    CHECK_TEXT(trace_of(simulate(model, &(simulation){.run.no_tape = true}), "D.input[0]"), trace);
    CHECK_TEXT(trace_of(simulate(model, &(simulation){.clone_every = 1}), "D.input[0]"), trace);
    return plain;
}
static inline const char *shown(const char *model) {
    return trace_of(run_every_way(model), "D.input[0]");
}
static inline const char *values(const char *model) {
    return values_of(run_every_way(model), "D.input[0]");
}
static inline const char *error_of(const char *model) { return simulate(model, NULL).error; }

#endif
