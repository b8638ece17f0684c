/* Inputs that nothing feeds, which a run would meet only when it fired their actors. */
#include "kernel/elaborate/stages.h"

static bool is_required(unsigned flags) {
    const unsigned excused = EPI_OUT | EPI_OPTIONAL | EPI_MULTI | EPI_TRIGGER | EPI_PARAMETER;
    return (flags & (EPI_IN | excused)) == EPI_IN;
}

static void complain_unfed(epi_elab *e, const epi_node *port) {
    epi_complain(e, EPI_FAULT_MODEL, &port->site,
                 "nothing feeds this input; connect it, or give it a defaultValue");
}

void epi_lint_inputs(epi_elab *e, const epi_unit *unit) {
    for (int p = 0; p < unit->port_count && !unit->director_node; p++) {
        const epi_port *port = &unit->ports[p];
        if (is_required(port->flags) && !port->receivers && port->default_param < 0)
            complain_unfed(e, port->node);
        if (port->flags & EPI_WANTED && !port->receivers)
            epi_warn(e->cx, &port->node->site,
                     "nothing feeds this input, so '%s' will never send a token",
                     unit->node->site.name);
    }
}

static void lint_links(void *e, epi_node *node) {
    if (node->kind != EPI_ENTITY || !node->def || !epi_node_parent(node) ||
        epi_node_has_trait(node, EPI_COMPOSITE | EPI_PASSIVE) ||
        epi_node_parent(node)->flags & EPI_NODE_MISWIRED)
        return;
    for (int p = 0; p < node->members[EPI_PORT].count; p++) {
        const epi_node *port = node->members[EPI_PORT].items[p];
        if (is_required(epi_port_flags(node, p)) && !port->outside.count &&
            !(port->flags & EPI_NODE_MISWIRED) && !epi_node_text(port, "defaultValue") &&
            !epi_node_text(port, "_defaultValue"))
            complain_unfed(e, port);
    }
}

void epi_lint_links(epi_elab *e) { epi_node_walk(e->tree, lint_links, e); }
