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

/* In the future heap: the time, then the microstep above the slot. In the present one: the depth
 * above the priority, then the serial. */
typedef struct {
    int64_t major;
    uint64_t minor;
} epi_de_key;

typedef struct {
    epi_de_key key;
    int64_t serial;
    int32_t slot, priority;
} epi_de_event;

/* See wheel.h. A turn is a time shifted right; the buckets hold the turns from `next_turn` on. */
typedef struct {
    epi_list buckets, cells;
    int64_t next_turn;
    int64_t credit; /* the work that it may still fail to save before it is tuned again */
    int32_t shift, count, free;
    int32_t shunned; /* events are withdrawn, which needs the heap */
} epi_de_wheel;

typedef struct {
    epi_list slots, present, future;
    epi_de_wheel wheel;
    int64_t serial; /* counts postings */
} epi_de_queue;

#define EPI_DE_SLOT_SHAPE ((epi_shape)EPI_SHAPE(epi_de_slot, 0, 0))
#define EPI_DE_EVENT_SHAPE ((epi_shape)EPI_SHAPE(epi_de_event, 0, 0))

/* None of the lists is ever shifted, so each is a plain array. */
static inline epi_de_slot *epi_de_slots(const epi_de_queue *q) { return (void *)q->slots.items; }
static inline epi_de_event *epi_de_events(const epi_list *heap) { return (void *)heap->items; }

/* Compares as a subtraction with borrow does, since a branch here could not be predicted. */
static inline bool epi_de_before(epi_de_key a, epi_de_key b) {
    return a.major - (a.minor < b.minor) < b.major;
}

/* Heaps, with four children to a node. Each move is noted in `slots`, unless that is NULL. */

static inline void epi_de_move(epi_de_event *heap, size_t to, size_t from, epi_de_slot *slots) {
    if (slots) slots[heap[from].slot].place = (int32_t)to;
    heap[to] = heap[from];
}

/* Lifts a hole to where `key` belongs. */
static inline size_t epi_de_rise(epi_de_event *heap, size_t at, epi_de_key key,
                                 epi_de_slot *slots) {
    for (; at > 0 && epi_de_before(key, heap[(at - 1) / 4].key); at = (at - 1) / 4)
        epi_de_move(heap, at, (at - 1) / 4, slots);
    return at;
}

/* Adds an event, whose serial and priority are the caller's to fill. The heap must have room. */
static inline epi_de_event *epi_de_push(epi_list *heap, epi_de_key key, int slot,
                                        epi_de_slot *slots) {
    const size_t at = epi_de_rise(epi_de_events(heap), heap->count++, key, slots);
    epi_de_event *e = &epi_de_events(heap)[at];
    if (slots) slots[slot].place = (int32_t)at;
    e->key = key;
    e->slot = slot;
    return e;
}

/* Of the present heap. */
void epi_de_remove_first(epi_de_queue *q);

/* The present tag */

/* Does nothing if the slot, which must be a merged one, has an event waiting. */
static inline void epi_de_post_now(epi_ctx *cx, epi_de_queue *q, int slot, int32_t priority,
                                   int64_t serial) {
    epi_de_slot *s = &epi_de_slots(q)[slot];
    if (s->waiting) return;
    s->waiting = true;
    s->serial = serial;
    const int64_t major = s->depth * (INT64_C(1) << 32) + priority;
    if (q->present.count == q->present.capacity) epi_list_grow(cx, &q->present, EPI_DE_EVENT_SHAPE);
    epi_de_push(&q->present, (epi_de_key){major, (uint64_t)serial}, slot, NULL);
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
        if (q->present.count == 1)
            q->present.count = 0;
        else
            epi_de_remove_first(q);
    } while (q->present.count && slots[first->slot].actor == actor);
    return actor;
}

/* Later tags */

static inline bool epi_de_has_future(const epi_de_queue *q) { return q->future.count > 0; }
static inline epi_tag epi_de_first_tag(const epi_de_queue *q) {
    const epi_de_key first = epi_de_events(&q->future)->key;
    return (epi_tag){first.major, (int64_t)(first.minor >> 32)};
}

/* The slot must be a merged one. */
void epi_de_post_later(epi_ctx *cx, epi_de_queue *q, int slot, int32_t priority, epi_tag tag);
/* Makes the events of the first tag present, and does epi_de_take. */
int epi_de_open_tag(epi_ctx *cx, epi_de_queue *q);
void epi_de_drop_before(epi_ctx *cx, epi_de_queue *q, epi_time t);
void epi_de_withdraw_later(epi_ctx *cx, epi_de_queue *q, int slot, epi_tag tag);
/* Withdraws an event and posts it for another time, in one move. Returns false, having done
 * nothing, unless the event is found at once. */
bool epi_de_retime(epi_de_queue *q, int slot, int32_t priority, epi_tag from, epi_time to);
void epi_de_withdraw_now(epi_de_queue *q, int slot);
/* Sorts the future heap, which leaves it a heap, and drops its duplicates. It must not be empty. */
void epi_de_tidy(epi_de_queue *q);
void epi_de_clear(epi_ctx *cx, epi_de_queue *q);

#endif
