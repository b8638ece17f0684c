/* Prefetching for the events to come. Unit 0 stands in where there is nothing to fetch. */
#include "directors/de/prefetcher.h"

#include "directors/de/de.h"
#include "directors/de/wheel.h"
#include "kernel/base/prefetch.h"

enum { LEAST_LEAD = 6, USUAL_LEAD = 16, MOST_LEAD = 64 }; /* in turns of the wheel */
enum { SMALL_STATE = 48 };

/* Sends for the next event, and returns the unit of the one before. */
static inline int walk(epi_de_prefetcher *s, const epi_de_queue *q) {
    const epi_de_wheel *w = &q->wheel;
    const epi_de_cell *cells = (const epi_de_cell *)w->cells.items;
    const uint64_t lead = (uint64_t)s->turn - (uint64_t)w->next_turn;
    if (lead < LEAST_LEAD || lead > MOST_LEAD || s->cell > w->cells.count) {
        s->turn = w->next_turn + USUAL_LEAD;
        s->cell = 0;
    }
    const epi_de_cell *cell = s->cell ? &cells[s->cell - 1] : NULL;
    s->cell = cell ? cell->next : 0;
    while (!s->cell && s->turn < w->next_turn + MOST_LEAD) s->cell = *epi_de_bucket(w, ++s->turn);
    if (s->cell) epi_prefetch(&cells[s->cell - 1], sizeof *cells);
    return cell ? epi_de_slots(q)[cell->event.slot].actor : 0;
}

/* The links of a chain. Each reads only what the one before it has sent for. */

static inline void fetch_actor(const epi_actor *a) { epi_prefetch(a, offsetof(epi_actor, unit)); }

static inline void fetch_parts(const epi_actor *a) {
    epi_prefetch(a->state, SMALL_STATE);
    epi_prefetch(a->params, 1);
    epi_prefetch(a->ports, 2 * sizeof *a->ports);
}

/* What an actor holds is mostly a queue, which tokens leave at the front and join at the back. */
static inline void fetch_held(const epi_actor *a, bool is_fed) {
    const epi_shape shape = a->def->state;
    if (!shape.lists) return;
    const epi_list *list = (const epi_list *)((const epi_value *)a->state + shape.tokens);
    if (!list->count) return;
    epi_prefetch(epi_list_at(list, 0), EPI_CACHE_LINE);
    if (is_fed) epi_prefetch(epi_list_at(list, epi_list_count(list) - 1), EPI_CACHE_LINE);
}

/* Returns the channel that the actor most likely sends to, counted from 1, or 0. */
static inline int64_t fetch_output(const epi_actor *self, const epi_actor *a) {
    for (int i = 0; i < a->port_count; i++) {
        const int sole = a->ports[i].sole;
        if (!sole) continue;
        epi_prefetch(&self->run->channels[sole - 1], sizeof(epi_channel));
        return sole;
    }
    return 0;
}

/* Returns the channel's reader. */
static inline int fetch_reader(const epi_actor *self, const epi_de_queue *q, const epi_channel *c) {
    const unsigned place = (unsigned)(c->index - self->unit->first_receiver);
    if (place >= (unsigned)self->unit->receivers || c->is_inside) return 0;
    epi_prefetch(&epi_de_slots(q)[epi_de_channel_slot(self, c)], 1);
    fetch_actor(c->reader);
    return (int)(c->reader - self->run->actors);
}

/* Each chain moves on by one link, the longest first. */
void epi_de_prefetcher_step(const epi_actor *self, epi_de_prefetcher *s, const epi_de_queue *q) {
    const epi_actor *actors = self->run->actors;
    if (s->fed[1]) fetch_held(&actors[s->fed[1]], true);

    const epi_actor *fed = &actors[s->fed[1] = s->fed[0]];
    fetch_parts(fed);
    epi_prefetch(&epi_de_slots(q)[fed->rank], 1);

    s->fed[0] = s->channel ? fetch_reader(self, q, &self->run->channels[s->channel - 1]) : 0;

    if (s->woken[1]) fetch_held(&actors[s->woken[1]], false);
    s->channel = s->woken[1] ? fetch_output(self, &actors[s->woken[1]]) : 0;

    const epi_actor *woken = &actors[s->woken[1] = s->woken[0]];
    fetch_parts(woken);
    epi_prefetch(woken->inputs, sizeof *woken->inputs);

    s->woken[0] = walk(s, q);
    fetch_actor(&actors[s->woken[0]]);
}
