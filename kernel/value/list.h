/* The one growable container of run state: a ring of items that serves as queue, stack or array. */
#ifndef EPI_KERNEL_LIST_H
#define EPI_KERNEL_LIST_H

#include "kernel/value/value.h"

/* The layout of a struct in run state: first `tokens` epi_values, then `lists` epi_lists, then
 * data that holds no pointers. With it the runtime collects, clones, compares and saves state, so
 * no actor does. */
typedef struct {
    uint16_t size;
    uint8_t tokens, lists;
} epi_shape;

/* The counts are numerals, which the compiler checks: a wrong one, or a pointer in the data, gives
 * "incompatible types" here. The check initialises the struct one scalar after another, with a
 * pointer just where each token and list has one, and then with reals. */
#define EPI_SHAPE(type, tokens, lists)                                                             \
    {                                                                                              \
        sizeof(type) +                                                                             \
            0 * sizeof((struct {                                                                   \
                type state;                                                                        \
                double rest[16];                                                                   \
            }){EPI_TIMES(tokens, 0, 0, (epi_box *)0, )                                             \
                    EPI_TIMES(lists, (char *)0, 0, 0, 0, 0, 0, 0, ) EPI_TIMES_8(0.0, 0.0, )}),     \
            tokens, lists                                                                          \
    }
#define EPI_TIMES(count, ...) EPI_TIMES_##count(__VA_ARGS__)
#define EPI_TIMES_0(...)
#define EPI_TIMES_1(...) __VA_ARGS__ EPI_TIMES_0(__VA_ARGS__)
#define EPI_TIMES_2(...) __VA_ARGS__ EPI_TIMES_1(__VA_ARGS__)
#define EPI_TIMES_3(...) __VA_ARGS__ EPI_TIMES_2(__VA_ARGS__)
#define EPI_TIMES_4(...) __VA_ARGS__ EPI_TIMES_3(__VA_ARGS__)
#define EPI_TIMES_5(...) __VA_ARGS__ EPI_TIMES_4(__VA_ARGS__)
#define EPI_TIMES_6(...) __VA_ARGS__ EPI_TIMES_5(__VA_ARGS__)
#define EPI_TIMES_7(...) __VA_ARGS__ EPI_TIMES_6(__VA_ARGS__)
#define EPI_TIMES_8(...) __VA_ARGS__ EPI_TIMES_7(__VA_ARGS__)
#define EPI_TIMES_9(...) __VA_ARGS__ EPI_TIMES_8(__VA_ARGS__)
#define EPI_TIMES_10(...) __VA_ARGS__ EPI_TIMES_9(__VA_ARGS__)
#define EPI_TIMES_11(...) __VA_ARGS__ EPI_TIMES_10(__VA_ARGS__)
#define EPI_TIMES_12(...) __VA_ARGS__ EPI_TIMES_11(__VA_ARGS__)

/* A zeroed list is empty. Its storage is in the run's heap: a pointer to an item lasts until the
 * list next grows, and no longer than the iteration. */
typedef struct {
    char *items;
    uint32_t head, count, capacity; /* the capacity is a power of two */
    epi_shape shape;
} epi_list;

void epi_list_grow(epi_ctx *cx, epi_list *list, epi_shape shape);

static inline int epi_list_count(const epi_list *list) { return (int)list->count; }
/* The items are contiguous, from epi_list_at(list, 0), in a list that was never shifted. */
static inline void *epi_list_at(const epi_list *list, int index) {
    const size_t place = (list->head + (uint32_t)index) & (list->capacity - 1);
    return list->items + place * list->shape.size;
}
/* Adds an item at the back, for the caller to fill. */
static inline void *epi_list_push(epi_ctx *cx, epi_list *list, epi_shape shape) {
    if (list->count == list->capacity) epi_list_grow(cx, list, shape);
    return epi_list_at(list, (int)list->count++);
}
/* Removes the front item, which stays readable until the next push. */
static inline void *epi_list_shift(epi_list *list) {
    void *front = epi_list_at(list, 0);
    list->head = (list->head + 1) & (list->capacity - 1);
    list->count--;
    return front;
}
/* Likewise the back item. */
static inline void *epi_list_pop(epi_list *list) { return epi_list_at(list, (int)--list->count); }
static inline void epi_list_clear(epi_list *list) { list->head = list->count = 0; }
void *epi_list_insert(epi_ctx *cx, epi_list *list, epi_shape shape, int index);
void epi_list_remove(epi_list *list, int index);
/* Cuts the list, or pads it with zeroed items. */
void epi_list_resize(epi_ctx *cx, epi_list *list, epi_shape shape, int count);

/* Lists of tokens. */
#define EPI_TOKEN_SHAPE ((epi_shape)EPI_SHAPE(epi_value, 1, 0))
static inline epi_value *epi_list_token(const epi_list *list, int index) {
    return epi_list_at(list, index);
}
static inline void epi_list_push_token(epi_ctx *cx, epi_list *list, epi_value v) {
    *(epi_value *)epi_list_push(cx, list, EPI_TOKEN_SHAPE) = v;
}

#endif
