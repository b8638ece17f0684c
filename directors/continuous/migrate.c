/* Reading the director's state as earlier releases saved it. */
#include "directors/continuous/continuous.h"
#include "kernel/ode/ode.h"

/* An ODE solver's memory in version 0. The lists held a history for bdf, which starts anew. */
typedef struct {
    epi_list lists[2];
    double size, log_error, event_gap;
    int64_t steps, unused[3], has_sampled;
} first_memory;

/* The state of version 0 was what now lies from `marks` to `follows_event`. */
void epi_continuous_migrate(epi_actor *self, void *state, const void *old, int version) {
    epi_continuous *s = state;
    const size_t first = offsetof(epi_continuous, marks);
    memcpy((char *)state + first, old, offsetof(epi_continuous, follows_event) - first);
    if (s->memory.shape.size != sizeof(first_memory) || !s->memory.count) return;
    const first_memory was = *(const first_memory *)epi_list_at(&s->memory, 0);
    s->memory = (epi_list){0};
    *(epi_ode_memory *)epi_list_push(self->cx, &s->memory,
                                     (epi_shape)EPI_SHAPE(epi_ode_memory, 0, 3)) =
        (epi_ode_memory){.size = was.size,
                         .log_error = was.log_error,
                         .event_gap = was.event_gap,
                         .steps = was.steps,
                         .has_sampled = was.has_sampled};
}
