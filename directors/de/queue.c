/* The events of later tags. */
#include "directors/de/queue.h"

#include <stdlib.h>

enum { UNTIDY_ALLOWANCE = 1024 };

static bool is_event(const epi_de_event *e, int slot, epi_tag tag) {
    return e->major == tag.time && e->minor == tag.microstep && e->slot == slot;
}

/* Finds at once the event of a slot that has only one. Returns its place, or -1. */
static int glance(const epi_de_queue *q, int slot, epi_tag tag) {
    const int at = epi_de_slots(q)[slot].place;
    const bool found =
        at < epi_list_count(&q->future) && is_event(&epi_de_events(&q->future)[at], slot, tag);
    return found ? at : -1;
}

static int compare_slot_then_order(const void *left, const void *right) {
    const epi_de_event *a = left, *b = right;
    if (a->slot != b->slot) return a->slot - b->slot;
    return epi_de_before(a, b) ? -1 : epi_de_before(b, a);
}

/* A duplicate that a glance misses is dropped when its tag opens. Until then it takes room, which
 * this reclaims whenever the heap has doubled. */
static void tidy(epi_de_queue *q) {
    epi_de_event *events = epi_de_events(&q->future);
    const size_t count = q->future.count;
    qsort(events, count, sizeof *events, compare_slot_then_order);
    epi_de_event previous = {.slot = -1};
    q->future.count = 0;
    for (size_t i = 0; i < count; i++) {
        const epi_de_event e = events[i];
        if (!is_event(&previous, e.slot, (epi_tag){e.major, e.minor}))
            epi_de_rise(events, q->future.count++, e, epi_de_slots(q));
        previous = e;
    }
    q->tidy_at = 2 * (int64_t)q->future.count + UNTIDY_ALLOWANCE;
}

void epi_de_post_later(epi_ctx *cx, epi_de_queue *q, int slot, int32_t priority, epi_tag tag) {
    if (glance(q, slot, tag) >= 0) return;
    if (q->future.count >= q->tidy_at) tidy(q);
    const epi_de_event e = {tag.time, (int32_t)tag.microstep, slot, ++q->serial, priority};
    epi_de_push(cx, &q->future, e, epi_de_slots(q));
}

void epi_de_open_tag(epi_ctx *cx, epi_de_queue *q) {
    epi_de_slot *slots = epi_de_slots(q);
    const epi_de_event *first = epi_de_events(&q->future);
    const epi_tag tag = epi_de_first_tag(q);
    do {
        epi_de_post_now(cx, q, slots[first->slot].merged, (int32_t)first->priority, first->serial);
        epi_de_remove(&q->future, 0, slots);
    } while (q->future.count && first->major == tag.time && first->minor == tag.microstep);
}

void epi_de_withdraw_later(epi_de_queue *q, int slot, epi_tag tag) {
    int at = glance(q, slot, tag);
    for (int i = 0; at < 0 && i < epi_list_count(&q->future); i++)
        if (is_event(&epi_de_events(&q->future)[i], slot, tag)) at = i;
    if (at >= 0) epi_de_remove(&q->future, (size_t)at, epi_de_slots(q));
}

void epi_de_withdraw_now(epi_de_queue *q, int slot) {
    for (size_t at = 0; epi_de_slots(q)[slot].waiting; at++)
        if (epi_de_events(&q->present)[at].slot == slot) epi_de_take(q, at);
}

void epi_de_clear(epi_de_queue *q) {
    while (q->present.count) epi_de_take(q, 0);
    epi_list_clear(&q->future);
    q->tidy_at = UNTIDY_ALLOWANCE;
}
