/* Explaining an instant that never ends. */
#include "directors/de/de.h"

enum { MOST_NAMED = 12 };

/* The slot of a child that was posted soonest after `serial`, or NULL. */
static const epi_de_slot *posted_after(const epi_actor *self, const epi_de_queue *q, int64_t serial,
                                       const bool *named) {
    const epi_de_slot *best = NULL;
    for (int i = 0; i < epi_list_count(&q->slots); i++) {
        const epi_de_slot *slot = &epi_de_slots(q)[i];
        if (slot->serial > serial && slot->actor != self->unit->index && !named[slot->actor] &&
            (!best || slot->serial < best->serial))
            best = slot;
    }
    return best;
}

void epi_de_fail_endless(epi_actor *self, const char *what) {
    const epi_de_state *s = self->state;
    bool *named = EPI_NEW(self->cx, bool, self->run->model->units.count);
    epi_text cycle = {.cx = self->cx};
    const epi_de_slot *slot = posted_after(self, &s->queue, s->suspect_from, named);
    for (int count = 0; slot && count < MOST_NAMED; count++) {
        const epi_site *site = self->run->actors[slot->actor].site;
        epi_text_printf(&cycle, "\n  %s (%s)", epi_site_path(self->cx, site),
                        epi_site_place(self->cx, site));
        named[slot->actor] = true;
        slot = posted_after(self, &s->queue, s->suspect_from, named);
    }
    epi_fail(self,
             "time cannot advance: after %lld %s these actors are still firing in a cycle; give "
             "the cycle a delay above zero or a condition that ends it, or raise "
             "--max-microsteps:%s%s",
             (long long)self->run->settings.max_microsteps, what, epi_text_chars(&cycle),
             slot ? "\n  and others" : "");
}

void epi_de_fail_unread(const epi_actor *child) {
    const char *port = "";
    for (int i = child->input_count - 1; i >= 0; i--) {
        const epi_endpoint at = child->run->model->receivers.items[child->inputs[i].index].at;
        if (epi_channel_count(&child->inputs[i]) > 0)
            port = child->unit->ports[at.port].node->site.name;
    }
    epi_fail(child,
             "time cannot advance: this actor has fired %lld times at one tag and its input '%s' "
             "has not emptied; make it read that input, or disconnect it",
             (long long)child->run->settings.max_microsteps, port);
}
