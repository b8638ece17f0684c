/* The tags at which a step must end, in a binary heap. Several children may ask for one tag. */
#include "directors/continuous/continuous.h"

void epi_add_breakpoint(epi_actor *self, epi_tag tag, int rank) {
    epi_continuous *s = self->state;
    epi_list_push(self->cx, &s->breakpoints, (epi_shape)EPI_SHAPE(epi_breakpoint, 0, 0));
    epi_breakpoint *heap = (epi_breakpoint *)s->breakpoints.items;
    int i = epi_list_count(&s->breakpoints) - 1;
    for (; i && epi_tag_before(tag, heap[(i - 1) / 2].tag); i = (i - 1) / 2)
        heap[i] = heap[(i - 1) / 2];
    heap[i] = (epi_breakpoint){tag, rank};
}

static void remove_first(epi_list *breakpoints) {
    epi_breakpoint *heap = (epi_breakpoint *)breakpoints->items;
    const int count = (int)--breakpoints->count;
    const epi_breakpoint last = heap[count];
    int i = 0;
    for (int child = 1; child < count; i = child, child = 2 * i + 1) {
        child += child + 1 < count && epi_tag_before(heap[child + 1].tag, heap[child].tag);
        if (!epi_tag_before(heap[child].tag, last.tag)) break;
        heap[i] = heap[child];
    }
    heap[i] = last;
}

void epi_drop_breakpoints(epi_continuous *s, epi_tag last) {
    while (s->breakpoints.count && !epi_tag_before(last, epi_first_breakpoint(s)))
        remove_first(&s->breakpoints);
}

void epi_pass_breakpoint(epi_actor *self) {
    epi_continuous *s = self->state;
    const epi_tag first = epi_first_breakpoint(s), now = self->inside->now;
    if (epi_tag_before(now, first)) return;
    if (first.time < now.time)
        epi_fail(self, "missed a breakpoint at time %.12g", epi_seconds(self, first.time));
    epi_drop_breakpoints(s, first);
}

static void visit_from(const epi_list *heap, int i, epi_time t, void (*visit)(void *, int),
                       void *user) {
    if (i >= epi_list_count(heap)) return;
    const epi_breakpoint entry = *(epi_breakpoint *)epi_list_at(heap, i);
    if (entry.tag.time > t) return;
    if (entry.rank >= 0) visit(user, (int)entry.rank);
    visit_from(heap, 2 * i + 1, t, visit, user);
    visit_from(heap, 2 * i + 2, t, visit, user);
}

void epi_visit_due(const epi_continuous *s, epi_time t, void (*visit)(void *user, int rank),
                   void *user) {
    visit_from(&s->breakpoints, 0, t, visit, user);
}

void epi_move_stop_breakpoint(epi_actor *self, void *state, epi_time old) {
    if (self->parent) return;
    epi_continuous *s = state;
    const epi_list before = s->breakpoints;
    s->breakpoints = (epi_list){0};
    for (int i = 0; i < epi_list_count(&before); i++) {
        const epi_breakpoint *b = epi_list_at(&before, i);
        if (b->rank >= 0 || b->tag.time != old || b->tag.microstep)
            epi_add_breakpoint(self, b->tag, (int)b->rank);
    }
    const epi_time stop = self->inside->stop;
    if (stop != EPI_NEVER && stop > self->inside->now.time)
        epi_add_breakpoint(self, (epi_tag){stop, 0}, -1);
}
