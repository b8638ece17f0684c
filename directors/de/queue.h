/* The event queue: a heap for the tag being served, and another for all later tags.
 *
 * An event names a slot, which is one way to wake an actor: its own requests, or one input channel.
 * Slots of one actor and one depth are merged, so that each has at most one event at a tag. */
#ifndef EPI_DIRECTORS_DE_QUEUE_H
#define EPI_DIRECTORS_DE_QUEUE_H

#include "kernel/value/list.h"

typedef struct {
    int64_t serial; /* of its latest event at a current tag */
    int32_t depth;
    int32_t merged;   /* the slot that stands for this one */
    int32_t actor;    /* by unit */
    int32_t priority; /* the parameter that holds it, or -1 */
    int32_t place;    /* where one of its future events was last put, which may have gone since */
    int32_t waiting;  /* it has an event in the present heap */
} epi_de_slot;

/* Ordered by (major, minor). In the future heap these are the time, and the microstep above the
 * slot; in the present one, the depth above the priority, and the serial. */
typedef struct {
    int64_t major;
    uint64_t minor;
    int64_t serial;
    int32_t slot, priority;
} epi_de_event;

enum { EPI_DE_QUEUE_LISTS = 3 };
typedef struct {
    epi_list slots, present, future;
    int64_t serial;  /* counts postings */
    int64_t tidy_at; /* the size at which the future heap is next rid of duplicates */
} epi_de_queue;

#define EPI_DE_SLOT_SHAPE ((epi_shape)EPI_SHAPE(epi_de_slot, 0, 0))
#define EPI_DE_EVENT_SHAPE ((epi_shape)EPI_SHAPE(epi_de_event, 0, 0))

/* None of the lists is ever shifted, so each is a plain array. */
static inline epi_de_slot *epi_de_slots(const epi_de_queue *q) { return (void *)q->slots.items; }
static inline epi_de_event *epi_de_events(const epi_list *heap) { return (void *)heap->items; }

/* Compares as a subtraction with borrow does, since a branch here could not be predicted. */
static inline bool epi_de_before(const epi_de_event *a, const epi_de_event *b) {
    return a->major - (a->minor < b->minor) < b->major;
}

/* Heaps. Those of these that take `slots` note each move there, unless it is NULL. */

static inline void epi_de_place(epi_de_event *heap, size_t at, const epi_de_event *e,
                                epi_de_slot *slots) {
    if (slots) slots[e->slot].place = (int32_t)at;
    heap[at] = *e;
}

static inline void epi_de_rise(epi_de_event *heap, size_t at, epi_de_event e, epi_de_slot *slots) {
    for (; at > 0 && epi_de_before(&e, &heap[(at - 1) / 2]); at = (at - 1) / 2)
        epi_de_place(heap, at, &heap[(at - 1) / 2], slots);
    epi_de_place(heap, at, &e, slots);
}

static inline void epi_de_push(epi_ctx *cx, epi_list *heap, epi_de_event e, epi_de_slot *slots) {
    if (heap->count == heap->capacity) epi_list_grow(cx, heap, EPI_DE_EVENT_SHAPE);
    epi_de_rise(epi_de_events(heap), heap->count++, e, slots);
}

/* The hole sinks to a leaf and the last event rises from there, which halves the comparisons. */
static inline void epi_de_remove(epi_list *heap, size_t at, epi_de_slot *slots) {
    epi_de_event *events = epi_de_events(heap);
    const size_t last = --heap->count;
    if (at == last) return;
    for (size_t child = 2 * at + 1; child < last; at = child, child = 2 * at + 1) {
        child += epi_de_before(&events[child + 1], &events[child]);
        if (child == last) break;
        epi_de_place(events, at, &events[child], slots);
    }
    epi_de_rise(events, at, events[last], slots);
}

/* The present tag */

/* Does nothing if the slot, which must be a merged one, has an event waiting. */
static inline void epi_de_post_now(epi_ctx *cx, epi_de_queue *q, int slot, int32_t priority,
                                   int64_t serial) {
    epi_de_slot *s = &epi_de_slots(q)[slot];
    if (s->waiting) return;
    s->waiting = true;
    s->serial = serial;
    const int64_t major = s->depth * (INT64_C(1) << 32) + priority;
    epi_de_push(cx, &q->present, (epi_de_event){major, (uint64_t)serial, .slot = slot}, NULL);
}

/* Removes the first event, and those that directly follow it for the same actor. Returns that
 * actor, or -1 if the tag is over. */
static inline int epi_de_take(epi_de_queue *q) {
    if (!q->present.count) return -1;
    const epi_de_event *first = epi_de_events(&q->present);
    epi_de_slot *slots = epi_de_slots(q);
    const int actor = slots[first->slot].actor;
    do {
        slots[first->slot].waiting = false;
        epi_de_remove(&q->present, 0, NULL);
    } while (q->present.count && slots[first->slot].actor == actor);
    return actor;
}

/* Later tags */

static inline bool epi_de_has_future(const epi_de_queue *q) { return q->future.count > 0; }
static inline epi_tag epi_de_first_tag(const epi_de_queue *q) {
    const epi_de_event *first = epi_de_events(&q->future);
    return (epi_tag){first->major, (int64_t)(first->minor >> 32)};
}

/* The slot must be a merged one. */
void epi_de_post_later(epi_ctx *cx, epi_de_queue *q, int slot, int32_t priority, epi_tag tag);
/* Makes the events of the first tag present, and does epi_de_take. */
int epi_de_open_tag(epi_ctx *cx, epi_de_queue *q);
void epi_de_drop_before(epi_de_queue *q, epi_time t);
void epi_de_withdraw_later(epi_de_queue *q, int slot, epi_tag tag);
void epi_de_withdraw_now(epi_de_queue *q, int slot);
void epi_de_clear(epi_de_queue *q);

#endif
