/* The simulator of an atomic model of Parallel DEVS, whatever its functions are written in.
 *
 * A round of the formalism is a microstep: imminent models send, and each model that has sent or
 * received makes one transition before the next. Outputs depend only on state, so any coupling is
 * legal. */
#ifndef EPI_ACTORS_DEVS_SIMULATOR_H
#define EPI_ACTORS_DEVS_SIMULATOR_H

#include "kernel/actor.h"

/* The flags of every input. */
enum { EPI_DEVS_INPUT = EPI_MULTI | EPI_MANUAL | EPI_LATE };

typedef struct {
    epi_value token;
    int64_t port;
} epi_devs_input;

/* Part of an actor's state: one list, and then plain data. */
typedef struct {
    epi_list bag;        /* the inputs of the round, by port and then by arrival */
    epi_time last, next; /* the times of the last transition and of the next internal one */
    epi_tag round;       /* the latest in which it took part */
    bool has_sent;       /* in that round, and its transition is still to come */
} epi_devs;

typedef enum { EPI_DEVS_INTERNAL, EPI_DEVS_EXTERNAL, EPI_DEVS_CONFLUENT } epi_devs_transition;

typedef struct {
    double (*time_advance)(epi_actor *a);
    void (*output)(epi_actor *a);
    /* Returns false if the model defines no such transition. */
    bool (*transition)(epi_actor *a, epi_devs_transition kind);
} epi_devs_functions;

/* For the hooks of the same names; `start` once the model has its initial state. */
void epi_devs_start(epi_actor *a, epi_devs *d, const epi_devs_functions *f);
void epi_devs_fire(epi_actor *a, epi_devs *d, const epi_devs_functions *f);
void epi_devs_commit(epi_actor *a, epi_devs *d, const epi_devs_functions *f);

/* For transitions: the seconds since the last one, and until the internal one that was to come. */
static inline double epi_devs_elapsed(const epi_actor *a, const epi_devs *d) {
    return epi_seconds(a, d->round.time - d->last);
}
static inline double epi_devs_remaining(const epi_actor *a, const epi_devs *d) {
    return epi_seconds(a, epi_time_add(d->next, -d->round.time));
}
/* The tokens of the bag that came to a port. `*first` is where they begin in it. */
int epi_devs_bag_of(const epi_devs *d, int port, int *first);
static inline epi_value epi_devs_token(const epi_devs *d, int index) {
    return ((const epi_devs_input *)epi_list_at(&d->bag, index))->token;
}

#endif
