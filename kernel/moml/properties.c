/* The classes of properties, and giving values to them. */
#include "kernel/moml/loader.h"

typedef enum { PLAIN, WITH_PORT, SHARED } nature;

typedef struct {
    const char *name;
    epi_role role;
    nature nature;
    const char *value;
} property_class;

/* The first three are what a property with no class can be. */
enum { PARAMETER, MARKER, TYPE };
static const property_class classes[] = {
    [PARAMETER] = {EPI_PARAMETER_CLASS, EPI_ROLE_EXPRESSION},
    [MARKER] = {"ptolemy.kernel.util.Attribute", EPI_ROLE_MARKER},
    [TYPE] = {"ptolemy.actor.TypeAttribute", EPI_ROLE_TYPE},
    {"ptolemy.kernel.util.Location", EPI_ROLE_DRAWING},
    {EPI_TEXT_CLASS, EPI_ROLE_LITERAL},
    {"ptolemy.moml.Vertex", EPI_ROLE_DRAWING},
    {"ptolemy.vergil.kernel.attributes.TextAttribute", EPI_ROLE_DRAWING},
    {"ptolemy.data.expr.StringParameter", EPI_ROLE_STRING},
    {"ptolemy.data.expr.FileParameter", EPI_ROLE_STRING},
    {"ptolemy.data.expr.Variable", EPI_ROLE_EXPRESSION},
    {"ptolemy.data.expr.ExpertParameter", EPI_ROLE_EXPRESSION},
    {"ptolemy.data.expr.SingletonParameter", EPI_ROLE_EXPRESSION},
    {"ptolemy.data.expr.TemporaryVariable", EPI_ROLE_EXPRESSION},
    {"ptolemy.data.expr.ScopeExtendingAttribute", EPI_ROLE_SCOPE},
    {"ptolemy.actor.gui.PtolemyPreferences", EPI_ROLE_SCOPE},
    {"ptolemy.actor.parameters.PortParameter", EPI_ROLE_EXPRESSION, WITH_PORT},
    {"ptolemy.actor.parameters.FilePortParameter", EPI_ROLE_STRING, WITH_PORT},
    {"ptolemy.actor.parameters.SharedParameter", EPI_ROLE_EXPRESSION, SHARED},
    {"ptolemy.actor.parameters.Priority", EPI_ROLE_EXPRESSION, .value = "0"},
    {"ptolemy.actor.parameters.DoubleRangeParameter", EPI_ROLE_EXPRESSION, .value = "0.5"},
    {"ptolemy.actor.parameters.IntRangeParameter", EPI_ROLE_EXPRESSION, .value = "50"},
    {"ptolemy.actor.parameters.LocationParameter", EPI_ROLE_EXPRESSION},
    {"ptolemy.actor.PubSubPort$1", EPI_ROLE_EXPRESSION},
    {"ptolemy.actor.LocalClock", EPI_ROLE_MARKER},
    {"ptolemy.actor.lib.TestExceptionAttribute", EPI_ROLE_MARKER},
    {"ptolemy.kernel.util.SingletonAttribute", EPI_ROLE_MARKER},
    {"ptolemy.kernel.attributes.VersionAttribute", EPI_ROLE_LITERAL},
    {"ptolemy.kernel.attributes.RequireVersion", EPI_ROLE_MARKER},
    {EPI_MODAL "kernel.OutputActionsAttribute", EPI_ROLE_LITERAL},
    {EPI_MODAL "kernel.CommitActionsAttribute", EPI_ROLE_LITERAL},
    {EPI_MODAL "kernel.FSMTransitionParameter", EPI_ROLE_MARKER},
};

static const property_class *class_named(const char *name) {
    const bool is_short = !strchr(name, '.');
    for (int i = 0; i < EPI_COUNT(classes); i++)
        if (epi_same(name, is_short ? epi_last_part(classes[i].name) : classes[i].name))
            return &classes[i];
    return NULL;
}

/* Shared parameters */

static void take_family_value(epi_node *member, const epi_family *family) {
    if (!family->text) return;
    member->text = family->text;
    member->dialect = family->dialect;
    member->flags |= EPI_NODE_GIVEN;
    member->site.file = family->given_at.file;
    member->site.line = family->given_at.line;
}

static void settle(const epi_family *family) {
    for (int i = 0; i < family->members.count; i++)
        take_family_value(family->members.items[i], family);
}

void epi_settle_families(epi_loader *loader) {
    for (int i = 0; i < loader->family_list.count; i++) settle(loader->family_list.items[i]);
}

