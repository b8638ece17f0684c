/* The elaborated model tells the types that the names in each text have. */
#include "kernel/elaborate/translate.h"

#include "kernel/elaborate/stages.h"
#include "kernel/expr/ptolemy/translate.h"

typedef struct {
    epi_scope scope;
    epi_loader *loader;
    const epi_model *model;
    epi_node *node;
    const epi_node *twin; /* the node in the model's own tree, or NULL */
} place;

static const epi_param *param_of(const epi_model *model, const epi_node *node) {
    const bool has_slot = node && node->slot >= 0 && node->slot < model->params.count;
    return has_slot && model->params.items[node->slot].node == node
               ? &model->params.items[node->slot]
               : NULL;
}

static const epi_unit *unit_of(const epi_model *model, const epi_node *node) {
    const bool has_slot = node && node->slot >= 0 && node->slot < model->units.count;
    return has_slot && model->units.items[node->slot]->node == node ? model->units.items[node->slot]
                                                                    : NULL;
}

static const epi_type *port_type(const place *p, const char *name) {
    const epi_node *node = p->twin;
    while (node && !unit_of(p->model, node)) node = epi_node_parent(node);
    const epi_unit *unit = unit_of(p->model, node);
    const int port = unit ? epi_unit_port(unit, name) : -1;
    return port < 0 ? NULL : unit->ports[port].type.type;
}

static bool find(const epi_scope *scope, const char *name, epi_binding *binding) {
    const place *p = (const place *)scope;
    const bool sees_ports = p->node->role == EPI_ROLE_LITERAL;
    const epi_param *param = p->twin ? param_of(p->model, epi_find_in_scope(p->twin, name)) : NULL;
    *binding = (epi_binding){EPI_BOUND_PARAM};
    if (sees_ports)
        binding->type = epi_same(name, "time") ? epi_type_basic(EPI_DOUBLE) : port_type(p, name);
    if (binding->type) return true;
    if (param)
        *binding = (epi_binding){param->varies ? EPI_BOUND_PARAM : EPI_BOUND_CONSTANT, 0,
                                 param->value, param->type.type};
    return param || epi_find_in_scope(p->node, name);
}

static void translate_text(void *arg) {
    const place *p = arg;
    epi_ctx *cx = epi_loader_ctx(p->loader);
    epi_node *node = p->node;
    const char *name = node->site.name;
    if (node->role == EPI_ROLE_EXPRESSION) {
        const epi_param *param = param_of(p->model, p->twin);
        const epi_type *type =
            param && epi_is_present(param->value) ? epi_type_of(cx, param->value) : NULL;
        if (type && param->type.declared && epi_type_equal(type, epi_type_real(cx, type)))
            type = NULL;
        node->text = epi_translate_expression(cx, node->text, &p->scope, type);
    } else if (node->role == EPI_ROLE_STRING) {
        node->text = epi_translate_string(cx, node->text, &p->scope);
    } else if (epi_same(name, "expression") || epi_same(name, "guardExpression")) {
        const epi_type *output = *name == 'e' ? port_type(p, "output") : NULL;
        node->text = epi_translate_expression(cx, node->text, &p->scope,
                                              output && output->kind == EPI_INT ? output : NULL);
    } else if (epi_same(name, "setActions") || epi_same(name, "outputActions")) {
        node->text = epi_translate_actions(cx, node->text, &p->scope);
    }
}

static void make_ports_real(epi_loader *loader, epi_node *node, const epi_unit *unit) {
    epi_ctx *cx = epi_loader_ctx(loader);
    for (const epi_port *port = unit->ports; port < unit->ports + unit->port_count; port++) {
        const epi_type *real = epi_type_real(cx, port->type.type);
        if (port->type.declared || real->kind == EPI_UNKNOWN) continue;
        epi_tree_add(loader, epi_node_member(node, EPI_PORT, port->node->site.name), EPI_PROPERTY,
                     "_type", "ptolemy.actor.TypeAttribute", epi_type_print(cx, real));
    }
}

static void translate(place p) {
    const epi_node *node = p.node, *twin = p.twin;
    if (twin && twin->flags & EPI_NODE_OWN_NAMES)
        epi_raise_at(epi_loader_ctx(p.loader), EPI_FAULT_UNSUPPORTED, &node->site,
                     "the model cannot be exported, because in Ptolemy II an action cannot read a "
                     "name that another gives");
    /* A text that does not parse is in a class that nothing uses, and stays as it is. */
    if (node->kind == EPI_PROPERTY && node->text && node->dialect == EPI_DIALECT_PLAIN)
        epi_try(epi_loader_ctx(p.loader), translate_text, &p);
    const epi_unit *unit = unit_of(p.model, twin);
    for (epi_node_kind kind = 0; kind < EPI_NODE_KINDS; kind++)
        for (int i = 0; i < node->members[kind].count; i++) {
            place inner = p;
            inner.node = node->members[kind].items[i];
            inner.twin = twin ? epi_node_member(twin, kind, inner.node->site.name) : NULL;
            translate(inner);
        }
    epi_write_what_was_read(p.loader, p.node, p.model, twin);
    if (!twin || twin->dialect != EPI_DIALECT_PLAIN) return;
    if (unit && unit->traits & EPI_DIVIDES) make_ports_real(p.loader, p.node, unit);
    if (!epi_def_of(twin) || !epi_def_of(twin)->translate) return;
    epi_value *values = EPI_NEW(epi_loader_ctx(p.loader), epi_value, epi_def_of(twin)->param_count);
    for (int i = 0; i < epi_def_of(twin)->param_count; i++) {
        const epi_param *param = param_of(p.model, twin->members[EPI_PROPERTY].items[i]);
        if (!param) return; /* it is in a class definition */
        values[i] = param->value;
    }
    epi_def_of(twin)->translate(p.loader, p.node, values);
}

void epi_translate_tree(epi_loader *loader, epi_node *tree, const epi_model *model) {
    translate((place){{find}, loader, model, tree, model->tree});
}
