/* XML attributes that stand for properties. */
#include "kernel/moml/loader.h"

/* Attributes that are shorter than the property that they set. */
static const struct alias {
    const char *attribute, *property;
} aliases[] = {
    {"initial", "isInitialState"},    {"final", "isFinalState"},
    {"refinement", "refinementName"}, {"guard", "guardExpression"},
    {"output", "outputActions"},      {"set", "setActions"},
    {"default", "defaultTransition"}, {"solver", "ODESolver"},
    {"solver", "QSSSolver"},          {"clockRate", "localClock.clockRate"},
};

static const char *unaliased(const epi_node *node, const char *name) {
    if (epi_node_member(node, EPI_PROPERTY, name)) return name;
    for (int i = 0; i < EPI_COUNT(aliases) && epi_def_of(node); i++)
        if (epi_same(name, aliases[i].attribute) &&
            epi_node_find(node, EPI_PROPERTY, aliases[i].property))
            return aliases[i].property;
    return name;
}

/* Parameters that mean something though no descriptor lists them. */
static const char *optional_parameters(const epi_node *node) {
    if (node->role == EPI_ROLE_DIRECTOR) return "timeResolution";
    if (node->kind == EPI_RELATION) return "width exitAngle gamma annotation";
    if (epi_def_of(node) &&
        (strstr(epi_def_of(node)->name, ".gui.") || strstr(epi_def_of(node)->name, ".Recorder")))
        return "xRange yRange xLog yLog xInit xUnit binWidth binOffset";
    if (node->kind != EPI_PORT) return "";
    return "defaultValue tokenConsumptionRate tokenProductionRate tokenInitProduction "
           "tokenInitConsumption";
}

static const char *parameter_hint(epi_ctx *cx, const epi_node *node, const char *name) {
    static const char *const of_ports[] = {"direction", "type", "multiport", "defaultValue"};
    epi_near near = {.wanted = name};
    for (int i = 0; i < EPI_COUNT(aliases); i++)
        if (unaliased(node, aliases[i].attribute) != aliases[i].attribute)
            epi_near_offer(&near, aliases[i].attribute);
    for (int i = 0; i < EPI_COUNT(of_ports) && node->kind == EPI_PORT; i++)
        epi_near_offer(&near, of_ports[i]);
    return near.best ? epi_near_hint(cx, &near) : epi_member_hint(cx, node, EPI_PROPERTY, name);
}

void epi_doubt_parameter(epi_loader *loader, const epi_node *node, const char *name) {
    if (!epi_is_hand_written(loader) || loader->now.generation || *name == '_' ||
        epi_node_member(node, EPI_PROPERTY, name) || epi_is_among(name, optional_parameters(node)))
        return;
    if (node->flags & EPI_NODE_LEFT_OUT) return;
    if (node->kind == EPI_PROPERTY && node->role != EPI_ROLE_DIRECTOR) return;
    if (node->kind == EPI_PORT && epi_is_among(name, "input output multiport")) return;
    /* Composites, classes, states and actors such as Expression are there to be given parameters.
     */
    const char *origin = epi_node_origin(node);
    const bool is_open =
        epi_has_trait(node, EPI_COMPOSITE | EPI_OPEN | EPI_PASSIVE) && node->kind == EPI_ENTITY &&
        !origin && (epi_has_trait(node, EPI_COMPOSITE) || !epi_has_trait(node, EPI_EXTENSION));
    if (node->flags & EPI_NODE_CLASS || (is_open && epi_has_trait(node, EPI_COMPOSITE))) return;
    const char *hint = parameter_hint(loader->cx, node, name);
    if (is_open && (!*hint || strlen(name) < 4)) return;
    epi_warn(
        loader->cx, NULL, "%s has no parameter '%s'%s",
        node->kind == EPI_PORT ? "a port" : epi_last_part(origin ? origin : epi_class_name(node)),
        name,
        *hint ? hint : "; to add one of your own, write a <property> with class=\"Parameter\"");
}

static void set_direction(epi_loader *loader, epi_node *port, const char *direction) {
    if (!epi_is_among(direction, "input output"))
        epi_raise(loader->cx, "the direction must be \"input\" or \"output\", not \"%s\"",
                  direction);
    epi_add_property(loader, port, direction, NULL, NULL);
}

static void read_attribute(epi_loader *loader, epi_node *node, const char *name, const char *text) {
    if (node->kind == EPI_PORT) {
        if (epi_same(name, "direction")) {
            set_direction(loader, node, text);
            return;
        }
        if (epi_same(name, "multiport") && !epi_is_among(text, "true false"))
            epi_raise(loader->cx, "multiport must be \"true\" or \"false\", not \"%s\"", text);
        if (epi_same(name, "type")) name = "_type";
    }
    name = unaliased(node, name);
    const char *last = epi_last_part(name);
    if (last != name) {
        const char *path = epi_copy_text(loader->cx, name, (size_t)(last - 1 - name));
        epi_node *owner = NULL;
        for (int kind = 0; kind < EPI_NODE_KINDS && !owner; kind++)
            owner = epi_node_find(node, (epi_node_kind)kind, path);
        if (!owner) owner = epi_follow_path(loader, node, EPI_ENTITY, path);
        if (owner) read_attribute(loader, owner, last, text);
        return;
    }
    epi_doubt_parameter(loader, node, name);
    epi_add_property(loader, node, name, NULL, text);
}

void epi_read_attributes(epi_loader *loader, epi_node *node, const epi_xml *element,
                         const char *own) {
    for (int i = 0; i < element->attribute_count; i++) {
        const epi_xml_attribute *attribute = &element->attributes[i];
        if (!epi_is_listed(loader, attribute, own))
            read_attribute(loader, node, attribute->name, attribute->value);
    }
}
