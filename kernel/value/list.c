/* Growing and editing lists. */
#include "kernel/value/list.h"

static void make_room(epi_ctx *cx, epi_list *list, epi_shape shape, uint32_t count) {
    /* Growing and collecting each hold a second copy, and all must fit in 2 GB. */
    const uint32_t longest = EPI_MAX_ELEMENTS / (shape.size > sizeof(epi_value) ? 2 : 1);
    if (count > longest)
        epi_raise(cx,
                  "more than %d tokens or events are waiting in one queue; look for a loop that "
                  "multiplies them, or for rates that are far apart",
                  (int)longest);
    uint32_t capacity = 4;
    while (capacity < count) capacity *= 2;
    char *items = epi_alloc_lines(cx, (size_t)capacity * shape.size);
    for (uint32_t i = 0; i < list->count; i++)
        memcpy(items + (size_t)i * shape.size, epi_list_at(list, (int)i), shape.size);
    *list = (epi_list){items, 0, list->count, capacity, shape};
}

void epi_list_grow(epi_ctx *cx, epi_list *list, epi_shape shape) {
    make_room(cx, list, shape, list->capacity + 1);
}

void *epi_list_insert(epi_ctx *cx, epi_list *list, epi_shape shape, int index) {
    epi_list_push(cx, list, shape);
    for (int i = epi_list_count(list) - 1; i > index; i--)
        memcpy(epi_list_at(list, i), epi_list_at(list, i - 1), shape.size);
    return epi_list_at(list, index);
}

void epi_list_remove(epi_list *list, int index) {
    for (int i = index + 1; i < epi_list_count(list); i++)
        memcpy(epi_list_at(list, i - 1), epi_list_at(list, i), list->shape.size);
    list->count--;
}

void epi_list_resize(epi_ctx *cx, epi_list *list, epi_shape shape, int count) {
    if ((uint32_t)count > list->capacity) make_room(cx, list, shape, (uint32_t)count);
    while (epi_list_count(list) < count) memset(epi_list_push(cx, list, shape), 0, shape.size);
    list->count = (uint32_t)count;
}
