/* Ptolemy II's generator of random numbers, and the rule by which each actor gets its seed. */
#ifndef EPI_KERNEL_RANDOM_H
#define EPI_KERNEL_RANDOM_H

#include "kernel/actor.h"

/* Plain data, to be kept in an actor's state. Zeroed, it is not yet seeded. */
typedef struct {
    uint64_t x;      /* 48 bits */
    int64_t seed;    /* what the stream started from */
    int64_t written; /* the parameter that this seed came from */
    double spare;    /* normal values come in pairs */
    bool has_spare, seeded;
} epi_random;

void epi_random_seed(epi_random *r, int64_t seed);
/* From 1 to 32 bits. */
uint32_t epi_random_bits(epi_random *r, int count);
/* In [0, 1). */
double epi_random_uniform(epi_random *r);
/* Standard normal. */
double epi_random_gaussian(epi_random *r);

/* The seed of an actor, given the model's shared seed and the actor's private one (or absent). A
 * seed given to the run overrides both, so that each run of a sweep has streams of its own. */
int64_t epi_seed_for(epi_actor *a, int64_t shared, epi_value private_seed);

/* The table of a random actor begins with EPI_SEED_PARAMS, and its own are numbered from
 * EPI_SEED_PARAM_COUNT. */
enum { EPI_SEED, EPI_RESET_ON_EACH_RUN, EPI_PRIVATE_SEED, EPI_SEED_PARAM_COUNT };
#define EPI_SEED_PARAMS                                                                            \
    [EPI_SEED] = {"seed", "0L", "long", .family = "random"},                                       \
    [EPI_RESET_ON_EACH_RUN] = {"resetOnEachRun", "false", "boolean", .family = "random"},          \
    [EPI_PRIVATE_SEED] = {"privateSeed", NULL, "long"}

/* For such an actor: call the first in `start`, and the second before drawing, in case the seed has
 * been assigned. Each returns whether it started the stream anew. */
bool epi_random_start(epi_actor *a, epi_random *r);
bool epi_random_follow(epi_actor *a, epi_random *r);

#endif
