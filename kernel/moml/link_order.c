/* Ports and relations each remember the order of their links. This merges those orders into one. */
#include "kernel/moml/link_order.h"
#include "kernel/moml/loader.h"

typedef struct {
    epi_ctx *cx;
    epi_table by_entity;
    epi_table cursors; /* how much of each list of links is written */
    epi_nodes relations;
} ordering;

static int *cursor_of(ordering *o, const epi_nodes *list) {
    int *cursor = epi_table_get(&o->cursors, list, "");
    if (!cursor) epi_table_put(o->cx, &o->cursors, list, "", cursor = EPI_NEW(o->cx, int, 1));
    while (*cursor < list->count && !list->items[*cursor]) ++*cursor;
    return cursor;
}

static epi_node *next_in(ordering *o, const epi_nodes *list) {
    const int position = *cursor_of(o, list);
    return position < list->count ? list->items[position] : NULL;
}

static void add_link(ordering *o, const epi_node *end, const epi_node *relation) {
    const epi_node *home = epi_node_parent(relation);
    while (!epi_is_within(end, home)) home = epi_node_parent(home);
    epi_moml_links *links = epi_table_get(&o->by_entity, home, "");
    if (!links)
        epi_table_put(o->cx, &o->by_entity, home, "", links = EPI_NEW(o->cx, epi_moml_links, 1));
    EPI_APPEND(o->cx, *links, (epi_moml_link){end, relation});
}

/* Writes the relation's links for as long as each is also the next of its port. */
static void advance(ordering *o, const epi_node *relation) {
    for (epi_node *port; (port = next_in(o, &relation->outside));) {
        const epi_nodes *side = epi_side_of(port, relation);
        if (next_in(o, side) != relation) return;
        add_link(o, port, relation);
        ++*cursor_of(o, &relation->outside);
        ++*cursor_of(o, side);
        epi_node *freed = next_in(o, side);
        if (freed) EPI_APPEND(o->cx, o->relations, freed);
    }
}

static void collect(ordering *o, const epi_node *node) {
    for (int i = 0; i < node->members[EPI_RELATION].count; i++)
        EPI_APPEND(o->cx, o->relations, node->members[EPI_RELATION].items[i]);
    for (int i = 0; i < node->members[EPI_ENTITY].count; i++)
        collect(o, node->members[EPI_ENTITY].items[i]);
}

/* Where insertAt has set the two orders against each other, the port's wins: it fixes channels. */
static void finish_ports(ordering *o, const epi_node *relation) {
    for (int i = *cursor_of(o, &relation->outside); i < relation->outside.count; i++) {
        epi_node *port = relation->outside.items[i];
        const epi_nodes *side = epi_side_of(port, relation);
        for (const epi_node *next; (next = next_in(o, side)); ++*cursor_of(o, side))
            add_link(o, port, next);
    }
}

epi_table epi_order_links(epi_loader *loader, const epi_node *tree) {
    ordering o = {loader->cx};
    collect(&o, tree);
    const int count = o.relations.count;
    for (int i = 0; i < o.relations.count; i++) advance(&o, o.relations.items[i]);
    for (int i = 0; i < count; i++) {
        const epi_node *relation = o.relations.items[i];
        finish_ports(&o, relation);
        epi_table_put(o.cx, &o.cursors, relation, "joined", &o);
        for (int j = 0; j < epi_inside(relation)->count; j++)
            if (!epi_table_get(&o.cursors, epi_inside(relation)->items[j], "joined"))
                add_link(&o, epi_inside(relation)->items[j], relation);
    }
    return o.by_entity;
}
