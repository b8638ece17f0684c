/* In a large model each event is for an actor that has left the processor's cache, and finding its
 * data is a chain of misses. The prefetcher walks the wheel some way ahead of the director, and at
 * each step sends for one link of several chains. No result depends on it. */
#ifndef EPI_DIRECTORS_DE_PREFETCHER_H
#define EPI_DIRECTORS_DE_PREFETCHER_H

#include "directors/de/queue.h"
#include "kernel/actor.h"

enum { EPI_DE_WORTH_PREFETCHING = 2048 }; /* events on the wheel */

typedef struct {
    int64_t turn, cell; /* its place on the wheel */
    /* Units whose chains are under way: those that the events wake, and those that they send to. */
    int32_t woken[2], fed[2];
    int64_t channel; /* between the two; counted from 1 */
} epi_de_prefetcher;

void epi_de_prefetcher_step(const epi_actor *self, epi_de_prefetcher *s, const epi_de_queue *q);

#endif
