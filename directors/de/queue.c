/* The events of later tags. */
#include "directors/de/queue.h"

#include <stdlib.h>

enum { UNTIDY_ALLOWANCE = 1024 };

static epi_de_event event_at(int slot, epi_tag tag) {
    return (epi_de_event){tag.time, (uint64_t)tag.microstep << 32 | (uint32_t)slot, .slot = slot};
}

static bool is_duplicate(const epi_de_event *a, const epi_de_event *b) {
    return a->major == b->major && a->minor == b->minor;
}

static bool first_is_at(const epi_de_queue *q, epi_tag tag) {
    return epi_de_has_future(q) && epi_de_first_tag(q).time == tag.time &&
           epi_de_first_tag(q).microstep == tag.microstep;
}

/* Finds at once the event of a slot that has only one. Returns its place, or -1. */
static inline int glance(const epi_de_queue *q, const epi_de_event *e) {
    const int at = epi_de_slots(q)[e->slot].place;
    const bool found =
        at < epi_list_count(&q->future) && is_duplicate(&epi_de_events(&q->future)[at], e);
    return found ? at : -1;
}

static int compare(const void *left, const void *right) {
    const epi_de_event *a = left, *b = right;
    if (is_duplicate(a, b)) return a->serial < b->serial ? -1 : 1;
    return epi_de_before(a, b) ? -1 : 1;
}

/* A duplicate that a glance misses is dropped when its tag opens. Until then it takes room, which
 * this reclaims whenever the heap has doubled. A sorted array is a heap. */
static void tidy(epi_de_queue *q) {
    epi_de_event *events = epi_de_events(&q->future);
    qsort(events, q->future.count, sizeof *events, compare);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < q->future.count; i++)
        if (kept == 0 || !is_duplicate(&events[i], &events[kept - 1]))
            epi_de_place(events, kept++, &events[i], epi_de_slots(q));
    q->future.count = kept;
    q->tidy_at = 2 * (int64_t)kept + UNTIDY_ALLOWANCE;
}

void epi_de_post_later(epi_ctx *cx, epi_de_queue *q, int slot, int32_t priority, epi_tag tag) {
    epi_de_event e = event_at(slot, tag);
    if (glance(q, &e) >= 0) return;
    e.serial = ++q->serial;
    e.priority = priority;
    epi_de_push(cx, &q->future, e, epi_de_slots(q));
    if (q->future.count >= q->tidy_at) tidy(q);
}

static inline epi_de_event take_first(epi_de_queue *q) {
    epi_de_slot *slots = epi_de_slots(q);
    const epi_de_event first = *epi_de_events(&q->future);
    slots[first.slot].serial = first.serial;
    epi_de_remove(&q->future, 0, slots);
    return first;
}

/* Duplicates leave the heap one after another, and the oldest counts. */
static int open_crowded_tag(epi_ctx *cx, epi_de_queue *q, epi_de_event e, epi_tag tag) {
    for (bool more = true; more;) {
        more = first_is_at(q, tag);
        const epi_de_event next = more ? take_first(q) : e;
        if (!more || !is_duplicate(&e, &next))
            epi_de_post_now(cx, q, epi_de_slots(q)[e.slot].merged, e.priority, e.serial);
        if (!is_duplicate(&e, &next) || next.serial < e.serial) e = next;
    }
    return epi_de_take(q);
}

int epi_de_open_tag(epi_ctx *cx, epi_de_queue *q) {
    const epi_tag tag = epi_de_first_tag(q);
    const epi_de_event e = take_first(q);
    return first_is_at(q, tag) ? open_crowded_tag(cx, q, e, tag) : epi_de_slots(q)[e.slot].actor;
}

void epi_de_drop_before(epi_de_queue *q, epi_time t) {
    while (epi_de_has_future(q) && epi_de_first_tag(q).time < t) take_first(q);
}

void epi_de_withdraw_later(epi_de_queue *q, int slot, epi_tag tag) {
    const epi_de_event e = event_at(slot, tag);
    int at = glance(q, &e);
    for (int i = 0; at < 0 && i < epi_list_count(&q->future); i++)
        if (is_duplicate(&epi_de_events(&q->future)[i], &e)) at = i;
    if (at >= 0) epi_de_remove(&q->future, (size_t)at, epi_de_slots(q));
}

void epi_de_withdraw_now(epi_de_queue *q, int slot) {
    if (!epi_de_slots(q)[slot].waiting) return;
    size_t at = 0;
    while (epi_de_events(&q->present)[at].slot != slot) at++;
    epi_de_slots(q)[slot].waiting = false;
    epi_de_remove(&q->present, at, NULL);
}

void epi_de_clear(epi_de_queue *q) {
    while (epi_de_take(q) >= 0) {
    }
    epi_list_clear(&q->future);
    q->tidy_at = UNTIDY_ALLOWANCE;
}
