/* Turning and tuning the timing wheel. */
#include "directors/de/wheel.h"

#include <stdlib.h>

enum { WORTH_A_WHEEL = 48, SAMPLES = 32, POSTINGS_PER_TUNING = 16 };

static inline void pour(epi_ctx *cx, epi_de_queue *q) {
    epi_de_wheel *w = &q->wheel;
    int32_t *bucket = epi_de_bucket(w, w->next_turn++);
    const int32_t ahead = *epi_de_bucket(w, w->next_turn);
    if (ahead) __builtin_prefetch((epi_de_cell *)w->cells.items + ahead - 1);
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
    do {
        pour(cx, q);
        /* Empty buckets are paid for by tuning sooner. */
        q->wheel.credit -= !q->future.count;
    } while (epi_de_wheel_is_due(q));
}

void epi_de_empty_wheel(epi_ctx *cx, epi_de_queue *q) {
    while (q->wheel.count) pour(cx, q);
    epi_list_clear(&q->wheel.buckets);
    epi_list_clear(&q->wheel.cells);
    q->wheel.free = 0;
}

static int compare_times(const void *a, const void *b) {
    const epi_time x = *(const epi_time *)a, y = *(const epi_time *)b;
    return (x > y) - (x < y);
}

/* How far most events lie beyond the first; a few, such as the stop time, may be much further. */
static uint64_t usual_reach(const epi_de_queue *q) {
    epi_time times[SAMPLES];
    for (size_t i = 0; i < SAMPLES; i++)
        times[i] = epi_de_events(&q->future)[i * q->future.count / SAMPLES].key.major;
    qsort(times, SAMPLES, sizeof *times, compare_times);
    return (uint64_t)times[SAMPLES * 3 / 4] - (uint64_t)times[0];
}

void epi_de_tune_wheel(epi_ctx *cx, epi_de_queue *q) {
    epi_de_wheel *w = &q->wheel;
    epi_de_empty_wheel(cx, q);
    const int waiting = epi_list_count(&q->future);
    w->credit = POSTINGS_PER_TUNING * (int64_t)(waiting + WORTH_A_WHEEL);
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
