/* A composite that stands for several copies of itself. */
#include "kernel/elaborate/elaborate.h"

enum { COUNT, INSTANCE, SHOW_CLONES };

static const epi_param_def params[] = {
    [COUNT] = {"nInstances", "1", "int", EPI_NON_NEGATIVE},
    [INSTANCE] = {"instance", "0", "int"},
    [SHOW_CLONES] = {"showClones", "false", "boolean"},
};

static const char COPY_MARKER[] = "_copy";

/* How the copies of one port are connected: each to a new channel of these multiports, or, if
 * there are none, all to the original's relation. */
typedef struct {
    epi_node *relation;
    epi_nodes multiports;
} connection;

static void add_once(epi_ctx *cx, epi_nodes *nodes, epi_node *node) {
    for (int i = 0; i < nodes->count; i++)
        if (nodes->items[i] == node) return;
    EPI_APPEND(cx, *nodes, node);
}

/* A port of the container is seen from inside, so its direction is reversed. */
static void add_peer(epi_ctx *cx, connection *c, const epi_node *port, epi_node *peer) {
    const epi_node *original = epi_node_parent(port);
    const bool output = port->flags & EPI_NODE_OUTPUT;
    const bool reversed = epi_node_parent(peer) == epi_node_parent(original);
    if (peer == port || !(peer->flags & (output != reversed ? EPI_NODE_INPUT : EPI_NODE_OUTPUT)))
        return;
    if (peer->flags & EPI_NODE_MULTIPORT)
        add_once(cx, &c->multiports, peer);
    else if (output)
        epi_raise_at(cx, EPI_FAULT_MODEL, &port->site,
                     "each instance needs a channel of its own, but %s is not a multiport",
                     epi_site_path(cx, &peer->site));
}

static connection connection_of(epi_ctx *cx, const epi_node *port) {
    connection c = {0};
    for (int i = 0; i < port->outside.count; i++) {
        if (!port->outside.items[i]) continue;
        if (c.relation)
            epi_raise_at(cx, EPI_FAULT_MODEL, &port->site,
                         "a port of a MultiInstanceComposite may be linked to only one relation");
        c.relation = port->outside.items[i];
    }
    epi_nodes group = {0};
    if (c.relation) add_once(cx, &group, c.relation);
    for (int r = 0; r < group.count; r++) {
        const epi_node *relation = group.items[r];
        for (int i = 0; i < epi_inside(relation)->count; i++)
            add_once(cx, &group, epi_inside(relation)->items[i]);
        for (int i = 0; i < relation->outside.count; i++)
            add_peer(cx, &c, port, relation->outside.items[i]);
    }
    return c;
}

static void connect_copy(epi_loader *loader, const connection *c, epi_node *port) {
    if (!c->multiports.count) {
        if (c->relation && !(port->flags & EPI_NODE_OUTPUT))
            epi_tree_link(loader, port, c->relation);
        return;
    }
    const epi_node *copy = epi_node_parent(port);
    const char *name =
        epi_format(epi_loader_ctx(loader), "_%s %s", copy->site.name, port->site.name);
    epi_node *relation = epi_tree_add(loader, epi_node_parent(copy), EPI_RELATION, name,
                                      "ptolemy.actor.TypedIORelation", NULL);
    const char *width = epi_node_text(c->relation, "width");
    if (width)
        epi_tree_add(loader, relation, EPI_PROPERTY, "width", "ptolemy.data.expr.Parameter", width);
    epi_tree_link(loader, port, relation);
    for (int i = 0; i < c->multiports.count; i++)
        epi_tree_link(loader, c->multiports.items[i], relation);
}

static epi_node *add_copy(epi_loader *loader, const epi_node *original, int instance) {
    epi_ctx *cx = epi_loader_ctx(loader);
    epi_node *container = epi_node_parent(original);
    const char *name = epi_format(cx, "%s_%d", original->site.name, instance);
    if (epi_node_member(container, EPI_ENTITY, name))
        epi_raise(cx, "instance %d needs the name '%s'; rename the entity that has it", instance,
                  name);
    epi_node *copy = epi_tree_copy(loader, original, container, name);
    epi_tree_add(loader, copy, EPI_PROPERTY, params[INSTANCE].name, NULL,
                 epi_format(cx, "%d", instance));
    epi_tree_add(loader, copy, EPI_PROPERTY, COPY_MARKER, "ptolemy.kernel.util.Attribute", NULL);
    return copy;
}

static void expand(epi_elab *e, epi_node *node) {
    epi_ctx *cx = epi_elab_ctx(e);
    epi_loader *loader = epi_elab_loader(e);
    if (!epi_node_parent(node) || epi_node_member(node, EPI_PROPERTY, COPY_MARKER)) return;
    if (!epi_node_director(node))
        epi_raise(cx, "a MultiInstanceComposite needs a director; add one");
    const epi_value count = epi_elab_value(e, node->members[EPI_PROPERTY].items[COUNT]);
    if (!epi_is_present(count)) epi_raise(cx, "nInstances is blank; give it a number");

    const epi_nodes *ports = &node->members[EPI_PORT];
    connection *connections = EPI_NEW(cx, connection, ports->count);
    for (int p = 0; count.integer > 1 && p < ports->count; p++)
        connections[p] = connection_of(cx, ports->items[p]);
    for (int instance = 1; instance < count.integer; instance++) {
        const epi_node *copy = add_copy(loader, node, instance);
        for (int p = 0; p < ports->count; p++)
            connect_copy(loader, &connections[p], copy->members[EPI_PORT].items[p]);
    }
}

const epi_class epi_multi_instance_composite_class = {
    .name = "ptolemy.actor.lib.hoc.MultiInstanceComposite",
    .doc = "An opaque composite that runs as nInstances copies, each knowing its number as "
           "`instance`. Each copy takes a channel of the multiports that it is connected to.",
    .traits = EPI_COMPOSITE,
    EPI_PARAMS(params),
    .expand = expand,
};
