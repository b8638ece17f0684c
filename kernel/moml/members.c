/* Adding entities, ports and relations, and building them from their descriptors. */
#include "kernel/moml/loader.h"

/* Descriptors */

static void build_port(epi_loader *loader, epi_node *node, const epi_port_def *def) {
    epi_node *port = epi_new_node(loader, node, EPI_PORT, def->name);
    epi_tree_set_class(loader, port, "ptolemy.actor.TypedIOPort");
    if (def->flags & (EPI_IN | EPI_PARAMETER)) port->flags |= EPI_NODE_INPUT;
    if (def->flags & EPI_OUT) port->flags |= EPI_NODE_OUTPUT;
    if (def->flags & EPI_MULTI) port->flags |= EPI_NODE_MULTIPORT;
    epi_node *parameter =
        def->flags & EPI_PARAMETER ? epi_node_member(node, EPI_PROPERTY, def->name) : NULL;
    if (!parameter) return;
    epi_tree_set_class(loader, parameter, "ptolemy.actor.parameters.PortParameter");
    parameter->flags |= EPI_NODE_PORT_PARAMETER;
    epi_tree_set_class(loader, port, "ptolemy.actor.parameters.ParameterPort");
    port->flags |= EPI_NODE_PORT_PARAMETER;
}

static void build_director(epi_loader *loader, epi_node *director) {
    static const epi_param_def common[] = {
        {"startTime"}, {"stopTime"}, {"synchronizeToRealTime", "false"}};
    static const epi_param_def of_clock[] = {{"clockRate", "1.0"},
                                             {"globalTimeResolution", "1E-10", .family = "clock"}};
    director->role = EPI_ROLE_DIRECTOR;
    for (int i = 0; i < EPI_COUNT(common); i++)
        if (!epi_node_member(director, EPI_PROPERTY, common[i].name))
            epi_add_built_in_parameter(loader, director, &common[i]);
    epi_node *clock = epi_new_node(loader, director, EPI_PROPERTY, "localClock");
    epi_tree_set_class(loader, clock, "ptolemy.actor.LocalClock");
    for (int i = 0; i < EPI_COUNT(of_clock); i++)
        epi_add_built_in_parameter(loader, clock, &of_clock[i]);
}

void epi_build(epi_loader *loader, epi_node *node, const epi_class *def) {
    const bool was_built_in = loader->now.built_in;
    loader->now.built_in = true;
    epi_contents(loader, node)->def = def;
    epi_tree_set_class(loader, node, def->name);
    for (int i = 0; i < def->param_count; i++)
        epi_add_built_in_parameter(loader, node, &def->params[i]);
    if (node->kind == EPI_PROPERTY) build_director(loader, node);
    for (int i = 0; i < def->port_count; i++) build_port(loader, node, &def->ports[i]);
    if (def->create) def->create(loader, node);
    loader->now.built_in = was_built_in;
}

/* Entities */

static epi_node *leave_out(epi_loader *loader, epi_node *parent, const char *name) {
    epi_node *node = epi_new_named(loader, parent, EPI_ENTITY, name);
    node->flags |= EPI_NODE_LEFT_OUT;
    return node;
}

static epi_node *hold_slider(epi_loader *loader, epi_node *parent, const char *name) {
    epi_node *node = epi_add_entity(loader, parent, name, "ptolemy.actor.lib.Const", NULL);
    epi_add_property(loader, node, "slider", EPI_PARAMETER_CLASS, "0");
    epi_add_property(loader, node, "value", NULL, "slider");
    return node;
}

