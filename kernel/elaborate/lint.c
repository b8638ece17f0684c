/* Inputs that nothing feeds, which a run would meet only when it fired their actors. */
#include "kernel/director.h"
#include "kernel/elaborate/stages.h"

static bool is_required(unsigned flags) {
    const unsigned excused = EPI_OUT | EPI_OPTIONAL | EPI_MULTI | EPI_TRIGGER | EPI_PARAMETER;
    return (flags & (EPI_IN | excused)) == EPI_IN;
}

static void complain_unfed(epi_elab *e, const epi_node *port) {
    epi_complain(e, EPI_FAULT_MODEL, &port->site, "nothing feeds this input; connect it");
}

/* A saved model fails only if the actor fires, which the top level of any director but DE ensures.
 */
static bool is_fatal(const epi_unit *unit) {
    return unit->dialect == EPI_DIALECT_PLAIN ||
           (!unit->parent->parent && unit->parent->def->directing->domain != EPI_DOMAIN_DE);
}

void epi_lint_inputs(epi_elab *e, const epi_unit *unit) {
    epi_read_ahead(unit, EPI_UNIT_BYTES);
    for (int p = 0; p < unit->port_count && !unit->director_node; p++) {
        const epi_port *port = &unit->ports[p];
        const bool lacks = is_required(port->flags) && !port->receivers;
        if (lacks && is_fatal(unit))
            complain_unfed(e, port->node);
        else if (lacks)
            epi_warn(e->cx, &port->node->site,
                     "nothing feeds this input, so the run will fail if '%s' fires",
                     unit->node->site.name);
        else if (e->options->lint && port->flags & EPI_WANTED && !port->receivers)
            epi_warn(e->cx, &port->node->site,
                     "nothing feeds this input, so '%s' will never send a token",
                     unit->node->site.name);
    }
}

static void lint_links(void *e, epi_node *node) {
    if (node->kind != EPI_ENTITY || !epi_def_of(node) || !epi_node_parent(node) ||
        epi_node_has_trait(node, EPI_COMPOSITE | EPI_PASSIVE) ||
        epi_node_parent(node)->flags & EPI_NODE_MISWIRED)
        return;
    for (int p = 0; p < node->members[EPI_PORT].count; p++) {
        const epi_node *port = node->members[EPI_PORT].items[p];
        if (is_required(epi_port_flags(node, p)) && !port->outside.count &&
            !(port->flags & EPI_NODE_MISWIRED))
            complain_unfed(e, port);
    }
}

void epi_lint_links(epi_elab *e) { epi_node_walk(e->tree, lint_links, e); }
