/* Between signals and events: a detector of changes, and a subsystem that runs on a trigger. */
#include "kernel/director.h"
#include "kernel/elaborate/elaborate.h"
#include "kernel/lower.h"

enum { INPUT, OUTPUT };
enum { DIRECTION, INITIAL_VALUE };
enum { BOTH, RISING, FALLING };

static const epi_port_def change_ports[] = {
    [INPUT] = {"input", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT},
};
static const epi_param_def change_params[] = {
    [DIRECTION] = {"direction", "both", "string", EPI_STRING_MODE, "both|rising|falling"},
    [INITIAL_VALUE] = {"initialValue"},
};

static void start(epi_actor *a, void *previous) {
    *(epi_value *)previous = epi_param_value(a, INITIAL_VALUE);
}

static bool has_changed(const epi_actor *a, epi_value from, epi_value to) {
    if (epi_holds(a->cx, EPI_EQUAL, from, to)) return false;
    if (epi_param_choice(a, DIRECTION) == BOTH) return true;
    const bool rises = to.kind == EPI_BOOL ? to.integer : epi_holds(a->cx, EPI_GREATER, to, from);
    return rises == (epi_param_choice(a, DIRECTION) == RISING);
}

static void fire(epi_actor *a, void *previous) {
    const epi_value from = *(epi_value *)previous, to = epi_in(a, INPUT);
    if (epi_is_present(from) && epi_is_present(to) && has_changed(a, from, to))
        epi_send(a, OUTPUT, to);
}

static void commit(epi_actor *a, void *previous) {
    if (epi_present(a, INPUT)) *(epi_value *)previous = epi_in(a, INPUT);
}

const epi_class epi_change_to_event_class = {
    .name = "epicycle.entities.ChangeToEvent",
    .doc = "Passes on an input that differs from the one before, or only one that has risen or "
           "fallen. The first is compared with initialValue, if there is one.",
    .traits = EPI_EXTENSION,
    EPI_PORTS(change_ports),
    EPI_PARAMS(change_params),
    .state = EPI_SHAPE(epi_value, 1, 0),
    .start = start,
    .fire = fire,
    .commit = commit,
    .lower = epi_lower_reactive,
};

/* TriggeredSubsystem */

static const epi_port_def subsystem_ports[] = {{"trigger", EPI_IN | EPI_TRIGGER | EPI_ANY}};

/* Puts a latch beside the subsystem, in the way of one of its inputs. */
static void add_latch(epi_loader *loader, epi_node *node, epi_node *port, epi_node *trigger) {
    epi_ctx *cx = epi_loader_ctx(loader);
    epi_node *around = epi_node_parent(node);
    const char *name = epi_format(cx, "_%s latch %s", node->site.name, port->site.name);
    epi_node *latch =
        epi_tree_add(loader, around, EPI_ENTITY, name, "epicycle.entities.SignalLatch", NULL);
    epi_node *input = epi_node_member(latch, EPI_PORT, "input");
    input->outside = port->outside;
    port->outside = (epi_nodes){0};
    for (int i = 0; i < input->outside.count; i++) {
        const epi_node *relation = input->outside.items[i];
        for (int k = 0; relation && k < relation->outside.count; k++)
            if (relation->outside.items[k] == port) relation->outside.items[k] = input;
    }
    epi_tree_link(loader, epi_node_member(latch, EPI_PORT, "trigger"), trigger);
    epi_tree_connect(loader, around, name,
                     epi_format(cx, "%s.%s", node->site.name, port->site.name));
}

static void expand(epi_elab *e, epi_node *node) {
    epi_loader *loader = epi_elab_loader(e);
    const epi_nodes *ports = &node->members[EPI_PORT];
    const epi_nodes *triggers = &ports->items[0]->outside;
    if (!triggers->count || !triggers->items[0])
        epi_raise(epi_elab_ctx(e), "this subsystem would never run; connect its trigger");
    if (!epi_node_director(node))
        epi_tree_add(loader, node, EPI_PROPERTY, "SRDirector",
                     "ptolemy.domains.sr.kernel.SRDirector", NULL);
    for (int i = 1; i < ports->count; i++) {
        epi_node *port = ports->items[i];
        if (!(port->flags & EPI_NODE_INPUT) || !port->outside.count) continue;
        if (port->flags & EPI_NODE_MULTIPORT)
            epi_raise_at(epi_elab_ctx(e), EPI_FAULT_MODEL, &port->site,
                         "a triggered subsystem cannot hold a multiport; use a port a channel");
        add_latch(loader, node, port, triggers->items[0]);
    }
}

/* It must not run before the latches have answered the same trigger. */
static void causality(epi_ctx *cx, const epi_unit *unit, const epi_actor *live, epi_causality *c) {
    for (int port = 0; port < c->ports; port++) {
        if (unit->ports[port].flags & EPI_IN)
            c->group[port] = 0;
        else
            c->depends[(size_t)port * (size_t)c->ports] = true;
    }
}

const epi_class epi_triggered_subsystem_class = {
    .name = "epicycle.entities.TriggeredSubsystem",
    .doc = "A composite that runs once for each event at `trigger`, on the latest values of its "
           "other inputs. Its director is SR unless it is given another.",
    .traits = EPI_COMPOSITE | EPI_EXTENSION,
    EPI_PORTS(subsystem_ports),
    .expand = expand,
    .causality = causality,
};
