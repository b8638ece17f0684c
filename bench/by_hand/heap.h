/* A binary heap of events, with time in ticks of 1e-10 s. */
#ifndef BENCH_HEAP_H
#define BENCH_HEAP_H

#include "common.h"

typedef struct {
    int64_t time;
    int place;
    int value;
} event;

typedef struct {
    event *events;
    int count;
} heap;

static inline int64_t ticks(double seconds) { return (int64_t)floor(seconds / 1e-10 + 0.5); }

static inline void push(heap *h, event e) {
    int i = h->count++;
    for (; i && e.time < h->events[(i - 1) / 2].time; i = (i - 1) / 2)
        h->events[i] = h->events[(i - 1) / 2];
    h->events[i] = e;
}

static inline event pop(heap *h) {
    const event first = h->events[0], last = h->events[--h->count];
    int i = 0;
    for (int child = 1; child < h->count; i = child, child = 2 * i + 1) {
        child += h->events[child + 1].time < h->events[child].time;
        if (h->events[child].time >= last.time) break;
        h->events[i] = h->events[child];
    }
    h->events[i] = last;
    return first;
}

#endif
