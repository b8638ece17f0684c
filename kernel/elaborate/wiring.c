/* Numbers the channels, and follows each sender through transparent ports to its receivers. */
#include "kernel/elaborate/netlist.h"

/* Sides */

/* Whether tokens enter the port from this side. */
static bool receives_on(const epi_terminal *t, int side) {
    if (side == EPI_OUTSIDE) return t->flags & EPI_IN;
    return t->flags & EPI_OUT && (!t->unit || t->is_opaque);
}

static const epi_side *sending_side(const epi_terminal *t) {
    if (t->flags & EPI_OUT) return &t->outside;
    return t->flags & EPI_IN && t->is_opaque ? t->inside : NULL;
}

/* A probe hears an actor's output directly, and any other port where its tokens enter. */
static bool probed_at_sender(const epi_terminal *t) {
    return t->probe && t->unit && t->unit->parent && t->flags & EPI_OUT;
}
static int probed_side(const epi_terminal *t) {
    return t->flags & EPI_IN ? EPI_OUTSIDE : EPI_INSIDE;
}

static int sender_count(const epi_terminal *t) {
    const epi_side *side = t->unit ? sending_side(t) : NULL;
    if (!side) return 0;
    return !side->width && probed_at_sender(t) && !(t->flags & EPI_MULTI) ? 1 : side->width;
}

static int probe_width(const epi_terminal *t) {
    return probed_at_sender(t) ? sender_count(t) : epi_side_at(t, probed_side(t))->width;
}

/* Numbering */

static void number_receivers(epi_elab *e, epi_unit *unit, int side) {
    epi_read_ahead(unit, EPI_UNIT_BYTES);
    for (int p = 0; p < unit->port_count; p++) {
        epi_port *port = &unit->ports[p];
        epi_terminal *t = e->netlist->first_terminals.items[unit->index] + p;
        epi_read_ahead(t, sizeof *t);
        const bool is_probe = epi_unit_is_probe(unit), receives = is_probe || receives_on(t, side);
        if (!receives && side == EPI_INSIDE) continue;
        port->first_receiver = e->model->receivers.count;
        if (!is_probe) t->first_receiver = port->first_receiver;
        port->receivers = is_probe ? probe_width(t) : receives ? epi_side_at(t, side)->width : 0;
        for (int c = 0; c < port->receivers; c++) {
            const epi_ints senders = {e->netlist->first_senders + e->model->receivers.count, 0, 1};
            EPI_APPEND(e->cx, e->model->receivers, (epi_receiver){{unit->index, p, c}, senders});
        }
    }
}

static void number_governed(epi_elab *e, epi_unit *composite) {
    composite->first_receiver = e->model->receivers.count;
    for (int i = 0; i < composite->children.count; i++)
        number_receivers(e, composite->children.items[i], EPI_OUTSIDE);
    for (int i = 0; i < composite->probes.count; i++)
        if (composite->probes.items[i]->rank < 0)
            number_receivers(e, composite->probes.items[i], EPI_OUTSIDE);
    number_receivers(e, composite, EPI_INSIDE);
    composite->receivers = e->model->receivers.count - composite->first_receiver;
}

static void place_links(const epi_side *side) {
    for (int k = 1; k < side->count; k++)
        side->links[k].offset = side->links[k - 1].offset + epi_link_width(&side->links[k - 1]);
}

static void reserve_channels(epi_elab *e) {
    epi_model *model = e->model;
    int64_t receivers = 0, senders = 0;
    for (int i = 0; i < e->netlist->terminals.count; i++) {
        const epi_terminal *t = epi_terminal_at(e, i);
        place_links(&t->outside);
        place_links(t->inside);
        for (int side = EPI_OUTSIDE; t->unit && side <= EPI_INSIDE; side++)
            receivers += receives_on(t, side) ? epi_side_at(t, side)->width : 0;
        receivers += t->probe ? probe_width(t) : 0;
        senders += sender_count(t);
    }
    if (receivers + senders > EPI_MOST_CHANNELS)
        epi_raise_at(e->cx, EPI_FAULT_MODEL, &e->tree->site,
                     "the model has more than %d channels; make its relations narrower",
                     EPI_MOST_CHANNELS);
    model->receivers.items = epi_alloc(e->cx, (size_t)receivers * sizeof(epi_receiver));
    e->netlist->first_senders = epi_alloc(e->cx, (size_t)receivers * sizeof(int));
    model->receivers.capacity = (int)receivers;
    model->senders.items = epi_alloc(e->cx, (size_t)senders * sizeof(epi_sender));
    model->senders.capacity = (int)senders;
}

/* From now on only the links by which tokens leave the bus matter. */
static void lay_out(epi_elab *e, epi_bus *bus) {
    bus->visit = 0;
    bus->visits = bus->width > 1 ? EPI_SCRATCH(e, int, bus->width) : &bus->visit;
    int outlets = 0;
    for (int i = 0; i < bus->links.count; i++) {
        epi_link *link = epi_link_at(bus, i);
        if (link->side == EPI_OUTSIDE && link->terminal->flags & EPI_OUT)
            bus->source_offset = link->offset;
        if (receives_on(link->terminal, link->side)) bus->links.items[outlets++] = link;
    }
    bus->links.count = outlets;
    bus->is_laid_out = true;
}

static epi_bus *bus_of(epi_elab *e, const epi_link *link) {
    if (!link->bus->is_laid_out) lay_out(e, link->bus);
    return link->bus;
}

