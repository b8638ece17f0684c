/* What a director adds to the actor contract.
 *
 * An opaque composite is an actor whose class is its director's: `start`, `ready`, `fire` and
 * `commit` get the composite, whose parameters are the director's and whose ports are its own. So
 * directors nest without knowing of each other. The top level has no parent, and ends by epi_end.
 *
 * The runtime gives every director startTime, stopTime, synchronizeToRealTime and localClock. It
 * sets up, finishes and flushes children by itself. Before a director's `start` it empties the
 * receivers inside and sets the clock; the hook must start the children. A composite's ports are
 * all manual, except that port parameters are updated before `fire`. */
#ifndef EPI_KERNEL_DIRECTOR_H
#define EPI_KERNEL_DIRECTOR_H

#include "kernel/actor.h"

/* Lets the few classes that behave differently under some director tell. */
typedef enum {
    EPI_DOMAIN_OTHER,
    EPI_DOMAIN_DE,
    EPI_DOMAIN_SDF,
    EPI_DOMAIN_SR,
    EPI_DOMAIN_CONTINUOUS,
    EPI_DOMAIN_MODAL,
    EPI_DOMAIN_CASE,
    EPI_DOMAIN_ALGEBRAIC,
    EPI_DOMAIN_ITERATE,
} epi_domain;

/* Times are local. Each hook is optional. */
typedef struct epi_directing {
    epi_domain domain;
    epi_receiver_kind receivers;
    bool has_microsteps;
    /* Answers a child's request. The default hands it outward, or at the top level offers now. */
    epi_time (*request)(epi_actor *self, epi_actor *child, epi_time t, int64_t microstep);
    void (*withdraw)(epi_actor *self, epi_actor *child, epi_time t);
    /* Moves a request between two later times, or returns false and does nothing. */
    bool (*reschedule)(epi_actor *self, epi_actor *child, epi_time from, epi_time to);
    /* A token has joined a queue that this director governs. */
    void (*arrived)(epi_actor *self, epi_channel *channel);
    /* The time of its next iteration, for an inner director that runs ahead. The default asks the
     * enclosing director, or at the top level is now. */
    epi_time (*next_time)(epi_actor *self);
    /* At the top level: the time at which the next iteration will commit at the earliest, so that
     * a run can pause before it. The default is now. */
    epi_time (*upcoming)(epi_actor *self);
    /* A modal model has resumed this refinement by a history transition. */
    void (*resumed)(epi_actor *self);
    /* Something from outside is about to change the state of a child that is asleep. */
    void (*disturbed)(epi_actor *self, epi_actor *child);
    /* Of a modal model: a boolean token, which stays in place, that says whether it is in a state.
     */
    const epi_value *(*is_in_state)(epi_actor *self, const epi_node *state);
} epi_directing;

/* The domain of the director that fires `a`. */
static inline epi_domain epi_domain_of(const epi_actor *a) {
    return a->parent ? a->parent->def->directing->domain : EPI_DOMAIN_OTHER;
}

/* The ranks of `count` children in order of depth and then of rank; by rank alone if there is a
 * loop. */
int *epi_ranks_by_depth(epi_ctx *cx, const epi_depths *depths, int count);

/* Driving a child */

void epi_start(epi_actor *a);
/* Whether the child is ready: by its ports' flags, then by its own hook. */
bool epi_prefire(epi_actor *a);
/* Latches its inputs and fires it. */
void epi_fire(epi_actor *a);
/* Returns false if it has ended. */
bool epi_postfire(epi_actor *a);
/* All three, at less cost. Returns whether the child was ready. */
bool epi_react(epi_actor *a);
/* Whether every input channel is known. */
bool epi_inputs_known(const epi_actor *child);
/* The rates of a port: what its parameters say, as amended by its class. */
epi_rates epi_port_rates(epi_actor *a, int port);

static inline bool epi_is_interrupted(const epi_run *run) {
    return run->observer.interrupt &&
           atomic_load_explicit(run->observer.interrupt, memory_order_relaxed);
}

/* Lets the top-level director begin its next iteration within the same `fire`, and counts it,
 * unless the runtime has something to do between the two. */
static inline bool epi_run_on(epi_run *run) {
    if (run->counters.iterations >= run->unattended_until || epi_list_count(&run->deferred) ||
        run->heap.size >= run->collect_at || epi_is_interrupted(run))
        return false;
    run->counters.iterations++;
    return true;
}

/* Receivers */

/* Delivers to one receiver as a send would. */
void epi_put(epi_channel *channel, epi_value v);
/* Drops its tokens, and leaves a cell or an EPI_LATEST receiver unknown. */
void epi_channel_reset(epi_channel *channel);
static inline int epi_channel_count(const epi_channel *channel) {
    return epi_is_present(channel->token) +
           (channel->has_more ? epi_list_count(epi_channel_behind(channel)) : 0);
}
/* The receivers that a composite's director governs; there are unit->receivers of them. */
static inline epi_channel *epi_inside_channels(const epi_actor *self) {
    return self->run->channels + self->unit->first_receiver;
}
/* Moves one token, absence or unknown across the boundary on each channel of the composite's
 * inputs (other than port parameters), or of its outputs. */
void epi_pass_inputs(epi_actor *self);
void epi_pass_outputs(epi_actor *self);

/* Clocks */

epi_time epi_local_time(const epi_actor *self, epi_time outer);
epi_time epi_outer_time(const epi_actor *self, epi_time local);
/* Sets the inside time from the enclosing director's. Does nothing at the top level. */
void epi_follow_clock(epi_actor *self);
/* Ties the inside time, as last set, to the enclosing director's present: on suspending and
 * resuming a refinement. */
void epi_anchor_clock(epi_actor *self);
/* Asks the enclosing director to fire the composite at a local time. Fails if refused. */
void epi_request_outward(epi_actor *self, epi_time local, int64_t microstep);
/* A director's next_time, in its own time. */
epi_time epi_next_time(epi_actor *self);

#endif
