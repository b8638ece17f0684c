/* State machines: the states and transitions of the short form, and the mirroring of ports. */
#include "kernel/director.h"
#include "kernel/moml/loader.h"

enum { PORT_FLAGS = EPI_NODE_INPUT | EPI_NODE_OUTPUT | EPI_NODE_MULTIPORT };

bool epi_is_modal(const epi_node *node) {
    return epi_is_a(node, EPI_MODAL "modal.ModalModel") ||
           epi_is_a(node, EPI_MODAL "modal.ModalRefinement");
}

static bool is_case(const epi_node *node) { return epi_is_a(node, "ptolemy.actor.lib.hoc.Case"); }

/* Mirroring */

static bool is_controller(const epi_node *node) {
    return epi_is_a(node, EPI_MODAL "modal.ModalController");
}

static bool holds_mirrors(const epi_node *node) {
    return !(node->flags & (EPI_NODE_CLASS | EPI_NODE_LEFT_OUT)) &&
           (is_controller(node) || strstr(epi_last_part(epi_class_name(node)), "Refinement"));
}

/* What a copy says of the original: a controller reads outputs, and so has them as inputs too. */
static unsigned flags_from(const epi_node *copy) {
    const unsigned flags = copy->flags & PORT_FLAGS;
    return flags & EPI_NODE_OUTPUT ? flags & ~(unsigned)EPI_NODE_INPUT : flags;
}

static epi_node *mirror_relation(epi_loader *loader, epi_node *node, epi_node *port) {
    for (int i = 0; i < epi_inside(port)->count; i++)
        if (epi_inside(port)->items[i]) return epi_inside(port)->items[i];
    const char *name = epi_format(loader->cx, "%sRelation", port->site.name);
    epi_node *relation = epi_tree_add(loader, node, EPI_RELATION, name, NULL, NULL);
    epi_tree_link(loader, port, relation);
    return relation;
}

/* A transition's refinement sees at `p_in` what has been written to the output `p` so far. */
static void add_reading_port(epi_loader *loader, epi_node *holder, const epi_node *output,
                             epi_node *relation) {
    const char *name = epi_format(loader->cx, "%s_in", output->site.name);
    epi_node *port = epi_add_port(loader, holder, name, NULL);
    port->flags |= EPI_NODE_INPUT | (output->flags & EPI_NODE_MULTIPORT);
    if (!port->outside.count) epi_tree_link(loader, port, relation);
}

static void mirror_port(epi_loader *loader, epi_node *node, epi_node *port,
                        const epi_nodes *holders) {
    for (int i = 0; i < holders->count; i++) {
        const epi_node *copy = epi_node_member(holders->items[i], EPI_PORT, port->site.name);
        if (copy && !(copy->flags & EPI_NODE_PORT_PARAMETER)) port->flags |= flags_from(copy);
    }
    epi_node *relation = mirror_relation(loader, node, port);
    for (int i = 0; i < holders->count; i++) {
        epi_node *holder = holders->items[i];
        epi_node *copy = epi_add_port(loader, holder, port->site.name, NULL);
        copy->flags |= port->flags & PORT_FLAGS;
        if (is_controller(holder) && copy->flags & EPI_NODE_OUTPUT) copy->flags |= EPI_NODE_INPUT;
        if (!copy->outside.count) epi_tree_link(loader, copy, relation);
        if (port->flags & EPI_NODE_OUTPUT &&
            epi_is_a(holder, EPI_MODAL "modal.TransitionRefinement"))
            add_reading_port(loader, holder, port, relation);
    }
}

static bool mirrors(const epi_node *node) {
    return epi_has_trait(node, EPI_COMPOSITE) && (epi_is_modal(node) || is_case(node));
}

static void mirror_onto(epi_loader *loader, epi_node *node, const epi_nodes *holders) {
    const epi_nodes *ports = &node->members[EPI_PORT];
    for (int i = 0; i < ports->count; i++)
        if (!(ports->items[i]->flags & (EPI_NODE_PORT_PARAMETER | EPI_NODE_BUILT_IN)))
            mirror_port(loader, node, ports->items[i], holders);
    for (int i = 0; i < holders->count; i++) epi_mirror_ports(loader, holders->items[i]);
}

void epi_mirror_ports(epi_loader *loader, epi_node *node) {
    if (!mirrors(node)) return;
    epi_nodes holders = {0};
    for (int i = 0; i < node->members[EPI_ENTITY].count; i++)
        if (holds_mirrors(node->members[EPI_ENTITY].items[i]))
            EPI_APPEND(loader->cx, holders, node->members[EPI_ENTITY].items[i]);
    mirror_onto(loader, node, &holders);
}

void epi_give_mirrors(epi_loader *loader, epi_node *node) {
    epi_node *parent = epi_node_parent(node);
    if (parent && mirrors(parent) && holds_mirrors(node))
        mirror_onto(loader, parent, &(epi_nodes){&node, 1, 1});
}

const char *epi_implied_entity_class(const epi_node *parent, const char *class_name) {
    if (class_name && !epi_same(class_name, "Refinement")) return class_name;
    if (parent && is_case(parent)) return "ptolemy.actor.lib.hoc.Refinement";
    if (parent && epi_is_modal(parent)) return EPI_MODAL "modal.Refinement";
    return class_name ? class_name : EPI_COMPOSITE_CLASS;
}

/* States and transitions */

static epi_node *machine_of(epi_loader *loader, epi_node *container, const epi_xml *element) {
    if (epi_is_modal(container))
        return epi_add_entity(loader, container, "_Controller", EPI_MODAL "modal.ModalController",
                              NULL);
    if (!is_controller(container) && !epi_is_a(container, EPI_MODAL "kernel.FSMActor"))
        epi_raise(loader->cx, "a <%s> belongs in an entity of class ModalModel or FSMActor%s",
                  element->tag,
                  is_case(container)
                      ? "; a Case holds entities, each named for a value of its control"
                      : "");
    return container;
}