/* Following a sender */

typedef struct {
    const epi_bus *bus;
    int channel;
    int outlet; /* the next one to try */
} place;

typedef struct {
    epi_elab *e;
    int sender;
    EPI_VECTOR(place) stack;
    epi_ints reached;
} search;

/* Continues on the bus that carries a channel of a side, if there is one. */
static void enter(search *s, const epi_side *side, int channel) {
    if (channel >= side->width) return;
    int low = 0, high = side->count - 1;
    while (low < high) {
        const int middle = (low + high + 1) / 2;
        if (side->links[middle].offset <= channel)
            low = middle;
        else
            high = middle - 1;
    }
    const epi_bus *bus = bus_of(s->e, &side->links[low]);
    channel -= side->links[low].offset;
    if (bus->visits[channel] == s->sender + 1) return;
    bus->visits[channel] = s->sender + 1;
    EPI_APPEND(s->e->cx, s->stack, (place){bus, channel});
}

static void join(search *s, int first_receiver, int channel) {
    epi_prefetch(&s->e->model->receivers.items[first_receiver + channel], sizeof(epi_receiver));
    epi_prefetch(&s->e->netlist->first_senders[first_receiver + channel], 1);
    EPI_APPEND(s->e->cx, s->reached, first_receiver + channel);
}

static void follow(search *s, const epi_terminal *from, int sent_on) {
    enter(s, sending_side(from), sent_on);
    while (s->stack.count) {
        place *top = &s->stack.items[s->stack.count - 1];
        if (top->outlet == top->bus->links.count) {
            s->stack.count--;
            continue;
        }
        const epi_link *link = top->bus->links.items[top->outlet++];
        const epi_terminal *to = link->terminal;
        const int channel = link->offset + top->channel;
        if (to == from || top->channel >= epi_link_width(link)) continue;
        if (to->unit)
            join(s, to->first_receiver, channel);
        else
            enter(s, epi_side_at(to, !link->side), channel);
        if (to->probe && !probed_at_sender(to) && link->side == probed_side(to))
            join(s, to->probe->ports->first_receiver, channel);
    }
    if (probed_at_sender(from)) join(s, from->probe->ports->first_receiver, sent_on);
}

static void add_senders(search *s, const epi_terminal *t) {
    epi_ctx *cx = s->e->cx;
    epi_model *model = s->e->model;
    epi_port *port = &t->unit->ports[t->port];
    port->first_sender = model->senders.count;
    port->senders = sender_count(t);
    for (int c = 0; c < port->senders; c++) {
        s->sender = model->senders.count;
        s->reached.count = 0;
        follow(s, t, c);
        const int count = s->reached.count;
        const epi_ints receivers = {epi_alloc(cx, (size_t)count * sizeof(int)), count, count};
        for (int i = 0; i < count; i++) {
            receivers.items[i] = s->reached.items[i];
            EPI_APPEND(cx, model->receivers.items[receivers.items[i]].senders, s->sender);
        }
        EPI_APPEND(cx, model->senders, (epi_sender){{t->unit->index, t->port, c}, receivers});
    }
}

/* An input of the enclosing composite feeds nothing unless it is fed itself. */
static bool has_source(const epi_model *model, const epi_unit *unit, const epi_receiver *receiver) {
    for (int i = 0; i < receiver->senders.count; i++) {
        const epi_endpoint from = model->senders.items[receiver->senders.items[i]].at;
        if (!unit->parent || from.unit != unit->parent->index || epi_port_at(model, from)->fed)
            return true;
    }
    return false;
}

static void mark_fed(epi_elab *e, epi_unit *unit) {
    const epi_model *model = e->model;
    epi_read_ahead(unit, EPI_UNIT_BYTES);
    for (epi_port *port = unit->ports; port < unit->ports + unit->port_count; port++) {
        for (int c = 0; c < port->receivers && !port->fed; c++)
            port->fed = has_source(model, unit, &model->receivers.items[port->first_receiver + c]);
        if (port->fed && port->param >= 0)
            epi_elab_assigns(e, model->params.items[port->param].node);
    }
}

/* Each link of a multiport takes its next channels. */
static void note_source_channel(epi_elab *e, const epi_terminal *t) {
    const epi_side *side = &t->outside;
    if (!(t->flags & EPI_RECORDED) || side->count != 1) return;
    int *channel = EPI_SCRATCH(e, int, 1);
    *channel = bus_of(e, side->links)->source_offset;
    epi_table_put(e->cx, &e->source_channels, &t->unit->ports[t->port], "", channel);
}

void epi_wire(epi_elab *e) {
    const struct epi_netlist *net = e->netlist;
    epi_model *model = e->model;
    reserve_channels(e);
    for (int i = 0; i < model->units.count; i++)
        if (model->units.items[i]->director_node) number_governed(e, model->units.items[i]);
    search s = {e};
    for (int i = 0; i < net->terminals.count; i++) {
        const epi_terminal *t = epi_terminal_at(e, i);
        if (!t->unit) continue;
        epi_read_ahead(&t->unit->ports[t->port], 2 * sizeof(epi_port));
        epi_read_ahead(t->outside.links, 2 * (size_t)EPI_CACHE_LINE);
        note_source_channel(e, t);
        add_senders(&s, t);
    }
    e->netlist = NULL;
    epi_arena_free(&e->wiring);
    for (int i = 0; i < model->units.count; i++) mark_fed(e, model->units.items[i]);
}
