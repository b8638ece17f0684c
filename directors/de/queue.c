/* The events of later tags. */
#include "directors/de/wheel.h"

#include <stdlib.h>

enum { WORTH_TIDYING = 1024, FEW = 5 };

static size_t earliest(const epi_de_event *heap, size_t from, size_t end) {
    size_t best = from;
    for (size_t i = from + 1; i < end; i++)
        best = epi_de_before(heap[i].key, heap[best].key) ? i : best;
    return best;
}

/* A removal waits on a chain of these, so unless there is a tie it reads one word of each. */
static inline size_t earliest_of_four(const epi_de_event *heap, size_t from) {
    const epi_de_event *e = heap + from;
    const int64_t a = e[0].key.major, b = e[1].key.major, c = e[2].key.major, d = e[3].key.major;
    const int64_t left = b < a ? b : a, right = d < c ? d : c;
    if (a == b || c == d || left == right) return earliest(heap, from, from + 4);
    const size_t in_left = b < a, in_right = 2 + (d < c);
    return from + (in_left ^ ((in_left ^ in_right) & -(size_t)(right < left)));
}

static inline size_t earliest_child(const epi_de_event *heap, size_t first, size_t count) {
    return first + 4 <= count ? earliest_of_four(heap, first) : earliest(heap, first, count);
}

/* The hole sinks to a leaf and the last event rises from there, which saves comparisons. */
__attribute__((always_inline)) static inline void remove_at(epi_list *list, size_t at,
                                                            epi_de_slot *slots) {
    epi_de_event *heap = epi_de_events(list);
    const size_t last = --list->count;
    if (at == last) return;
    for (size_t first = 4 * at + 1; first < last; first = 4 * at + 1) {
        const size_t child = earliest_child(heap, first, last);
        epi_de_move(heap, at, child, slots);
        at = child;
    }
    epi_de_move(heap, epi_de_rise(heap, at, heap[last].key, slots), last, slots);
}

__attribute__((noinline)) static void remove_present(epi_de_queue *q, size_t at) {
    remove_at(&q->present, at, NULL);
}

/* Both heaps are mostly so small that all events are children of the first. */
__attribute__((always_inline)) static inline void remove_first_of_few(epi_list *list,
                                                                      epi_de_slot *slots) {
    epi_de_event *heap = epi_de_events(list);
    const size_t last = --list->count;
    size_t next = last;
    int64_t major = heap[last].key.major;
    uint64_t minor = heap[last].key.minor;
    for (size_t i = 1; i < last; i++) {
        const epi_de_key key = heap[i].key;
        const bool is_earlier = epi_de_before(key, (epi_de_key){major, minor});
        next = is_earlier ? i : next;
        major = is_earlier ? key.major : major;
        minor = is_earlier ? key.minor : minor;
    }
    epi_de_move(heap, 0, next, slots);
    if (next != last) epi_de_move(heap, next, last, slots);
}

void epi_de_remove_first(epi_de_queue *q) {
    if (q->present.count > FEW)
        remove_present(q, 0);
    else
        remove_first_of_few(&q->present, NULL);
}

__attribute__((noinline)) static void remove_from_many(epi_de_queue *q, size_t at) {
    epi_de_slot *slots = epi_de_slots(q);
    if (!slots) __builtin_unreachable();
    remove_at(&q->future, at, slots);
}

static inline void remove_future(epi_ctx *cx, epi_de_queue *q, size_t at) {
    if (q->future.count > FEW || at > 0)
        remove_from_many(q, at);
    else if (q->future.count == 1)
        q->future.count = 0;
    else
        remove_first_of_few(&q->future, epi_de_slots(q));
    if (epi_de_wheel_is_due(q)) epi_de_turn_wheel(cx, q);
}

static epi_de_key key_of(int slot, epi_tag tag) {
    return (epi_de_key){tag.time, (uint64_t)tag.microstep << 32 | (uint32_t)slot};
}

static bool same_key(epi_de_key a, epi_de_key b) {
    return a.major == b.major && a.minor == b.minor;
}

static bool first_is_at(const epi_de_queue *q, epi_tag tag) {
    return epi_de_has_future(q) && epi_de_first_tag(q).time == tag.time &&
           epi_de_first_tag(q).microstep == tag.microstep;
}

/* Finds at once the event of a slot that has only one. Returns its place, or -1. */
static inline int glance(const epi_de_queue *q, int slot, epi_de_key key) {
    const int at = epi_de_slots(q)[slot].place;
    const bool found =
        at < epi_list_count(&q->future) && same_key(epi_de_events(&q->future)[at].key, key);
    return found ? at : -1;
}

static int compare(const void *left, const void *right) {
    const epi_de_event *a = left, *b = right;
    if (same_key(a->key, b->key)) return a->serial < b->serial ? -1 : 1;
    return epi_de_before(a->key, b->key) ? -1 : 1;
}

