/* What the sources that can stop after a number of firings have in common. */
#ifndef EPI_ACTORS_SOURCES_LIMITED_H
#define EPI_ACTORS_SOURCES_LIMITED_H

#include "kernel/support/actor_parts.h"

enum { OUTPUT, TRIGGER, SOURCE_PORT_COUNT };
enum { LIMIT, NO_LIMIT, LIMIT_PARAM_COUNT };
#define LIMIT_PARAMS [LIMIT] = {"firingCountLimit", "NONE", "int"}, [NO_LIMIT] = {"NONE", "0"}

/* Counts a firing, and tells whether it was the last. */
static inline bool reaches_limit(const epi_actor *a, int64_t *firings) {
    const int64_t limit = epi_param_value(a, LIMIT).integer;
    return limit > 0 && ++*firings >= limit;
}

#endif
