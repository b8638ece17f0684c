/* Numbers the channels, and follows each sender through transparent ports to its receivers. */
#include "kernel/elaborate/netlist.h"

/* Sides */

static bool is_opaque(const epi_terminal *t) { return t->unit && t->unit->director_node; }

/* Whether tokens enter the port from this side. */
static bool receives_on(const epi_terminal *t, int side) {
    if (side == EPI_OUTSIDE) return t->flags & EPI_IN;
    return t->flags & EPI_OUT && (!t->unit || is_opaque(t));
}

static const epi_side *sending_side(const epi_terminal *t) {
    if (t->flags & EPI_OUT) return &t->sides[EPI_OUTSIDE];
    return t->flags & EPI_IN && is_opaque(t) ? &t->sides[EPI_INSIDE] : NULL;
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
    return probed_at_sender(t) ? sender_count(t) : t->sides[probed_side(t)].width;
}

/* Numbering */

static void number_receivers(epi_elab *e, epi_unit *unit, int side, const epi_unit *director) {
    for (int p = 0; p < unit->port_count; p++) {
        epi_port *port = &unit->ports[p];
        const epi_terminal *t = epi_terminal_of(e, port->node);
        const bool is_probe = epi_unit_is_probe(unit), receives = is_probe || receives_on(t, side);
        if (!receives && side == EPI_INSIDE) continue;
        port->first_receiver = e->model->receivers.count;
        port->receivers = is_probe ? probe_width(t) : receives ? t->sides[side].width : 0;
        for (int c = 0; c < port->receivers; c++)
            EPI_APPEND(e->cx, e->model->receivers,
                       (epi_receiver){{unit->index, p, c}, director->index});
    }
}

static void number_governed(epi_elab *e, epi_unit *composite) {
    composite->first_receiver = e->model->receivers.count;
    for (int i = 0; i < composite->children.count; i++)
        number_receivers(e, composite->children.items[i], EPI_OUTSIDE, composite);
    for (int i = 0; i < composite->probes.count; i++)
        if (composite->probes.items[i]->rank < 0)
            number_receivers(e, composite->probes.items[i], EPI_OUTSIDE, composite);
    number_receivers(e, composite, EPI_INSIDE, composite);
    composite->receivers = e->model->receivers.count - composite->first_receiver;
}

static void reserve_channels(epi_elab *e) {
    epi_model *model = e->model;
    int64_t receivers = 0, senders = 0;
    for (int i = 0; i < e->netlist->terminals.count; i++) {
        const epi_terminal *t = e->netlist->terminals.items[i];
        for (int side = EPI_OUTSIDE; t->unit && side <= EPI_INSIDE; side++)
            receivers += receives_on(t, side) ? t->sides[side].width : 0;
        receivers += t->probe ? probe_width(t) : 0;
        senders += sender_count(t);
    }
    enum { MOST_CHANNELS = 1 << 24 };
    if (receivers + senders > MOST_CHANNELS)
        epi_raise_at(e->cx, EPI_FAULT_MODEL, &e->tree->site,
                     "the model has more than %d channels; make its relations narrower",
                     MOST_CHANNELS);
    model->receivers.items = EPI_NEW(e->cx, epi_receiver, receivers);
    model->receivers.capacity = (int)receivers;
    model->senders.items = EPI_NEW(e->cx, epi_sender, senders);
    model->senders.capacity = (int)senders;
}

static void lay_out(epi_elab *e) {
    for (int i = 0; i < e->netlist->terminals.count; i++)
        for (int s = EPI_OUTSIDE; s <= EPI_INSIDE; s++) {
            const epi_side *side = &e->netlist->terminals.items[i]->sides[s];
            for (int k = 1; k < side->count; k++)
                side->links[k].offset =
                    side->links[k - 1].offset + epi_link_width(&side->links[k - 1]);
        }
    for (int i = 0; i < e->netlist->buses.count; i++) {
        epi_bus *bus = e->netlist->buses.items[i];
        bus->visits = EPI_SCRATCH(e, int, bus->width);
        epi_link **end = &bus->outlets;
        for (epi_link *link = bus->links; link; link = link->next) {
            if (!receives_on(link->terminal, link->side)) continue;
            *end = link;
            end = &link->next_outlet;
        }
    }
}

/* Following a sender */

typedef struct {
    const epi_link *outlet; /* the next one to try */
    int channel;            /* of its bus */
} place;

