/* Transparent composites that stand for any number of copies of one body. */
#include "kernel/elaborate/elaborate.h"

enum { COUNT };

static const epi_port_def ports[] = {
    {"force", EPI_IN | EPI_MULTI},     {"impulse", EPI_IN | EPI_MULTI},
    {"x", EPI_OUT | EPI_MULTI},        {"v", EPI_OUT | EPI_MULTI},
    {"momentum", EPI_OUT | EPI_MULTI}, {"energy", EPI_OUT | EPI_MULTI},
};
static const epi_port_def rack_ports[] = {
    {"forceX", EPI_IN | EPI_MULTI},     {"forceY", EPI_IN | EPI_MULTI},
    {"impulseX", EPI_IN | EPI_MULTI},   {"impulseY", EPI_IN | EPI_MULTI},
    {"x", EPI_OUT | EPI_MULTI},         {"y", EPI_OUT | EPI_MULTI},
    {"vx", EPI_OUT | EPI_MULTI},        {"vy", EPI_OUT | EPI_MULTI},
    {"momentumX", EPI_OUT | EPI_MULTI}, {"momentumY", EPI_OUT | EPI_MULTI},
    {"energy", EPI_OUT | EPI_MULTI},
};
static const epi_param_def params[] = {[COUNT] = {"count", "2", "int", EPI_POSITIVE}};

static epi_node *only_body(epi_ctx *cx, const epi_node *row) {
    const epi_nodes *bodies = &row->members[EPI_ENTITY];
    if (bodies->count != 1 || row->members[EPI_RELATION].count)
        epi_raise(cx, "it holds exactly one entity and no connections, such as <entity "
                      "name=\"ball\" class=\"Ball\" position=\"index\"/>");
    return bodies->items[0];
}

/* Gives the body's port of the same name the next channel of one of the row's. */
static void join(epi_loader *loader, epi_node *port, const epi_node *body) {
    epi_ctx *cx = epi_loader_ctx(loader);
    epi_node *inner = epi_node_member(body, EPI_PORT, port->site.name);
    if (!port->outside.count && (!inner || port->flags & EPI_NODE_INPUT)) return;
    if (!inner)
        epi_raise(cx, "the row's port '%s' is connected, but its bodies have no such port",
                  port->site.name);
    const char *name = epi_format(cx, "_%s %s", body->site.name, port->site.name);
    epi_node *relation = epi_tree_add(loader, epi_node_parent(port), EPI_RELATION, name,
                                      "ptolemy.actor.TypedIORelation", NULL);
    epi_tree_add(loader, relation, EPI_PROPERTY, "width", "ptolemy.data.expr.Parameter", "1");
    epi_tree_link(loader, port, relation);
    epi_tree_link(loader, inner, relation);
}

static void expand(epi_elab *e, epi_node *row) {
    epi_ctx *cx = epi_elab_ctx(e);
    epi_loader *loader = epi_elab_loader(e);
    epi_node *pattern = only_body(cx, row);
    const epi_value count = epi_elab_value(e, row->members[EPI_PROPERTY].items[COUNT]);
    if (!epi_is_present(count)) epi_raise(cx, "count is blank; give it a number");
    for (int i = 0; i < count.integer; i++) {
        const char *name = epi_format(cx, "%s%d", pattern->site.name, i + 1);
        epi_node *body = epi_tree_copy(loader, pattern, row, name);
        epi_tree_add(loader, body, EPI_PROPERTY, "index", "ptolemy.data.expr.Parameter",
                     epi_format(cx, "%d", i));
        for (int p = 0; p < row->members[EPI_PORT].count; p++)
            join(loader, row->members[EPI_PORT].items[p], body);
    }
    epi_tree_remove(loader, pattern);
}

const epi_class epi_row_class = {
    .name = "epicycle.Row",
    .doc = "Stands for `count` copies of the one entity in it, such as a Ball or a Pendulum. Each "
           "copy has its `index`, counted from 0, and takes one channel of each of the row's "
           "ports. The copies of `ball` are named ball1, ball2 and so on.",
    .traits = EPI_COMPOSITE | EPI_EXTENSION,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .expand = expand,
};

const epi_class epi_rack_class = {
    .name = "epicycle.Rack",
    .doc = "A Row with the ports of a Disc: it stands for `count` copies of the one entity in it, "
           "each with its `index`.",
    .traits = EPI_COMPOSITE | EPI_EXTENSION,
    EPI_PORTS(rack_ports),
    EPI_PARAMS(params),
    .expand = expand,
};