void epi_de_tidy(epi_de_queue *q) {
    epi_de_event *heap = epi_de_events(&q->future);
    qsort(heap, q->future.count, sizeof *heap, compare);
    uint32_t kept = 0;
    for (uint32_t i = 0; i < q->future.count; i++)
        if (kept == 0 || !same_key(heap[i].key, heap[kept - 1].key))
            epi_de_move(heap, kept++, i, epi_de_slots(q));
    q->future.count = kept;
}

/* A duplicate that a glance misses is dropped when its tag opens. Until then it takes room, which
 * is reclaimed before the heap or the wheel may grow. */
__attribute__((cold)) static void make_room(epi_ctx *cx, epi_de_queue *q) {
    if (q->future.count >= WORTH_TIDYING) epi_de_tidy(q);
    if (2 * q->future.count >= q->future.capacity)
        epi_list_grow(cx, &q->future, EPI_DE_EVENT_SHAPE);
}

void epi_de_post_later(epi_ctx *cx, epi_de_queue *q, int slot, int32_t priority, epi_tag tag) {
    const epi_de_key key = key_of(slot, tag);
    if (epi_de_wheel_is_unfit(&q->wheel)) epi_de_tune_wheel(cx, q);
    epi_de_event *e = epi_de_wheel_add(&q->wheel, tag.time);
    if (!e) {
        q->wheel.credit--;
        if (glance(q, slot, key) >= 0) return;
        if (q->future.count == q->future.capacity) make_room(cx, q);
        e = epi_de_push(&q->future, key, slot, epi_de_slots(q));
    }
    *e = (epi_de_event){key, ++q->serial, slot, priority};
    if (epi_de_wheel_is_due(q)) epi_de_turn_wheel(cx, q);
}

static void make_present(epi_ctx *cx, epi_de_queue *q, const epi_de_event *e) {
    epi_de_post_now(cx, q, epi_de_slots(q)[e->slot].merged, e->priority, e->serial);
}

/* `e` has left the heap already. Its duplicates come next, and the oldest of them counts. */
__attribute__((noinline)) static int open_crowded_tag(epi_ctx *cx, epi_de_queue *q, epi_de_event e,
                                                      epi_tag tag) {
    for (; first_is_at(q, tag); remove_future(cx, q, 0)) {
        const epi_de_event *first = epi_de_events(&q->future);
        const bool duplicate = first->slot == e.slot;
        if (!duplicate) make_present(cx, q, &e);
        if (!duplicate || first->serial < e.serial) e = *first;
    }
    make_present(cx, q, &e);
    return epi_de_take(q);
}

int epi_de_open_tag(epi_ctx *cx, epi_de_queue *q) {
    const epi_de_event e = *epi_de_events(&q->future);
    const epi_tag tag = epi_de_first_tag(q);
    remove_future(cx, q, 0);
    if (first_is_at(q, tag)) return open_crowded_tag(cx, q, e, tag);
    epi_de_slots(q)[e.slot].serial = e.serial;
    return epi_de_slots(q)[e.slot].actor;
}

void epi_de_drop_before(epi_ctx *cx, epi_de_queue *q, epi_time t) {
    while (epi_de_has_future(q) && epi_de_first_tag(q).time < t) remove_future(cx, q, 0);
}

void epi_de_withdraw_later(epi_ctx *cx, epi_de_queue *q, int slot, epi_tag tag) {
    const epi_de_key key = key_of(slot, tag);
    if (!q->wheel.shunned) epi_de_empty_wheel(cx, q);
    q->wheel.shunned = true;
    int at = glance(q, slot, key);
    for (int i = 0; at < 0 && i < epi_list_count(&q->future); i++)
        if (same_key(epi_de_events(&q->future)[i].key, key)) at = i;
    if (at >= 0) remove_future(cx, q, (size_t)at);
}

bool epi_de_retime(epi_de_queue *q, int slot, int32_t priority, epi_tag from, epi_time to) {
    epi_de_key key = key_of(slot, from);
    const int found = q->wheel.shunned ? glance(q, slot, key) : -1;
    if (found < 0) return false;
    epi_de_event *heap = epi_de_events(&q->future);
    epi_de_slot *slots = epi_de_slots(q);
    size_t at = (size_t)found;
    key.major = to;
    if (to < from.time) at = epi_de_rise(heap, at, key, slots);
    while (to > from.time && 4 * at + 1 < q->future.count) {
        const size_t child = earliest_child(heap, 4 * at + 1, q->future.count);
        if (!epi_de_before(heap[child].key, key)) break;
        epi_de_move(heap, at, child, slots);
        at = child;
    }
    slots[slot].place = (int32_t)at;
    heap[at] = (epi_de_event){key, ++q->serial, slot, priority};
    return true;
}

void epi_de_withdraw_now(epi_de_queue *q, int slot) {
    if (!epi_de_slots(q)[slot].waiting) return;
    size_t at = 0;
    while (epi_de_events(&q->present)[at].slot != slot) at++;
    epi_de_slots(q)[slot].waiting = false;
    remove_present(q, at);
}

void epi_de_clear(epi_ctx *cx, epi_de_queue *q) {
    while (epi_de_take(q) >= 0) {
    }
    epi_de_empty_wheel(cx, q);
    epi_list_clear(&q->future);
}