typedef struct {
    epi_elab *e;
    int sender;
    EPI_VECTOR(place) stack;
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
    const epi_bus *bus = side->links[low].bus;
    channel -= side->links[low].offset;
    if (bus->visits[channel] == s->sender + 1) return;
    bus->visits[channel] = s->sender + 1;
    EPI_APPEND(s->e->cx, s->stack, (place){bus->outlets, channel});
}

static void join(search *s, const epi_port *port, int channel) {
    epi_model *model = s->e->model;
    const int receiver = port->first_receiver + channel;
    EPI_APPEND(s->e->cx, model->senders.items[s->sender].receivers, receiver);
    EPI_APPEND(s->e->cx, model->receivers.items[receiver].senders, s->sender);
}

static void follow(search *s, const epi_terminal *from, int sent_on) {
    enter(s, sending_side(from), sent_on);
    while (s->stack.count) {
        place *top = &s->stack.items[s->stack.count - 1];
        const epi_link *link = top->outlet;
        if (!link) {
            s->stack.count--;
            continue;
        }
        top->outlet = link->next_outlet;
        const epi_terminal *to = link->terminal;
        const int channel = link->offset + top->channel;
        if (to == from || top->channel >= epi_link_width(link)) continue;
        if (to->unit)
            join(s, &to->unit->ports[to->port], channel);
        else
            enter(s, &to->sides[!link->side], channel);
        if (to->probe && !probed_at_sender(to) && link->side == probed_side(to))
            join(s, to->probe->ports, channel);
    }
    if (probed_at_sender(from)) join(s, from->probe->ports, sent_on);
}

static void add_senders(search *s, const epi_terminal *t) {
    epi_model *model = s->e->model;
    epi_port *port = &t->unit->ports[t->port];
    port->first_sender = model->senders.count;
    port->senders = sender_count(t);
    for (int c = 0; c < port->senders; c++) {
        s->sender = model->senders.count;
        EPI_APPEND(s->e->cx, model->senders, (epi_sender){{t->unit->index, t->port, c}});
        follow(s, t, c);
    }
}

/* An input of the enclosing composite feeds nothing unless it is fed itself. */
static bool has_source(const epi_model *model, const epi_unit *unit, const epi_receiver *receiver) {
    for (int i = 0; i < receiver->senders.count; i++) {
        const epi_endpoint from = model->senders.items[receiver->senders.items[i]].at;
        if (model->units.items[from.unit] != unit->parent || epi_port_at(model, from)->fed)
            return true;
    }
    return false;
}

static void mark_fed(epi_elab *e, epi_unit *unit) {
    const epi_model *model = e->model;
    for (epi_port *port = unit->ports; port < unit->ports + unit->port_count; port++) {
        for (int c = 0; c < port->receivers && !port->fed; c++)
            port->fed = has_source(model, unit, &model->receivers.items[port->first_receiver + c]);
        if (port->fed && port->param >= 0)
            epi_elab_assigns(e, model->params.items[port->param].node);
    }
}

/* Each link of a multiport takes its next channels. */
static void note_source_channel(const epi_terminal *t) {
    const epi_side *side = &t->sides[EPI_OUTSIDE];
    if (!t->unit || !(t->flags & EPI_RECORDED) || side->count != 1) return;
    for (const epi_link *link = side->links->bus->links; link; link = link->next)
        if (link->side == EPI_OUTSIDE && link->terminal->flags & EPI_OUT)
            t->unit->ports[t->port].source_channel = link->offset;
}

void epi_wire(epi_elab *e) {
    const struct epi_netlist *net = e->netlist;
    epi_model *model = e->model;
    reserve_channels(e);
    lay_out(e);
    for (int i = 0; i < model->units.count; i++)
        if (model->units.items[i]->director_node) number_governed(e, model->units.items[i]);
    for (int i = 0; i < net->terminals.count; i++) note_source_channel(net->terminals.items[i]);
    search s = {e};
    for (int i = 0; i < net->terminals.count; i++)
        if (net->terminals.items[i]->unit) add_senders(&s, net->terminals.items[i]);
    for (int i = 0; i < net->terminals.count; i++)
        net->terminals.items[i]->node->slot = net->terminals.items[i]->port;
    for (int i = 0; i < model->units.count; i++) mark_fed(e, model->units.items[i]);
}