static void join_family(epi_loader *loader, epi_node *parameter, const char *family_name) {
    epi_ctx *cx = loader->cx;
    const char *key = epi_format(cx, "%s %s", family_name, parameter->site.name);
    epi_family *family = epi_table_get(&loader->families, NULL, key);
    if (!family) {
        family = EPI_NEW(cx, epi_family, 1);
        epi_table_put(cx, &loader->families, NULL, key, family);
        EPI_APPEND(cx, loader->family_list, family);
    }
    epi_extra(loader, parameter)->family = family;
    EPI_APPEND(cx, family->members, parameter);
    take_family_value(parameter, family);
}

epi_node *epi_add_built_in_parameter(epi_loader *loader, epi_node *parent,
                                     const epi_param_def *def) {
    epi_node *parameter = epi_new_node(loader, parent, EPI_PROPERTY, def->name);
    parameter->text = def->value;
    parameter->role = EPI_ROLE_EXPRESSION;
    epi_tree_set_class(loader, parameter, EPI_PARAMETER_CLASS);
    if (def->flags & EPI_LITERAL) {
        parameter->role = EPI_ROLE_LITERAL;
        epi_tree_set_class(loader, parameter, EPI_TEXT_CLASS);
    } else if (def->flags & EPI_STRING_MODE) {
        parameter->role = EPI_ROLE_STRING;
        epi_tree_set_class(loader, parameter, "ptolemy.data.expr.StringParameter");
    }
    if (def->family) join_family(loader, parameter, def->family);
    return parameter;
}

/* Values */

static void set_text(epi_loader *loader, epi_node *property, const char *text) {
    const epi_reading *now = &loader->now;
    if (property->flags & EPI_NODE_GIVEN && property->generation < now->generation) return;
    property->text = epi_keep(loader, text);
    property->generation = now->generation;
    if (now->built_in) return;
    property->flags |= EPI_NODE_GIVEN;
    if (now->document) {
        property->site.file = now->document->path;
        property->site.line = now->line;
        property->dialect = now->document->dialect;
    }
    epi_family *family = epi_extra_of(property) ? epi_extra_of(property)->family : NULL;
    if (!family) return;
    family->text = property->text;
    family->dialect = property->dialect;
    family->given_at = property->site;
    if (!now->document) settle(family);
}

static void set_port_flag(epi_loader *loader, epi_node *port, const char *name, const char *text) {
    const unsigned flag = epi_same(name, "input")    ? EPI_NODE_INPUT
                          : epi_same(name, "output") ? EPI_NODE_OUTPUT
                                                     : EPI_NODE_MULTIPORT;
    const bool wanted = !text || !epi_same(text, "false");
    if (wanted == ((port->flags & flag) != 0)) return;
    const bool is_built_in = port->flags & EPI_NODE_BUILT_IN && !loader->now.built_in;
    if (epi_is_hand_written(loader) && (is_built_in || port->generation > loader->now.generation))
        epi_raise(loader->cx, "the port '%s' comes from a class, so its '%s' cannot be changed",
                  port->site.name, name);
    if (!is_built_in) port->flags ^= flag;
}

/* Making properties */

static void pair_with_port(epi_loader *loader, epi_node *parameter) {
    epi_node *port = epi_add_port(loader, epi_node_parent(parameter), parameter->site.name,
                                  "ptolemy.actor.parameters.ParameterPort");
    port->flags |= EPI_NODE_INPUT | EPI_NODE_PORT_PARAMETER;
    parameter->flags |= EPI_NODE_PORT_PARAMETER;
}

static void classify(epi_loader *loader, epi_node *property, const property_class *def) {
    const epi_node *parent = epi_node_parent(property);
    epi_tree_set_class(loader, property, def->name);
    property->role = def->role;
    property->text = def->value;
    if (parent->role == EPI_ROLE_DRAWING ||
        (parent->kind == EPI_RELATION && epi_def_of(parent) &&
         epi_is_among(property->site.name, "exitAngle gamma annotation priority")))
        property->role = EPI_ROLE_DRAWING;
    if (def->nature == WITH_PORT) pair_with_port(loader, property);
    if (def->nature == SHARED) join_family(loader, property, epi_class_name(parent));
}

