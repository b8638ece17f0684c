/* A timing wheel in front of the future heap. When events are many, those of the near future wait
 * unsorted in buckets, each of which joins the heap only when its turn comes, so the heap stays
 * tiny. The heap takes whatever the wheel does not, and the order of events never depends on the
 * wheel. */
#ifndef EPI_DIRECTORS_DE_WHEEL_H
#define EPI_DIRECTORS_DE_WHEEL_H

#include "directors/de/queue.h"

/* Moves buckets to the heap until its first event is the first of all. */
void epi_de_turn_wheel(epi_ctx *cx, epi_de_queue *q);
/* Moves everything to the heap, and takes the wheel out of use. */
void epi_de_empty_wheel(epi_ctx *cx, epi_de_queue *q);
/* It is full, or has caused more work than tuning it would. */
static inline bool epi_de_wheel_is_unfit(const epi_de_wheel *w) {
    return w->credit <= 0 || (w->count && !w->free);
}
/* Fits the wheel to the events that are waiting, if they are enough to repay it. */
void epi_de_tune_wheel(epi_ctx *cx, epi_de_queue *q);

typedef struct {
    epi_de_event event;
    int64_t next; /* in its bucket, or among the free cells; counted from 1 */
} epi_de_cell;

static inline int32_t *epi_de_bucket(const epi_de_wheel *w, int64_t turn) {
    return (int32_t *)w->buckets.items + ((uint64_t)turn & (w->buckets.count - 1));
}

/* Room for an event at time t, or NULL if it belongs in the heap. */
static inline epi_de_event *epi_de_wheel_add(epi_de_wheel *w, epi_time t) {
    const int64_t turn = t >> w->shift;
    if (!w->free || (uint64_t)turn - (uint64_t)w->next_turn >= w->buckets.count) return NULL;
    int32_t *bucket = epi_de_bucket(w, turn);
    const int32_t taken = w->free;
    epi_de_cell *cell = (epi_de_cell *)w->cells.items + taken - 1;
    w->free = (int32_t)cell->next;
    cell->next = *bucket;
    *bucket = taken;
    w->count++;
    return &cell->event;
}

static inline bool epi_de_wheel_is_due(const epi_de_queue *q) {
    return q->wheel.count &&
           (!q->future.count || epi_de_first_tag(q).time >> q->wheel.shift >= q->wheel.next_turn);
}

#endif
