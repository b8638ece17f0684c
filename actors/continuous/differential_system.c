/* A system of differential equations, given as formulas. */
#include "actors/continuous/network.h"

static const epi_param_def params[] = {
    {"stateVariableNames"},
    {"t", "0.0", "double"},
};

typedef struct {
    epi_subcircuit network;
    epi_table signals; /* by the name that formulas use */
    epi_node *formula; /* being wired */
} equations;

static void create(epi_loader *loader, epi_node *node) {
    epi_tree_add(loader, node, EPI_PROPERTY, "ContinuousDirector",
                 "ptolemy.domains.continuous.kernel.ContinuousDirector", NULL);
}

static void name_signal(equations *s, const char *name, epi_node *owner, const char *port) {
    if (epi_table_get(&s->signals, NULL, name))
        epi_raise(s->network.cx, "'%s' names two of the states, the inputs and the time t", name);
    epi_table_put(s->network.cx, &s->signals, NULL, name,
                  epi_network_signal(&s->network, owner, port));
}

static void wire_name(void *user, const char *name) {
    equations *s = user;
    epi_node *signal = epi_table_get(&s->signals, NULL, name);
    if (!signal || epi_node_member(s->formula, EPI_PORT, name)) return;
    epi_tree_add(s->network.loader, s->formula, EPI_PORT, name, NULL, NULL)->flags |=
        EPI_NODE_INPUT;
    epi_network_attach(&s->network, signal, s->formula, name);
}

/* The signal given by the text of a parameter. It waits for just the signals that it names. */
static epi_node *add_formula(equations *s, const char *parameter) {
    const epi_subcircuit *n = &s->network;
    const char *text = epi_node_text(n->node, parameter);
    const epi_expr *expr = text ? epi_expr_parse(n->cx, text, n->node->dialect) : NULL;
    if (!expr) epi_raise(n->cx, "add a parameter '%s' that holds its formula", parameter);
    s->formula = epi_network_actor(n, "actor.lib.Expression",
                                   epi_format(n->cx, "%s formula", parameter), "expression", text);
    epi_expr_names(n->cx, expr, wire_name, s);
    return epi_network_signal(n, s->formula, "output");
}

/* The formulas are parameters too, so each name in them must have a value. */
static void give_value(const epi_subcircuit *n, const char *name) {
    if (!epi_node_member(n->node, EPI_PROPERTY, name))
        epi_tree_add(n->loader, n->node, EPI_PROPERTY, name, "ptolemy.data.expr.Parameter", "0.0");
}

static epi_nodes add_states(equations *s) {
    const epi_subcircuit *n = &s->network;
    const epi_value names = epi_network_param(n, "stateVariableNames");
    epi_nodes states = {0};
    for (int i = 0; names.kind == EPI_ARRAY && i < epi_length(n->cx, names); i++) {
        const char *name = epi_trim(n->cx, epi_chars(n->cx, epi_items(n->cx, names)[i]));
        if (!*name) epi_raise(n->cx, "stateVariableNames holds an empty name");
        give_value(n, name);
        EPI_APPEND(n->cx, states, epi_network_integrator(n, name, name));
        name_signal(s, name, states.items[i], "state");
    }
    if (!states.count)
        epi_raise(n->cx, "stateVariableNames must be an array such as {\"x\", \"v\"}");
    return states;
}

static bool is_signal(const epi_node *port, unsigned direction) {
    return (port->flags & (direction | EPI_NODE_PORT_PARAMETER)) == direction;
}

static void expand(epi_elab *e, epi_node *node) {
    equations s = {epi_network_begin(e, node)};
    const epi_subcircuit *n = &s.network;
    const epi_nodes ports = node->members[EPI_PORT];
    name_signal(&s, "t", epi_network_actor(n, "actor.lib.CurrentTime", "t now", NULL, NULL),
                "output");
    for (int i = 0; i < ports.count; i++) {
        const char *name = ports.items[i]->site.name;
        give_value(n, name);
        if (is_signal(ports.items[i], EPI_NODE_INPUT)) name_signal(&s, name, node, name);
    }
    const epi_nodes states = add_states(&s);
    for (int i = 0; i < states.count; i++) {
        const char *parameter = epi_format(n->cx, "%s_dot", states.items[i]->site.name);
        epi_network_attach(n, add_formula(&s, parameter), states.items[i], "derivative");
    }
    for (int i = 0; i < ports.count; i++) {
        if (!is_signal(ports.items[i], EPI_NODE_OUTPUT)) continue;
        const char *name = ports.items[i]->site.name;
        epi_tree_add(n->loader, ports.items[i], EPI_PROPERTY, "_type",
                     "ptolemy.actor.TypeAttribute", "double");
        epi_network_attach(n, add_formula(&s, name), node, name);
    }
}

const epi_class epi_differential_system_class = {
    .name = "ptolemy.domains.continuous.lib.DifferentialSystem",
    .doc = "For each name x in stateVariableNames, the parameter x is the initial value and x_dot "
           "the formula for the derivative. The formula for an output is the parameter of its "
           "name. Formulas may use the states, the inputs and the time t.",
    .traits = EPI_COMPOSITE | EPI_OPEN,
    EPI_PARAMS(params),
    .create = create,
    .expand = expand,
};