/* The class of refinement that the contents of a state call for, or NULL if they need none. */
static const char *refinement_class(epi_ctx *cx, const epi_xml *state) {
    bool has_states = false, has_actors = false;
    for (const epi_xml *child = state->children; child; child = child->next) {
        has_states |= epi_is_among(child->tag, "state transition");
        has_actors |= epi_is_among(child->tag, "director entity connect relation link input group");
        if (epi_same(child->tag, "port"))
            epi_raise(cx, "a state has the ports of its modal model; declare the port there");
    }
    if (has_states && has_actors)
        epi_raise(cx, "a state holds either states or actors; put the actors in an inner state");
    if (has_states) return EPI_MODAL "modal.ModalRefinement";
    return has_actors ? EPI_MODAL "modal.Refinement" : NULL;
}

static void refine(epi_loader *loader, epi_node *modal, epi_node *state, const char *class_name,
                   const epi_xml *element) {
    const char *name = state->site.name;
    if (!epi_is_modal(modal))
        epi_raise(loader->cx, "the states of an FSMActor hold nothing; make '%s' a ModalModel",
                  modal->site.name);
    epi_node *refinement = epi_node_member(modal, EPI_ENTITY, name);
    if (!refinement) {
        refinement = epi_add_entity(loader, modal, name, class_name, NULL);
        const char *others = epi_node_text(state, "refinementName");
        epi_add_property(loader, state, "refinementName", EPI_TEXT_CLASS,
                         others && *others ? epi_format(loader->cx, "%s, %s", name, others) : name);
    }
    if (refinement->flags & EPI_NODE_LEFT_OUT) return;
    epi_give_mirrors(loader, refinement);
    epi_read_contents(loader, refinement, element);
}

void epi_read_state(epi_loader *loader, epi_node *container, const epi_xml *element) {
    epi_node *machine = machine_of(loader, container, element);
    const char *name = epi_required(loader, element, "name");
    epi_node *state = epi_node_member(machine, EPI_ENTITY, name);
    if (state && !state->generation && !loader->now.generation)
        epi_raise(loader->cx, "there is already a state '%s', at %s", name,
                  epi_site_place(loader->cx, &state->site));
    if (!state) state = epi_add_entity(loader, machine, name, EPI_MODAL "kernel.State", NULL);
    epi_read_attributes(loader, state, element, "name");
    const char *class_name = refinement_class(loader->cx, element);
    const epi_node *inherited = epi_node_member(container, EPI_ENTITY, name);
    if (class_name || (inherited && inherited != state && state->generation))
        refine(loader, container, state, class_name, element);
    else
        epi_read_contents(loader, state, element);
}

static epi_node *port_of_state(epi_loader *loader, const epi_node *machine, const char *name,
                               const char *port) {
    epi_node *state = epi_node_member(machine, EPI_ENTITY, name);
    if (!state)
        epi_raise(loader->cx, "there is no state '%s'%s", name,
                  epi_member_hint(loader->cx, machine, EPI_ENTITY, name));
    return epi_add_port(loader, state, port, "ptolemy.kernel.ComponentPort");
}

void epi_read_transition(epi_loader *loader, epi_node *container, const epi_xml *element) {
    epi_node *machine = machine_of(loader, container, element);
    const char *name = epi_xml_get(element, "name");
    epi_node *transition = name ? epi_node_member(machine, EPI_RELATION, name) : NULL;
    if (transition && (epi_xml_get(element, "from") || epi_xml_get(element, "to")))
        epi_raise(loader->cx,
                  "there is already a transition '%s'; to change it, leave out from and to", name);
    if (!transition) {
        const char *from = epi_required(loader, element, "from");
        const char *to = epi_required(loader, element, "to");
        epi_node *source = port_of_state(loader, machine, from, "outgoingPort");
        epi_node *target = port_of_state(loader, machine, to, "incomingPort");
        if (!name)
            name = epi_unique_name(loader, machine, EPI_RELATION,
                                   epi_format(loader->cx, "%s to %s", from, to));
        transition =
            epi_tree_add(loader, machine, EPI_RELATION, name, EPI_MODAL "kernel.Transition", NULL);
        epi_tree_link(loader, source, transition);
        epi_tree_link(loader, target, transition);
    }
    epi_read_attributes(loader, transition, element, "name from to");
    epi_read_contents(loader, transition, element);
}

void epi_imply_director(epi_loader *loader, epi_node *node) {
    const epi_node *parent = epi_node_parent(node);
    const epi_nodes *actors = &node->members[EPI_ENTITY];
    const bool is_hand_written =
        (actors->count ? actors->items[0] : node)->flags & EPI_NODE_SHORT_FORM;
    if (!is_hand_written || !parent || !mirrors(parent) || !holds_mirrors(node) ||
        is_controller(node) || epi_is_modal(node) || epi_node_director(node))
        return;
    for (const epi_node *outer = parent; outer; outer = epi_node_parent(outer)) {
        const epi_node *director = epi_node_director(outer);
        const epi_domain domain =
            director ? epi_def_of(director)->directing->domain : EPI_DOMAIN_OTHER;
        if (domain == EPI_DOMAIN_CONTINUOUS || domain == EPI_DOMAIN_DE || domain == EPI_DOMAIN_SR ||
            domain == EPI_DOMAIN_SDF) {
            const char *name = epi_unique_name(loader, node, EPI_PROPERTY, "director");
            epi_add_property(loader, node, name, epi_class_name(director), NULL);
            return;
        }
    }
}
