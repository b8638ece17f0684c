/* Instants that keep coming back, compiled: see kernel/trace.h. */
#ifndef EPI_DIRECTORS_CONTINUOUS_REACTIONS_H
#define EPI_DIRECTORS_CONTINUOUS_REACTIONS_H

#include "directors/continuous/engine/engine.h"
#include "kernel/trace/reaction.h"

/* What would wake a child at the end of a step. */
typedef struct {
    int32_t rank;
    int32_t microstep; /* of its request, or -1 for a watch or an alarm */
    int32_t guard;     /* that, counted as epi_engine_alert does; else -1 */
} epi_cause;

enum { EPI_MOST_CAUSES = 32 };

typedef struct {
    int count; /* it may be more than there is room for */
    epi_cause items[EPI_MOST_CAUSES];
} epi_causes;

static inline void epi_add_cause(epi_causes *causes, epi_cause cause) {
    if (causes->count++ < EPI_MOST_CAUSES) causes->items[causes->count - 1] = cause;
}

/* One way in which an instant can go. */
typedef struct epi_instant {
    epi_reaction reaction;
    int microsteps; /* after that of the step */
    int reviews;    /* how many of those its effects have the stepper review */
    struct epi_occasion *occasion;
    struct epi_instant *alternative; /* with the same causes */
    struct epi_instant *successor;   /* the one that last came after it */
} epi_instant;

/* watches.c and lazy.c: the watches and alarms that have gone off. */
void epi_engine_find_causes(epi_engine *e, epi_causes *causes);
void epi_lazy_find_causes(epi_engine *e, epi_causes *causes);

/* tracing.c: compiles the instant at hand in the engine's arena, or returns NULL. */
epi_instant *epi_trace_instant(epi_engine *e, const epi_causes *causes);

static inline epi_scene epi_scene_of(const epi_engine *e) {
    return (epi_scene){e->self->inside->now.time, e->self->run->resolution, &e->registers};
}

#endif
