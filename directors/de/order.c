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

/* From outside, every output depends on every input, whatever delays lie between. */
void epi_de_causality(epi_ctx *cx, const epi_unit *unit, const epi_actor *live, epi_causality *c) {
    for (int in = 0, first = -1; in < c->ports; in++) {
        if (!(unit->ports[in].flags & EPI_IN)) continue;
        if (first < 0) first = in;
        c->group[in] = first;
        for (int out = 0; out < c->ports; out++)
            c->depends[out * c->ports + in] = (unit->ports[out].flags & EPI_OUT) != 0;
    }
}

/* The slot for the requests of a receiver's reader. A probe, which has no rank, gets no events. */
static int own_slot(const epi_actor *self, int receiver) {
    const epi_actor *reader = epi_inside_channels(self)[receiver].reader;
    return reader == self || reader->rank < 0 ? epi_de_stop_slot(self) : reader->rank;
}

static int priority_param(const epi_unit *unit) {
    const epi_nodes *properties = &unit->node->members[EPI_PROPERTY];
    for (int i = 0; i < properties->count; i++) {
        const epi_node *p = properties->items[i];
        if (epi_class_name(p) && epi_same(epi_class_name(p), "ptolemy.actor.parameters.Priority"))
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
    for (int i = 0; i < self->unit->receivers; i++) slots[stop + 1 + i] = slots[own_slot(self, i)];
}

/* `latest` has, by depth, the slot last seen with it: the channels of an actor are consecutive. */
static void set_depths(const epi_actor *self, epi_de_queue *q, const epi_depths *depths) {
    epi_de_slot *slots = epi_de_slots(q);
    const int stop = epi_de_stop_slot(self);
    for (int i = 0; i <= stop; i++) {
        slots[i].depth = i < stop ? depths->of_child[i] : INT32_MAX;
        slots[i].merged = i;
    }
    int *latest = EPI_NEW(self->cx, int, depths->deepest + 1);
    for (int i = 0; i < self->unit->receivers; i++) {
        const int depth = depths->of_receiver[i], own = own_slot(self, i);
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
