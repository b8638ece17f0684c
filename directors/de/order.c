/* The order of events at one tag: depths and priorities. */
#include "directors/de/de.h"
#include "kernel/elaborate/elaborate.h"

static epi_depths depths_without_loop(epi_ctx *cx, const epi_model *model, const epi_unit *unit,
                                      const epi_actor *live) {
    const epi_depths depths = epi_depths_of(cx, model, unit, live, NULL);
    if (depths.loop)
        epi_raise_at(cx, cx->fault, &unit->director_node->site,
                     "found a zero delay loop; break it with a TimeDelay or a MicrostepDelay:\n%s",
                     depths.loop);
    return depths;
}

void epi_de_prepare(epi_elab *e, epi_unit *unit) {
    epi_depths *depths = EPI_NEW(epi_elab_ctx(e), epi_depths, 1);
    *depths = depths_without_loop(epi_elab_ctx(e), epi_elab_model(e), unit, NULL);
    unit->plan = depths;
}

static int priority_param(const epi_unit *unit) {
    const epi_nodes *properties = &unit->node->members[EPI_PROPERTY];
    for (int i = 0; i < properties->count; i++) {
        const epi_node *p = properties->items[i];
        if (p->class_name && epi_same(p->class_name, "ptolemy.actor.parameters.Priority"))
            return p->slot;
    }
    return -1;
}

static void make_slots(const epi_actor *self, epi_de_queue *q) {
    const int stop = epi_de_stop_slot(self);
    epi_list_resize(self->cx, &q->slots, EPI_DE_SLOT_SHAPE, stop + 1 + self->unit->receivers);
    epi_de_slot *slots = epi_de_slots(q);
    for (int i = 0; i <= stop; i++) {
        const epi_unit *unit = i < stop ? self->children[i]->unit : self->unit;
        slots[i] = (epi_de_slot){.actor = unit->index, .priority = priority_param(unit)};
    }
    for (int i = 0; i < self->unit->receivers; i++) {
        const epi_actor *reader = epi_inside_channels(self)[i].reader;
        slots[stop + 1 + i] = slots[reader == self ? stop : reader->rank];
    }
}

/* `latest` has, by depth, the slot last seen with it: the channels of an actor are consecutive. */
static void set_depths(const epi_actor *self, epi_de_queue *q, const epi_depths *depths) {
    epi_de_slot *slots = epi_de_slots(q);
    const int stop = epi_de_stop_slot(self);
    for (int i = 0; i <= stop; i++) {
        slots[i].depth = i < stop ? depths->of_child[i] : INT32_MAX;
        slots[i].merged = i;
    }
    int *latest = EPI_NEW(self->cx, int, depths->deepest + 2);
    for (int i = 0; i < self->unit->receivers; i++) {
        const epi_actor *reader = epi_inside_channels(self)[i].reader;
        const int depth = depths->of_receiver[i], own = reader == self ? stop : reader->rank;
        epi_de_slot *slot = &slots[stop + 1 + i];
        if (latest[depth] <= stop || slots[latest[depth]].actor != slot->actor)
            latest[depth] = stop + 1 + i;
        slot->depth = depth;
        slot->merged = slots[own].depth == depth ? own : latest[depth];
    }
}

void epi_de_order(epi_actor *self, epi_de_queue *q) {
    if (epi_list_count(&q->slots) == 0) {
        make_slots(self, q);
        set_depths(self, q, self->plan);
    }
    if (!self->inside->stale_order) return;
    self->inside->stale_order = false;
    const epi_depths depths = depths_without_loop(self->cx, self->run->model, self->unit, self);
    set_depths(self, q, &depths);
}
