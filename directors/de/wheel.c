/* Turning and tuning the timing wheel. */
#include "directors/de/wheel.h"

#include "kernel/base/prefetch.h"

enum { WORTH_A_WHEEL = 48, CREDIT_PER_EVENT = 16, FAIR_WORK = 12 };

__attribute__((always_inline)) static inline void pour(epi_ctx *cx, epi_de_queue *q) {
    epi_de_wheel *w = &q->wheel;
    int32_t *bucket = epi_de_bucket(w, w->next_turn++);
    const int32_t ahead = *epi_de_bucket(w, w->next_turn);
    if (ahead) epi_prefetch((epi_de_cell *)w->cells.items + ahead - 1, sizeof(epi_de_cell));
    while (*bucket) {
        if (q->future.count == q->future.capacity)
            epi_list_grow(cx, &q->future, EPI_DE_EVENT_SHAPE);
        const int32_t taken = *bucket;
        epi_de_cell *cell = (epi_de_cell *)w->cells.items + taken - 1;
        *epi_de_push(&q->future, cell->event.key, cell->event.slot, epi_de_slots(q)) = cell->event;
        *bucket = (int32_t)cell->next;
        cell->next = w->free;
        w->free = taken;
        w->count--;
    }
}

void epi_de_turn_wheel(epi_ctx *cx, epi_de_queue *q) {
    const int64_t began = q->wheel.next_turn, waiting = q->wheel.count;
    do pour(cx, q);
    while (epi_de_wheel_is_due(q));
    /* Many empty buckets, or a crowded one, are paid for by tuning sooner. */
    const int64_t work = (q->wheel.next_turn - began) + (waiting - q->wheel.count);
    if (work > FAIR_WORK) q->wheel.credit -= work;
}

void epi_de_empty_wheel(epi_ctx *cx, epi_de_queue *q) {
    while (q->wheel.count) pour(cx, q);
    epi_list_clear(&q->wheel.buckets);
    epi_list_clear(&q->wheel.cells);
    q->wheel.free = 0;
}

/* How far most events of a sorted heap lie beyond the first; a few, such as the stop time, may be
 * much further. */
static uint64_t usual_reach(const epi_de_queue *q) {
    const epi_de_event *sorted = epi_de_events(&q->future);
    return (uint64_t)sorted[q->future.count * (size_t)3 / 4].key.major -
           (uint64_t)sorted->key.major;
}

void epi_de_tune_wheel(epi_ctx *cx, epi_de_queue *q) {
    epi_de_wheel *w = &q->wheel;
    epi_de_empty_wheel(cx, q);
    if (q->future.count >= WORTH_A_WHEEL && !w->shunned) epi_de_tidy(q);
    const int waiting = epi_list_count(&q->future);
    w->credit = CREDIT_PER_EVENT * (int64_t)(waiting + WORTH_A_WHEEL);
    if (waiting < WORTH_A_WHEEL || w->shunned) return;

    int buckets = 1;
    while (buckets < 2 * waiting) buckets *= 2;
    const uint64_t width = usual_reach(q) / (uint64_t)(buckets / 4);
    for (w->shift = 0; width >> w->shift;) w->shift++;
    w->next_turn = (epi_de_first_tag(q).time >> w->shift) + 1;
    epi_list_resize(cx, &w->buckets, (epi_shape)EPI_SHAPE(int32_t, 0, 0), buckets);
    epi_list_resize(cx, &w->cells, (epi_shape)EPI_SHAPE(epi_de_cell, 0, 0), buckets);
    for (; w->free < buckets; w->free++) ((epi_de_cell *)w->cells.items)[w->free].next = w->free;
}
