/* Groups relations into buses, and links terminals to them. */
#include "kernel/elaborate/netlist.h"

enum { WIDEST_RELATION = 1 << 20 };

/* While linking, the slot of a relation's node is its index here. Those of a bus are adjacent. */
typedef struct {
    epi_node *node;
    epi_bus *bus;
    epi_link *links;
} relation;
typedef EPI_VECTOR(relation) relations;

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

static void enlist(epi_elab *e, relations *all, epi_node *node, epi_bus *bus) {
    if (!node || node->slot >= 0) return;
    node->slot = all->count;
    EPI_APPEND(e->cx, *all, (relation){node, bus});
}

static void add_bus(epi_elab *e, relations *all, epi_node *first) {
    epi_bus *bus = EPI_NEW(e->cx, epi_bus, 1);
    *bus = (epi_bus){first, EPI_WIDTH_UNKNOWN};
    EPI_APPEND(e->cx, e->netlist->buses, bus);
    enlist(e, all, first, bus);
    for (int r = first->slot; r < all->count; r++) {
        const epi_node *node = all->items[r].node;
        if (node->members[EPI_PROPERTY].count)
            epi_attempt(e, &node->site, read_width, &all->items[r]);
        for (int i = 0; i < node->inside.count; i++) enlist(e, all, node->inside.items[i], bus);
    }
}

static void link_side(epi_elab *e, relations *all, epi_terminal *terminal, int side) {
    const epi_nodes *nodes =
        side == EPI_INSIDE ? &terminal->node->inside : &terminal->node->outside;
    epi_side *s = &terminal->sides[side];
    if (nodes->count) s->links = EPI_NEW(e->cx, epi_link, nodes->count);
    for (int i = 0; i < nodes->count; i++) {
        epi_node *node = nodes->items[i];
        if (!node) continue;
        if (node->slot < 0) add_bus(e, all, node);
        relation *r = &all->items[node->slot];
        s->links[s->count] = (epi_link){terminal, side, .bus = r->bus, .next = r->links};
        r->links = &s->links[s->count++];
    }
    s->unknown = s->count;
}

/* Puts a relation's links in front of its bus's, in the order in which they were made. */
static void sort_links(epi_elab *e, const relation *r) {
    for (epi_link *link = r->links, *next; link; link = next) {
        next = link->next;
        link->next = link->terminal->unsorted;
        link->terminal->unsorted = link;
    }
    for (int i = r->node->outside.count - 1; i >= 0; i--) {
        const epi_node *port = r->node->outside.items[i];
        epi_terminal *terminal = port && port->slot >= 0 ? epi_terminal_of(e, port) : NULL;
        while (terminal && terminal->unsorted) {
            epi_link *link = terminal->unsorted;
            terminal->unsorted = link->next;
            link->next = r->bus->links;
            r->bus->links = link;
        }
    }
}

void epi_link_terminals(epi_elab *e) {
    relations all = {0};
    for (int i = 0; i < e->netlist->terminals.count; i++) {
        link_side(e, &all, e->netlist->terminals.items[i], EPI_OUTSIDE);
        link_side(e, &all, e->netlist->terminals.items[i], EPI_INSIDE);
    }
    for (int i = all.count - 1; i >= 0; i--) {
        sort_links(e, &all.items[i]);
        all.items[i].node->slot = -1;
    }
}
