/* Building an IterateOverArray around its body. */
#include "directors/iterate/iterate.h"

enum { PORT_KIND = EPI_NODE_INPUT | EPI_NODE_OUTPUT | EPI_NODE_MULTIPORT };

static void create(epi_loader *loader, epi_node *node) {
    epi_tree_add(loader, node, EPI_PROPERTY, "IterateDirector", epi_iterate_director_class.name,
                 NULL);
    epi_tree_add(loader, node, EPI_PROPERTY, EPI_ITERATION_COUNT, "ptolemy.data.expr.Variable",
                 "0");
}

static epi_node *body_of(epi_ctx *cx, const epi_node *node) {
    const epi_nodes *entities = &node->members[EPI_ENTITY];
    epi_node *body = NULL;
    int count = 0;
    for (int i = 0; i < entities->count; i++) {
        if (entities->items[i]->flags & EPI_NODE_CLASS) continue;
        body = entities->items[i];
        count++;
    }
    if (count > 1)
        epi_raise(cx,
                  "an IterateOverArray can hold only one actor, but this holds %d; several "
                  "can share a composite with a director of its own",
                  count);
    if (body && epi_def_of(body) && epi_def_of(body)->traits & EPI_COMPOSITE &&
        !epi_node_director(body))
        epi_raise_at(cx, EPI_FAULT_MODEL, &body->site,
                     "the composite in an IterateOverArray needs a director, such as SDF");
    return body;
}

/* Gives `to` the ports of `from` that it lacks. */
static void mirror(epi_loader *loader, const epi_node *from, epi_node *to) {
    for (int i = 0; i < from->members[EPI_PORT].count; i++) {
        const epi_node *port = from->members[EPI_PORT].items[i];
        epi_node *twin = epi_node_member(to, EPI_PORT, port->site.name);
        if (!twin && port->flags & EPI_NODE_PORT_PARAMETER && epi_node_parent(to) == from) continue;
        if (!twin) twin = epi_tree_add(loader, to, EPI_PORT, port->site.name, NULL, NULL);
        if (!(twin->flags & EPI_NODE_BUILT_IN)) twin->flags |= port->flags & PORT_KIND;
    }
}

static void join(epi_loader *loader, epi_node *node, epi_node *from, epi_node *to, bool single) {
    const char *name =
        epi_format(epi_loader_ctx(loader), "_relation%d", node->members[EPI_RELATION].count);
    epi_node *relation = epi_tree_add(loader, node, EPI_RELATION, name, NULL, NULL);
    if (single) epi_tree_add(loader, relation, EPI_PROPERTY, "width", NULL, "1");
    epi_tree_link(loader, from, relation);
    epi_tree_link(loader, to, relation);
}

static void adapt(epi_loader *loader, epi_node *node, epi_node *inner) {
    epi_node *outer = epi_node_member(node, EPI_PORT, inner->site.name);
    const bool in = inner->flags & EPI_NODE_INPUT, single = !(inner->flags & EPI_NODE_MULTIPORT);
    /* What is unconnected outside must look so to the body. */
    if (!(inner->flags & PORT_KIND) || (outer->outside.count == 0 && (in || !single))) return;
    const char *name = epi_format(epi_loader_ctx(loader), "_elementsOf_%s", inner->site.name);
    const epi_node *adapter = epi_tree_add(loader, node, EPI_ENTITY, name,
                                           (in ? &epi_unpack_class : &epi_pack_class)->name, NULL);
    join(loader, node, in ? outer : inner, epi_node_member(adapter, EPI_PORT, "input"), single);
    join(loader, node, epi_node_member(adapter, EPI_PORT, "output"), in ? inner : outer, single);
}

static void expand(epi_elab *e, epi_node *node) {
    epi_loader *loader = epi_elab_loader(e);
    epi_node *body = body_of(epi_elab_ctx(e), node);
    const epi_nodes *relations = &node->members[EPI_RELATION];
    while (relations->count > 0) epi_tree_remove(loader, relations->items[relations->count - 1]);
    if (!body) return;
    mirror(loader, body, node);
    mirror(loader, node, body);
    for (int i = 0; i < body->members[EPI_PORT].count; i++)
        adapt(loader, node, body->members[EPI_PORT].items[i]);
}

const epi_class epi_iterate_over_array_class = {
    .name = "ptolemy.actor.lib.hoc.IterateOverArray",
    .doc = "Fires the one actor that it holds for each element of its input arrays, and sends the "
           "results as arrays. It has that actor's ports; iterationCount counts from 1 inside.",
    .traits = EPI_COMPOSITE | EPI_OPEN,
    .create = create,
    .expand = expand,
};

const epi_class epi_iterate_composite_class = {
    .name = "ptolemy.actor.lib.hoc.IterateOverArray$IterateComposite",
    .short_name = "",
    .doc = "A composite as the body of an IterateOverArray.",
    .traits = EPI_COMPOSITE,
};
