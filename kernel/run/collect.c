/* Enumerating the state of a run, and the copying collector that rests on it. */
#include "kernel/run/internal.h"

enum { LEAST_HEAP = 1 << 19 };

static epi_shape plain(size_t size) { return (epi_shape){(uint16_t)size, 0, 0}; }

void epi_visit_state(epi_run *run, epi_state_visitor *visit, void *user) {
    const epi_model *model = run->model;
    for (int i = 0; i < model->units.count; i++) {
        epi_actor *a = &run->actors[i];
        visit(user, &a->status, plain(sizeof a->status));
        if (a->def->state.size) visit(user, a->state, a->def->state);
        if (a->inside) visit(user, a->inside, plain(sizeof *a->inside));
    }
    for (int i = 0; i < model->receivers.count; i++) {
        epi_list none = {0};
        visit(user, &run->channels[i], (epi_shape){offsetof(epi_channel, reader), 3, 0});
        visit(user, run->channels[i].kind == EPI_QUEUE ? &run->behind[i] : &none,
              (epi_shape)EPI_SHAPE(epi_list, 0, 1));
    }
    for (int i = 0; i < model->params.count; i++) {
        if (!model->params.items[i].varies) continue;
        visit(user, &run->params[i], EPI_TOKEN_SHAPE);
        visit(user, &run->beneath[i], EPI_TOKEN_SHAPE);
        visit(user, &run->pinned[i], plain(sizeof(bool)));
    }
    visit(user, &run->forecasts, (epi_shape)EPI_SHAPE(epi_list, 0, 1));
    visit(user, &run->deferred, (epi_shape)EPI_SHAPE(epi_list, 0, 1));
}

static void move_token(epi_ctx *cx, epi_value *v) {
    if (!epi_is_boxed(*v) || !v->box->movable) return;
    epi_box *old = v->box;
    if (!old->moved) {
        epi_box *box = epi_box_new(cx, old->count, old->size);
        memcpy(box->items, old->items, old->count * sizeof(epi_value) + old->size);
        old->moved = box;
        for (uint32_t i = 0; i < box->count; i++) move_token(cx, &box->items[i]);
    }
    v->box = old->moved;
}

static void move_part(void *user, void *part, epi_shape shape);

static void move_list(epi_ctx *cx, epi_list *list) {
    if (!list->capacity) return;
    const epi_list old = *list;
    const size_t size = old.shape.size;
    const uint32_t to_end = old.capacity - old.head,
                   first = old.count < to_end ? old.count : to_end;
    while (list->capacity > 16 && list->capacity / 4 > old.count) list->capacity /= 2;
    list->items = epi_alloc_lines(cx, list->capacity * size);
    list->head = 0;
    memcpy(list->items, old.items + old.head * size, first * size);
    memcpy(list->items + first * size, old.items, (old.count - first) * size);
    for (int i = 0; (old.shape.tokens || old.shape.lists) && i < epi_list_count(list); i++)
        move_part(cx, epi_list_at(list, i), old.shape);
}

static void move_part(void *user, void *part, epi_shape shape) {
    epi_value *tokens = part;
    for (int i = 0; i < shape.tokens; i++) move_token(user, &tokens[i]);
    epi_list *lists = (epi_list *)(tokens + shape.tokens);
    for (int i = 0; i < shape.lists; i++) move_list(user, &lists[i]);
}

void epi_collect(epi_run *run) {
    run->old_heap = run->heap;
    run->heap = (epi_arena){.movable = true};
    epi_visit_state(run, move_part, &run->cx);
    epi_arena_free(&run->old_heap);
    /* Waiting in proportion to what a collection reads keeps its cost per allocation constant. */
    run->collect_at = LEAST_HEAP + 3 * run->heap.size + run->fixed.size;
}
