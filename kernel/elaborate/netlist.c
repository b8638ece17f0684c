/* Groups relations into buses, and links terminals to them. */
#include "kernel/elaborate/netlist.h"

#include <assert.h>

enum { WIDEST_RELATION = 1 << 20 };

/* Those of a bus are adjacent. */
typedef struct epi_relation {
    epi_node *node;
    epi_bus *bus;
    epi_links links;
    bool has_properties;
    bool is_shuffled; /* the order of the terminals is not that in which it was linked */
} relation;

void epi_netlist_init(epi_elab *e) {
    struct epi_netlist *net = e->netlist = EPI_NEW(e->cx, struct epi_netlist, 1);
    EPI_RESERVE(e->cx, net->terminals, epi_loader_count(e->loader, EPI_PORT));
    EPI_RESERVE(e->cx, net->buses, epi_loader_count(e->loader, EPI_RELATION));
    EPI_RESERVE(e->cx, net->relations, net->buses.capacity);
    EPI_RESERVE(e->cx, net->first_terminals, epi_loader_count(e->loader, EPI_ENTITY));
}

static void read_width(epi_elab *e, void *arg) {
    const relation *r = arg;
    const epi_value value = epi_elab_value(e, epi_node_member(r->node, EPI_PROPERTY, "width"));
    const int width = epi_is_present(value) ? epi_integer(e->cx, value) : EPI_WIDTH_UNKNOWN;
    if (width == EPI_WIDTH_UNKNOWN) return;
    if (width < 0 || width > WIDEST_RELATION)
        epi_raise(e->cx, "the width is %d; it must be Auto, or from 0 to %d", width,
                  WIDEST_RELATION);
    if (r->bus->given && r->bus->width != width)
        epi_raise(e->cx, "the width is %d, but a relation joined to this one has width %d", width,
                  r->bus->width);
    r->bus->width = width;
    r->bus->given = true;
}

static bool is_enlisted(const struct epi_netlist *net, const epi_node *node) {
    return node->mark < net->relations.count && net->relations.items[node->mark].node == node;
}

static void enlist(epi_elab *e, epi_node *node, epi_bus *bus) {
    struct epi_netlist *net = e->netlist;
    if (!node || is_enlisted(net, node)) return;
    assert(net->relations.count < net->relations.capacity);
    relation *r = &net->relations.items[node->mark = net->relations.count++];
    *r = (relation){node, bus, .has_properties = node->members[EPI_PROPERTY].count};
    EPI_RESERVE(e->cx, r->links, node->outside.count);
}

static void add_bus(epi_elab *e, epi_node *first) {
    struct epi_netlist *net = e->netlist;
    epi_bus *bus = &net->buses.items[net->buses.count++];
    enlist(e, first, bus);
    *bus = (epi_bus){first, EPI_WIDTH_UNKNOWN};
    for (int r = first->mark; r < net->relations.count; r++) {
        const epi_nodes *joined = epi_inside(net->relations.items[r].node);
        for (int i = 0; i < joined->count; i++) enlist(e, joined->items[i], bus);
    }
}

/* Puts a relation's links in the order in which they were made, each port's together. They are in
 * the order of the terminals. */
static void sort_links(epi_elab *e, relation *r) {
    epi_links *spare = &e->netlist->spare;
    r->is_shuffled = false;
    spare->count = 0;
    for (int i = 0; i < r->links.count; i++) {
        EPI_APPEND(e->cx, *spare, r->links.items[i]);
        r->links.items[i]->terminal->unsorted = i + 1;
    }
    int place = r->links.count;
    for (int i = r->node->outside.count - 1; i >= 0; i--) {
        const epi_node *port = r->node->outside.items[i];
        epi_terminal *terminal = port ? epi_terminal_of(e, port) : NULL;
        if (!terminal || !terminal->unsorted) continue;
        const int end = terminal->unsorted;
        int first = end - 1;
        while (first && spare->items[first - 1]->terminal == terminal) first--;
        for (int k = first; k < end; k++) r->links.items[--place] = spare->items[k];
        terminal->unsorted = 0;
    }
}

static void link_side(epi_elab *e, epi_terminal *terminal, int side, const epi_nodes *nodes) {
    epi_side *s = epi_side_at(terminal, side);
    s->links = epi_alloc(e->cx, (size_t)nodes->count * sizeof(epi_link));
    for (int i = 0; i < nodes->count; i++) {
        epi_node *node = nodes->items[i];
        if (!node) continue;
        if (!is_enlisted(e->netlist, node)) add_bus(e, node);
        relation *r = &e->netlist->relations.items[node->mark];
        r->is_shuffled =
            r->is_shuffled || r->links.count == node->outside.count ||
            node->outside.items[r->links.count] != terminal->node ||
            (r->links.count && node->outside.items[r->links.count - 1] == terminal->node);
        s->links[s->count] = (epi_link){terminal, r->bus, side};
        EPI_APPEND(e->cx, r->links, &s->links[s->count++]);
        /* At once, while what it reads is in the cache. */
        if (r->is_shuffled && r->links.count == node->outside.count) sort_links(e, r);
        r->bus->has_single_port |= !(terminal->flags & EPI_MULTI);
    }
    s->unknown = s->count;
    e->netlist->may_be_too_wide |= s->count > 1 && !(terminal->flags & EPI_MULTI);
}

epi_terminal *epi_add_terminal(epi_elab *e, epi_node *node, epi_unit *unit, int port,
                               unsigned flags) {
    struct epi_netlist *net = e->netlist;
    assert(net->terminals.count < net->terminals.capacity);
    epi_terminal *t = &net->terminals.items[node->mark = net->terminals.count++];
    *t = (epi_terminal){node,           unit,
                        .flags = flags, .is_opaque = unit && unit->director_node,
                        .port = port,   .inside = &net->no_side};
    link_side(e, t, EPI_OUTSIDE, &node->outside);
    if (unit && !t->is_opaque && !epi_inside(node)->count) return t;
    t->inside = EPI_NEW(e->cx, epi_side, 1);
    link_side(e, t, EPI_INSIDE, epi_inside(node));
    if (flags & EPI_MULTI && (!unit || t->is_opaque)) EPI_APPEND(e->cx, net->bridges, t);
    return t;
}

void epi_finish_buses(epi_elab *e) {
    relation *const end = e->netlist->relations.items + e->netlist->relations.count;
    for (relation *r = e->netlist->relations.items; r < end; r++) {
        if (r->has_properties) epi_attempt(e, &r->node->site, read_width, r);
        if (r->is_shuffled) sort_links(e, r);
        if (r->node == r->bus->relation) r->bus->links = r->links;
        for (int i = 0; r->node != r->bus->relation && i < r->links.count; i++)
            EPI_APPEND(e->cx, r->bus->links, r->links.items[i]);
    }
}