static epi_node *stand_in(epi_loader *loader, epi_node *parent, const char *name,
                          const char *class_name) {
    if (parent && epi_same(class_name, "ptolemy.actor.lib.gui.SliderSource")) {
        epi_warn_of_graphics(loader);
        return hold_slider(loader, parent, name);
    }
    epi_node *node = leave_out(loader, parent, name);
    if (parent && epi_only_draws(class_name)) {
        epi_warn_of_graphics(loader);
        return node;
    }
    if (parent) parent->flags |= EPI_NODE_INCOMPLETE;
    loader->lacks_names |= !parent;
    if (epi_find_class(loader, NULL, class_name, NULL, EPI_WANT_DIRECTOR).def)
        epi_raise(loader->cx, "%s is a director; write <director class=\"%s\"/>", class_name,
                  class_name);
    epi_near near = {.wanted = class_name};
    epi_offer_classes(loader, &near, parent, EPI_WANT_ACTOR);
    epi_lack_class(loader, &near);
    return node;
}

static void check_reopening(epi_loader *loader, epi_node *node, const char *class_name) {
    if (!class_name || node->flags & (EPI_NODE_BUILT_IN | EPI_NODE_LEFT_OUT)) return;
    const bool is_own = !node->generation && !loader->now.generation;
    const epi_class *def =
        epi_find_class(loader, epi_node_parent(node), class_name, NULL, EPI_WANT_ACTOR).def;
    const bool differs = def && def != epi_def_of(node) &&
                         !(def->traits & EPI_COMPOSITE && epi_has_trait(node, EPI_COMPOSITE));
    if (differs || (is_own && epi_is_hand_written(loader)))
        epi_raise(loader->cx,
                  "the name '%s' is already taken, at %s; choose another, or leave out the class "
                  "to change that entity",
                  node->site.name, epi_site_place(loader->cx, &node->site));
}

static epi_node *reopen_or_check(epi_loader *loader, epi_node *parent, const char *name,
                                 const char *class_name) {
    epi_node *node = epi_node_member(parent, EPI_ENTITY, name);
    if (node) {
        check_reopening(loader, node, class_name);
    } else if (parent->kind != EPI_ENTITY ||
               (!epi_has_trait(parent, EPI_COMPOSITE | EPI_OPEN | EPI_PASSIVE) &&
                epi_is_hand_written(loader))) {
        epi_raise(loader->cx,
                  "'%s' is not a composite, so it cannot hold an entity; is its element "
                  "closed?",
                  parent->site.name);
    }
    return node;
}

epi_node *epi_add_entity(epi_loader *loader, epi_node *parent, const char *name,
                         const char *class_name, const char *source) {
    epi_node *node = parent ? reopen_or_check(loader, parent, name, class_name) : NULL;
    if (node) return node;
    class_name = epi_implied_entity_class(parent, class_name);
    const epi_found found = epi_find_class(loader, parent, class_name, source, EPI_WANT_ACTOR);
    if (found.def) {
        node = epi_new_named(loader, parent, EPI_ENTITY, name);
        epi_build(loader, node, found.def);
    } else if (found.base) {
        node = epi_instantiate(loader, found.base, parent, name);
        epi_extra_of(node)->origin = epi_keep(loader, class_name);
    } else {
        node = stand_in(loader, parent, name, class_name);
    }
    return node;
}

/* Ports */

static const epi_param_def publishing[] = {
    {"channel", "", .flags = EPI_STRING_MODE},
    {"global", "false"},
    {"initialTokens"},
};
static const epi_param_def aggregating[] = {{"operation", "add", .flags = EPI_STRING_MODE}};
static const epi_param_def constant[] = {
    {"constantValue", "0"}, {"numberOfTokens", "UNBOUNDED"}, {"UNBOUNDED", "-1"}};

static const struct port_class {
    const char *name;
    unsigned direction; /* only ports that are connected by name have one from the start */
    const epi_param_def *params;
    int param_count;
} port_classes[] = {
    {"ptolemy.actor.TypedIOPort"},
    {"ptolemy.actor.PublisherPort", EPI_NODE_OUTPUT},
    {"ptolemy.actor.ConstantPublisherPort", EPI_NODE_OUTPUT, EPI_PARAMS(constant)},
    {"ptolemy.actor.SubscriberPort", EPI_NODE_INPUT},
    {"ptolemy.actor.SubscriptionAggregatorPort", EPI_NODE_INPUT, EPI_PARAMS(aggregating)},
};

