/* Editing the tree, for the composites that build their own contents. */
#include "actors/continuous/network.h"

static void remove_all(epi_loader *loader, const epi_nodes *members) {
    for (int i = members->count - 1; i >= 0; i--) epi_tree_remove(loader, members->items[i]);
}

epi_subcircuit epi_network_begin(epi_elab *e, epi_node *node) {
    const epi_subcircuit n = {e, epi_elab_ctx(e), epi_elab_loader(e), node};
    remove_all(n.loader, &node->members[EPI_ENTITY]);
    remove_all(n.loader, &node->members[EPI_RELATION]);
    return n;
}

epi_value epi_network_param(const epi_subcircuit *n, const char *name) {
    const epi_value v = epi_elab_value(n->elab, epi_node_member(n->node, EPI_PROPERTY, name));
    n->cx->site = &n->node->site;
    if (v.kind <= EPI_NIL) epi_raise(n->cx, "%s is empty; give it a value", name);
    return v;
}

bool epi_is_zero_matrix(epi_ctx *cx, epi_value matrix) {
    for (int i = 0; i < epi_length(cx, matrix); i++)
        if (epi_real(cx, epi_items(cx, matrix)[i]) != 0) return false;
    return true;
}

epi_node *epi_network_actor(const epi_subcircuit *n, const char *class_name, const char *name,
                            const char *parameter, const char *text) {
    epi_node *actor = epi_tree_add(n->loader, n->node, EPI_ENTITY, name,
                                   epi_format(n->cx, "ptolemy.%s", class_name), NULL);
    if (parameter) epi_tree_add(n->loader, actor, EPI_PROPERTY, parameter, NULL, text);
    return actor;
}

epi_node *epi_network_integrator(const epi_subcircuit *n, const char *name, const char *initial) {
    return epi_network_actor(n, "domains.continuous.lib.Integrator", name, "initialState", initial);
}

void epi_network_attach(const epi_subcircuit *n, epi_node *signal, epi_node *owner,
                        const char *port) {
    epi_tree_link(n->loader, epi_node_member(owner, EPI_PORT, port), signal);
}

epi_node *epi_network_signal(const epi_subcircuit *n, epi_node *owner, const char *port) {
    const char *name = epi_format(n->cx, "signal%d", n->node->members[EPI_RELATION].count);
    epi_node *signal = epi_tree_add(n->loader, n->node, EPI_RELATION, name, NULL, NULL);
    epi_network_attach(n, signal, owner, port);
    return signal;
}
