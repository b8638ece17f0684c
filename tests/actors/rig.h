/* Models around one actor, named A, whose output goes to a Recorder named Out. */
#ifndef EPI_TESTS_ACTORS_RIG_H
#define EPI_TESTS_ACTORS_RIG_H

#include "tests/support/simulate.h"

#include <stdio.h>

enum { RIG_SIZE = 8192 };
static const char *rig_origin = ""; /* or BY_PTOLEMY */

EPI_PRINTF(2, 3) static inline void rig_add(char *xml, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(xml + strlen(xml), RIG_SIZE - strlen(xml), format, arguments);
    va_end(arguments);
}

/* `actor` is a class and its attributes. `inputs` has pairs of a port and the array of its tokens,
 * and ends with NULL. The run ends with the shortest array, or after `iterations` if that is not 0.
 */
static inline outcome rig(const char *actor, const char *output, int iterations,
                          const char *const *inputs, const simulation *how) {
    char xml[RIG_SIZE] = "";
    const int length = (int)strcspn(actor, " ");
    rig_add(xml,
            "<model name='top'>%s<director class='SDF' iterations='%d'/>"
            "<entity name='A' class='%.*s'%s/><entity name='Out' class='Recorder'/>"
            "<connect from='A.%s' to='Out.input'/>",
            rig_origin, iterations, length, actor, actor + length, output);
    for (int i = 0; inputs && inputs[i]; i += 2)
        rig_add(xml,
                "<entity name='In%d' class='Sequence' values='%s'/>"
                "<connect from='In%d.output' to='A.%s'/>",
                i, inputs[i + 1], i, inputs[i]);
    rig_add(xml, "</model>");
    return simulate(xml, how);
}

static inline const char *rig_values(outcome o) { return values_of(o, "Out.input[0]"); }

/* What a source sends in some firings, and what an actor makes of some inputs. */
#define SOURCE(actor, firings) rig_values(rig(actor, "output", firings, NULL, NULL))
#define FED_TO(output, actor, ...)                                                                 \
    rig_values(rig(actor, output, 0, (const char *const[]){__VA_ARGS__, NULL}, NULL))
#define IF_SAVED(result) (rig_origin = BY_PTOLEMY, rig_ordinary(result))
static inline const char *rig_ordinary(const char *result) {
    rig_origin = "";
    return result;
}
#define FED(actor, ...) FED_TO("output", actor, __VA_ARGS__)

#endif