static void build_channel_port(epi_loader *loader, epi_node *port, const struct port_class *def) {
    const bool was_built_in = loader->now.built_in;
    loader->now.built_in = true;
    port->flags |= def->direction;
    for (int i = 0; i < EPI_COUNT(publishing); i++)
        epi_add_built_in_parameter(loader, port, &publishing[i]);
    for (int i = 0; i < def->param_count; i++)
        epi_add_built_in_parameter(loader, port, &def->params[i]);
    loader->now.built_in = was_built_in;
}

/* NULL for a full name that we do not know, which is an ordinary port. */
static const struct port_class *port_class_of(epi_loader *loader, const char *name) {
    epi_near near = {.wanted = name};
    for (int i = 0; i < EPI_COUNT(port_classes); i++) {
        const char *full = port_classes[i].name;
        if (epi_same(name, full) || epi_same(name, epi_last_part(full))) return &port_classes[i];
    }
    if (strchr(name, '.')) return NULL;
    for (int i = 0; i < EPI_COUNT(port_classes); i++)
        epi_near_offer(&near, epi_last_part(port_classes[i].name));
    epi_lack_class(loader, &near);
    return NULL;
}

static epi_node *new_in_entity(epi_loader *loader, epi_node *parent, epi_node_kind kind,
                               const char *name) {
    if (parent->kind != EPI_ENTITY)
        epi_raise(loader->cx, "a %s cannot stand in the %s '%s'; is that element closed?",
                  epi_kind_names[kind], epi_kind_names[parent->kind], parent->site.name);
    return epi_new_named(loader, parent, kind, name);
}

epi_node *epi_add_port(epi_loader *loader, epi_node *parent, const char *name,
                       const char *class_name) {
    epi_node *port = epi_node_member(parent, EPI_PORT, name);
    if (port) return port;
    const struct port_class *def = class_name ? port_class_of(loader, class_name) : port_classes;
    port = new_in_entity(loader, parent, EPI_PORT, name);
    epi_tree_set_class(loader, port, def ? def->name : epi_keep(loader, class_name));
    if (def && def->direction) build_channel_port(loader, port, def);
    return port;
}

/* Relations */

epi_node *epi_new_relation(epi_loader *loader, epi_node *parent, const char *name) {
    epi_node *relation = new_in_entity(loader, parent, EPI_RELATION, name);
    epi_tree_set_class(loader, relation, "ptolemy.actor.TypedIORelation");
    return relation;
}

static epi_node *add_relation(epi_loader *loader, epi_node *parent, const char *name,
                              const char *class_name) {
    epi_node *relation = epi_node_member(parent, EPI_RELATION, name);
    if (relation) return relation;
    relation = epi_new_relation(loader, parent, name);
    if (!class_name || epi_is_among(epi_last_part(class_name),
                                    "TypedIORelation IORelation ComponentRelation Relation"))
        return relation;
    const epi_class *def = epi_find_class(loader, NULL, class_name, NULL, EPI_WANT_ACTOR).def;
    if (def && epi_same(def->name, EPI_MODAL "kernel.Transition"))
        epi_build(loader, relation, def);
    else
        epi_lack_class(loader, &(epi_near){.wanted = class_name});
    return relation;
}

epi_node *epi_tree_add(epi_loader *loader, epi_node *parent, epi_node_kind kind, const char *name,
                       const char *class_name, const char *text) {
    switch (kind) {
    case EPI_PROPERTY: return epi_add_property(loader, parent, name, class_name, text);
    case EPI_PORT: return epi_add_port(loader, parent, name, class_name);
    case EPI_ENTITY: return epi_add_entity(loader, parent, name, class_name, NULL);
    default: return add_relation(loader, parent, name, class_name);
    }
}
