/* The discrete-event director, for directors that are DE with further parameters:
 *
 *     static const epi_param_def params[] = {EPI_DE_PARAMS, {"mine", ...}};
 *     const epi_class my_class = {.name = ..., EPI_PARAMS(params), EPI_DE_BEHAVIOUR, ...};
 */
#ifndef EPI_DIRECTORS_DE_H
#define EPI_DIRECTORS_DE_H

#include "directors/de/prefetcher.h"
#include "directors/de/queue.h"
#include "kernel/director.h"
#include "kernel/lower.h"

enum { EPI_DE_ENFORCE_MICROSTEPS };

/* Only the first affects a run. With no events left a model ends, where Ptolemy II would wait for
 * ever if told not to stop. */
#define EPI_DE_PARAMS                                                                              \
    {"enforceMicrostepSemantics", "false", "boolean"},                                             \
        {"stopWhenQueueIsEmpty", "true", "boolean"}, {"isCQAdaptive", "true", "boolean"},          \
        {"minBinCount", "2", "int"}, {                                                             \
        "binCountFactor", "2", "int"                                                               \
    }

typedef struct {
    epi_list extension; /* the state of a director that builds on this one */
    epi_de_queue queue;
    epi_de_prefetcher prefetcher;
    int64_t suspect_from; /* slots posted since this serial are named if an instant never ends */
    bool serving;         /* the present heap is open */
    bool between;         /* an inner director is between iterations */
    bool past_stop;       /* an inner director has come to an event after its stop time */
} epi_de_state;

void epi_de_prepare(epi_elab *e, epi_unit *unit);
void epi_de_causality(epi_ctx *cx, const epi_unit *unit, const epi_actor *live, epi_causality *c);
void epi_de_start(epi_actor *self, void *state);
bool epi_de_ready(epi_actor *self, void *state);
void epi_de_fire(epi_actor *self, void *state);
/* Serves the events of the first tag, of which there must be one. */
void epi_de_serve_tag(epi_actor *self, epi_de_state *s);
void epi_de_commit(epi_actor *self, void *state);
void epi_de_stop_moved(epi_actor *self, void *state, epi_time old);
epi_time epi_de_request(epi_actor *self, epi_actor *child, epi_time t, int64_t microstep);
void epi_de_withdraw(epi_actor *self, epi_actor *child, epi_time t);
bool epi_de_reschedule(epi_actor *self, epi_actor *child, epi_time from, epi_time to);
void epi_de_arrived(epi_actor *self, epi_channel *channel);
epi_time epi_de_next_time(epi_actor *self);
epi_time epi_de_upcoming(epi_actor *self);

/* All of the class but `start`, `fire` and `directing`. */
#define EPI_DE_BEHAVIOUR                                                                           \
    .traits = EPI_EAGER, .state = EPI_SHAPE(epi_de_state, 0, 6), .prepare = epi_de_prepare,        \
    .causality = epi_de_causality, .ready = epi_de_ready, .commit = epi_de_commit,                 \
    .stop_moved = epi_de_stop_moved, .lower = epi_lower_reactive

#define EPI_DE_DIRECTING(on_arrival)                                                               \
    {                                                                                              \
        .domain = EPI_DOMAIN_DE, .receivers = EPI_QUEUE, .has_microsteps = true,                   \
        .request = epi_de_request, .withdraw = epi_de_withdraw, .reschedule = epi_de_reschedule,   \
        .arrived = (on_arrival), .next_time = epi_de_next_time, .upcoming = epi_de_upcoming        \
    }

/* Between this folder's files */

/* Slots: one for the requests of each child, by rank; one for the stop time; one a receiver. */
static inline int epi_de_stop_slot(const epi_actor *self) { return self->child_count; }
static inline int epi_de_channel_slot(const epi_actor *self, const epi_channel *channel) {
    return self->child_count + 1 + channel->index - self->unit->first_receiver;
}
/* Makes the slots if there are none, and gives them new depths if the order is stale. */
void epi_de_order(epi_actor *self, epi_de_queue *q);

extern const struct epi_tracing epi_de_tracing;

/* Each fails, explaining why time cannot advance. */
_Noreturn void epi_de_fail_endless(epi_actor *self, const char *what);
_Noreturn void epi_de_fail_unread(const epi_actor *child);

#endif
