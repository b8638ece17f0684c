/* A line of entities: a binary heap, in order of key and then of serial. */
#ifndef EPI_ACTORS_ENTITIES_LINE_H
#define EPI_ACTORS_ENTITIES_LINE_H

#include "kernel/base/simd.h"
#include "kernel/value/list.h"

/* An entity in a block. */
typedef struct {
    epi_value entity;
    int64_t key, serial;
    epi_time entered;
    epi_time span;     /* in a queue, when it times out; in a server, the service that it needs */
    int32_t channel;   /* by which it will leave */
    int32_t microstep; /* at which it entered */
} epi_held;

static inline epi_held *epi_line_at(const epi_list *line, int index) {
    return (epi_held *)line->items + index;
}

static inline bool epi_held_before(const epi_held *a, const epi_held *b) {
    return a->key != b->key ? a->key < b->key : a->serial < b->serial;
}

static inline void epi_line_rise(epi_list *line, int at, const epi_held *h) {
    for (; at > 0 && epi_held_before(h, epi_line_at(line, (at - 1) / 2)); at = (at - 1) / 2)
        *epi_line_at(line, at) = *epi_line_at(line, (at - 1) / 2);
    *epi_line_at(line, at) = *h;
}

static inline void epi_line_add(epi_ctx *cx, epi_list *line, const epi_held *h) {
    if (line->count == line->capacity)
        epi_list_grow(cx, line, (epi_shape)EPI_SHAPE(epi_held, 1, 0));
    epi_line_rise(line, (int)line->count++, h);
}

/* Fills a hole, with the help of the item just past the end. */
static inline void epi_line_close_up(epi_list *line, int at) {
    const int last = (int)line->count;
    for (int child = 2 * at + 1; child < last; at = child, child = 2 * at + 1) {
        child += child + 1 < last &&
                 epi_held_before(epi_line_at(line, child + 1), epi_line_at(line, child));
        *epi_line_at(line, at) = *epi_line_at(line, child);
    }
    epi_line_rise(line, at, epi_line_at(line, last));
}

/* The first of the line is at 0. */
EPI_INLINE epi_held epi_line_take(epi_list *line, int at) {
    const epi_held taken = *epi_line_at(line, at);
    if (at != (int)--line->count) epi_line_close_up(line, at);
    return taken;
}

#endif
