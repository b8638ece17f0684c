/* Recording signals at times within a step. */
#ifndef EPI_DIRECTORS_CONTINUOUS_SAMPLING_H
#define EPI_DIRECTORS_CONTINUOUS_SAMPLING_H

#include "directors/continuous/engine/engine.h"

/* sampling.c */

/* The recorded signals that may be present within a director's steps. It is a cache. */
typedef struct {
    epi_engine *engine;
    epi_ints signals;
    int shown; /* how many of them are in the result; the rest are only for a report */
    EPI_VECTOR(epi_channel *) channels; /* their inputs */
    bool are_scalars;
    bool is_on_tape; /* all are, so that nobody has to be fired for them */
    /* Puts the engine at a time within the step, or returns false if the step has ended by then. */
    bool (*visit)(void *user, epi_time t);
    void *user;
} epi_sampler;

/* In cx->arena. */
epi_sampler epi_sampler_of(epi_engine *e, bool (*visit)(void *user, epi_time t), void *user);
/* What the sinks saw in the latest evaluation; the row has a token for each of its signals. */
void epi_sampler_read(const epi_sampler *s, epi_value *row);
/* So that a sink that the next evaluation does not fire has seen nothing. */
void epi_sampler_clear(const epi_sampler *s);
/* What they would see at t. Returns false if the step has ended by then. */
bool epi_sampler_take(const epi_sampler *s, epi_time t, epi_value *row);
/* `t` is a time of the top level. */
void epi_sampler_record(const epi_sampler *s, epi_time t, const epi_value *row);
/* A director's time as the top level has it, and back. */
epi_time epi_global_time(const epi_actor *self, epi_time t);
epi_time epi_time_within(const epi_actor *self, epi_time t);

/* grid.c */

/* Records the points of --interval before `end`, as `take` gives them, until that returns false. */
void epi_record_grid(const epi_sampler *s, epi_time end,
                     bool (*take)(const epi_sampler *s, epi_time t, epi_value *row));

/* curves.c */

/* Whether steps get samples of the director's own choice. */
bool epi_draws_curves(const epi_sampler *s);
/* Records as many samples between `start` and `end` as it takes to draw each signal. The states are
 * known to a relative tolerance of `accuracy`. */
void epi_draw_curves(const epi_sampler *s, epi_time start, epi_time end, double accuracy);

#endif