static const property_class *implied_class(const char *name, const char *text) {
    if (epi_same(name, "_type")) return &classes[TYPE];
    if (epi_same(name, "_location")) return class_named("Location");
    if (epi_is_among(name, "_figure _reads _refusal")) return class_named(EPI_TEXT_CLASS);
    if (epi_same(name, "_createdBy")) return class_named("VersionAttribute");
    return &classes[text ? PARAMETER : MARKER];
}

static epi_node *add_director(epi_loader *loader, epi_node *parent, const char *name,
                              const epi_class *def) {
    if (parent->kind != EPI_ENTITY ||
        (!epi_has_trait(parent, EPI_COMPOSITE) && !loader->now.built_in))
        epi_raise(loader->cx, "'%s' is not a composite, so it cannot have a director",
                  parent->site.name);
    epi_node *director = epi_node_member(parent, EPI_PROPERTY, name);
    if (director && epi_def_of(director) == def) return director;
    if (director && director->role != EPI_ROLE_DIRECTOR)
        epi_raise(loader->cx, "the name '%s' is already taken by a parameter", name);
    if (director) epi_tree_remove(loader, director);
    director = epi_new_named(loader, parent, EPI_PROPERTY, name);
    epi_build(loader, director, def);
    return director;
}

/* Ptolemy II has hundreds of attributes that serve its editor and its code generators, so one that
 * we do not know is passed over. A director cannot be. */
static void lack_property_class(epi_loader *loader, epi_node *parent, const char *class_name) {
    if (epi_only_draws(class_name) && strstr(class_name, "Director") && epi_node_parent(parent)) {
        epi_warn_of_graphics(loader);
        parent->flags |= EPI_NODE_LEFT_OUT;
        return;
    }
    epi_near near = {.wanted = class_name};
    const bool is_short = !strchr(class_name, '.');
    for (int i = 0; i < EPI_COUNT(classes); i++)
        epi_near_offer(&near, is_short ? epi_last_part(classes[i].name) : classes[i].name);
    epi_offer_classes(loader, &near, NULL, EPI_WANT_DIRECTOR);
    const bool matters = !epi_starts_with(class_name, "ptolemy.") || strstr(class_name, "Director");
    loader->lacks_names |= matters && !strstr(class_name, "Director");
    if (matters)
        epi_lack_class(loader, &near);
    else
        epi_warn(loader->cx, NULL, "the property class %s is not supported, and is ignored%s",
                 class_name, epi_near_hint(loader->cx, &near));
}

static void reclassify(epi_loader *loader, epi_node *property, const property_class *def) {
    if (property->role == EPI_ROLE_DIRECTOR && def->role != EPI_ROLE_MARKER)
        epi_raise(loader->cx, "'%s' is a director, which takes parameters and no value",
                  property->site.name);
    if (epi_is_a(property, classes[MARKER].name))
        classify(loader, property, def);
    else if (def->nature == WITH_PORT && !(property->flags & EPI_NODE_PORT_PARAMETER))
        pair_with_port(loader, property);
}

epi_node *epi_add_property(epi_loader *loader, epi_node *parent, const char *name,
                           const char *class_name, const char *text) {
    if (parent->kind == EPI_PORT && epi_is_among(name, "input output multiport")) {
        set_port_flag(loader, parent, name, text);
        return NULL;
    }
    const property_class *def = class_name ? class_named(class_name) : implied_class(name, text);
    epi_node *property = epi_node_member(parent, EPI_PROPERTY, name);
    if (!def) {
        const epi_class *director =
            epi_find_class(loader, NULL, class_name, NULL, EPI_WANT_DIRECTOR).def;
        if (director) return add_director(loader, parent, name, director);
        if (!property && text && strstr(epi_last_part(class_name), "Parameter") &&
            epi_starts_with(class_name, "ptolemy."))
            def = &classes[PARAMETER];
    }
    if (!property && !def) {
        lack_property_class(loader, parent, class_name);
        return NULL;
    }
    if (!property)
        classify(loader, property = epi_new_named(loader, parent, EPI_PROPERTY, name), def);
    else if (def)
        reclassify(loader, property, def);
    if (text) set_text(loader, property, text);

    if (epi_same(name, "_stringMode") && parent->role == EPI_ROLE_EXPRESSION)
        parent->role = EPI_ROLE_STRING;
    if (parent->kind == EPI_RELATION && text && epi_same(name, "width") && strstr(text, "Auto") &&
        !epi_node_member(parent, EPI_PROPERTY, "Auto"))
        epi_add_built_in_parameter(loader, parent, &(epi_param_def){"Auto", "-1"})->flags |=
            EPI_NODE_BUILT_IN;
    return property;
}
