/* Which parameter a name means, and what expressions bind it to. */
#include "kernel/elaborate/stages.h"

typedef struct {
    epi_scope base;
    epi_elab *e;
    const epi_node *owner;
} model_scope;

static const epi_node *controller_of(const epi_node *node) {
    return node && node->members[EPI_ENTITY].count
               ? epi_node_member(node, EPI_ENTITY, "_Controller")
               : NULL;
}

static bool refines(const epi_node *refinement, const epi_node *state) {
    const char *name = refinement->site.name;
    const size_t length = strlen(name);
    for (const char *list = epi_node_text(state, "refinementName"); list;
         list = strchr(list, ',')) {
        list += strspn(list, ", ");
        if (strncmp(list, name, length) != 0) continue;
        const char after = list[length + strspn(list + length, " ")];
        if (!after || after == ',') return true;
    }
    return false;
}

/* From a refinement the search goes to its state, and so through the controller. */
const epi_node *epi_scope_above(const epi_node *level) {
    const epi_node *parent = epi_node_parent(level);
    if (level->kind != EPI_ENTITY || !epi_node_has_trait(level, EPI_COMPOSITE)) return parent;
    const epi_node *controller = controller_of(parent);
    if (!controller) return parent;
    const epi_node *namesake = epi_node_member(controller, EPI_ENTITY, level->site.name);
    if (namesake && refines(level, namesake)) return namesake;
    const epi_nodes *states = &controller->members[EPI_ENTITY];
    for (int i = 0; i < states->count; i++)
        if (refines(level, states->items[i])) return states->items[i];
    return parent;
}

typedef struct {
    const char *name;
    bool is_path;
    const epi_node *skipped;
} query;

static epi_node *find_at(const epi_node *level, const query *q) {
    epi_node *found = q->is_path ? epi_node_descend(level, q->name)
                                 : epi_node_member(level, EPI_PROPERTY, q->name);
    if (found && found != q->skipped && epi_node_is_variable(found)) return found;
    if (level->flags & EPI_NODE_PLAIN_SCOPE) return NULL;
    const epi_nodes *properties = &level->members[EPI_PROPERTY];
    for (int i = 0; i < properties->count; i++) {
        found =
            properties->items[i]->role == EPI_ROLE_SCOPE ? find_at(properties->items[i], q) : NULL;
        if (found) return found;
    }
    return NULL;
}

static const epi_node *first_level(const epi_node *owner) {
    return epi_node_is_parameter(owner) ? epi_node_parent(owner) : owner;
}

epi_node *epi_find_in_scope(const epi_node *owner, const char *name) {
    const query q = {name, strchr(name, '.') || strstr(name, "::"), owner};
    for (const epi_node *level = first_level(owner); level; level = epi_scope_above(level)) {
        epi_node *found = find_at(level, &q);
        const epi_node *controller = found ? NULL : controller_of(level);
        if (controller) found = find_at(controller, &q);
        if (found) return found;
    }
    return NULL;
}

static bool bind(epi_elab *e, const epi_node *parameter, epi_binding *binding) {
    if (e->phase < EPI_TYPING) {
        const epi_value value = epi_param_read(e, parameter);
        const epi_typevar *type = &e->model->params.items[parameter->slot].type;
        *binding = (epi_binding){EPI_BOUND_CONSTANT, parameter->slot, value,
                                 type->declared ? type->type : NULL};
        return true;
    }
    if (parameter->slot < 0) return false;
    epi_param *param = &e->model->params.items[parameter->slot];
    const bool settled = e->phase == EPI_SETTLED;
    const bool constant = settled && !param->varies && epi_is_present(param->value);
    *binding =
        (epi_binding){constant ? EPI_BOUND_CONSTANT : EPI_BOUND_PARAM, parameter->slot,
                      param->value, settled ? param->type.type : epi_elab_type(e, &param->type)};
    return true;
}

static bool find(const epi_scope *base, const char *name, epi_binding *binding) {
    const model_scope *scope = (const model_scope *)base;
    const epi_node *parameter = !strchr(name, '.') ? epi_find_in_scope(scope->owner, name)
                                : scope->owner->flags & EPI_NODE_READS_BODY
                                    ? epi_table_get(&scope->e->cache, scope->owner, name)
                                    : NULL;
    return parameter && bind(scope->e, parameter, binding);
}

/* `Const.value` binds to the parameter itself, so that its user follows it. */
static bool find_object(const epi_scope *base, const char *name, epi_binding *binding) {
    const model_scope *scope = (const model_scope *)base;
    const epi_node *object = epi_find_object(scope->owner, name);
    if (!object) return false;
    if (epi_node_is_variable(object)) return bind(scope->e, object, binding);
    *binding = (epi_binding){EPI_BOUND_CONSTANT, .value = epi_node_object(object)};
    return true;
}

static void offer_variables(const epi_node *level, epi_near *near) {
    const epi_nodes *properties = &level->members[EPI_PROPERTY];
    for (int i = 0; i < properties->count; i++) {
        const epi_node *property = properties->items[i];
        if (epi_node_is_variable(property)) epi_near_offer(near, property->site.name);
        if (property->role == EPI_ROLE_SCOPE) offer_variables(property, near);
    }
}

static void suggest(const epi_scope *base, epi_near *near) {
    const epi_node *owner = ((const model_scope *)base)->owner;
    for (const epi_node *level = first_level(owner); level; level = epi_scope_above(level))
        offer_variables(level, near);
}

const epi_scope *epi_elab_scope(epi_elab *e, const epi_node *owner) {
    model_scope *scope = EPI_NEW(e->cx, model_scope, 1);
    *scope = (model_scope){
        {find, epi_node_is_variable(owner) ? find_object : NULL, suggest, NULL}, e, owner};
    return &scope->base;
}
