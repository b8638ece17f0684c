/* Groups relations into buses, and links terminals to them. */
#include "kernel/elaborate/netlist.h"

enum { WIDEST_RELATION = 1 << 20 };

/* While linking, the slot of a relation's node is its index here. Those of a bus are adjacent. */
typedef struct {
    epi_node *node;
    epi_bus *bus;
    epi_links links;
    bool is_shuffled; /* the order of the terminals is not that in which it was linked */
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
    const int ends = node->outside.count;
    EPI_APPEND(
        e->cx, *all,
        (relation){node, bus, {epi_alloc(e->cx, (size_t)ends * sizeof(epi_link *)), 0, ends}});
}

static void add_bus(epi_elab *e, relations *all, epi_node *first) {
    epi_bus *bus = epi_alloc(e->cx, sizeof *bus);
    *bus = (epi_bus){first, EPI_WIDTH_UNKNOWN};
    EPI_APPEND(e->cx, e->netlist->buses, bus);
    enlist(e, all, first, bus);
    for (int r = first->slot; r < all->count; r++) {
        const epi_node *node = all->items[r].node;
        if (node->members[EPI_PROPERTY].count)
            epi_attempt(e, &node->site, read_width, &all->items[r]);
        for (int i = 0; i < epi_inside(node)->count; i++)
            enlist(e, all, epi_inside(node)->items[i], bus);
    }
}

static void link_side(epi_elab *e, relations *all, epi_terminal *terminal, int side) {
    const epi_nodes *nodes =
        side == EPI_INSIDE ? epi_inside(terminal->node) : &terminal->node->outside;
    epi_side *s = &terminal->sides[side];
    if (nodes->count) s->links = epi_alloc(e->cx, (size_t)nodes->count * sizeof(epi_link));
    for (int i = 0; i < nodes->count; i++) {
        epi_node *node = nodes->items[i];
        if (!node) continue;
        if (node->slot < 0) add_bus(e, all, node);
        relation *r = &all->items[node->slot];
        r->is_shuffled =
            r->is_shuffled || r->links.count == node->outside.count ||
            node->outside.items[r->links.count] != terminal->node ||
            (r->links.count && node->outside.items[r->links.count - 1] == terminal->node);
        s->links[s->count] = (epi_link){terminal, r->bus, side};
        EPI_APPEND(e->cx, r->links, &s->links[s->count++]);
        r->bus->has_single_port |= !(terminal->flags & EPI_MULTI);
    }
    s->unknown = s->count;
}

/* Puts a relation's links in the order in which they were made, each port's together. They are in
 * the order of the terminals, and `spare` is a workspace. */
static void sort_links(epi_elab *e, relation *r, epi_links *spare) {
    spare->count = 0;
    for (int i = 0; i < r->links.count; i++) {
        EPI_APPEND(e->cx, *spare, r->links.items[i]);
        r->links.items[i]->terminal->unsorted = i + 1;
    }
    int place = r->links.count;
    for (int i = r->node->outside.count - 1; i >= 0; i--) {
        const epi_node *port = r->node->outside.items[i];
        epi_terminal *terminal = port && port->slot >= 0 ? epi_terminal_of(e, port) : NULL;
        if (!terminal || !terminal->unsorted) continue;
        const int end = terminal->unsorted;
        int first = end - 1;
        while (first && spare->items[first - 1]->terminal == terminal) first--;
        for (int k = first; k < end; k++) r->links.items[--place] = spare->items[k];
        terminal->unsorted = 0;
    }
}

void epi_link_terminals(epi_elab *e) {
    relations all = {0};
    for (int i = 0; i < e->netlist->terminals.count; i++) {
        epi_terminal *terminal = epi_terminal_at(e, i);
        epi_read_ahead(terminal->node, EPI_ENTITY_BYTES);
        link_side(e, &all, terminal, EPI_OUTSIDE);
        link_side(e, &all, terminal, EPI_INSIDE);
    }
    epi_links spare = {0};
    for (relation *r = all.items; r < all.items + all.count; r++) {
        epi_read_ahead(r->node, EPI_ENTITY_BYTES);
        epi_read_ahead(r->bus, 4 * (size_t)EPI_CACHE_LINE);
        if (r->links.count) epi_read_ahead(r->links.items[0]->terminal, 3 * sizeof(epi_terminal));
        if (r->is_shuffled) sort_links(e, r, &spare);
        r->node->slot = -1;
        if (r->node == r->bus->relation) r->bus->links = r->links;
        for (int i = 0; r->node != r->bus->relation && i < r->links.count; i++)
            EPI_APPEND(e->cx, r->bus->links, r->links.items[i]);
    }
}
