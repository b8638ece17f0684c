/* What the names in guards and actions mean. */
#include "kernel/expr/names.h"
#include "directors/fsm/plan.h"

typedef struct {
    epi_binding binding;
    epi_typevar *type; /* if that is still to be inferred */
    bool is_array;
} meaning;

static void define(epi_machine *p, const char *name, meaning what) {
    meaning *kept = EPI_NEW(p->cx, meaning, 1);
    *kept = what;
    epi_table_put(p->cx, &p->names, p, name, kept);
}

static meaning local(int index, epi_kind kind) {
    return (meaning){{EPI_BOUND_LOCAL, index, .type = epi_type_basic(kind)}};
}

/* Without a token, an input's name falls through to a variable or to a constant such as e. */
static void find_fallback(epi_machine *p, const char *name, int index) {
    const epi_node *variable = epi_find_in_scope(p->unit->node, name);
    const epi_value constant = epi_constant(p->cx, name);
    if (variable)
        EPI_APPEND(p->cx, p->fallbacks, (epi_fallback){index, variable->slot});
    else if (constant.kind == EPI_DOUBLE)
        EPI_APPEND(p->cx, p->fallbacks, (epi_fallback){index, -1, constant});
}

/* Names the latest input. */
static void define_input(epi_machine *p, const char *name, int which) {
    const int input = p->inputs.count - 1, first = input * EPI_LOCALS_PER_INPUT;
    meaning value = local(first + which, EPI_GENERAL);
    value.type = &p->unit->ports[p->inputs.items[input].port].type;
    meaning array = value;
    array.binding.index = first + EPI_LOCAL_ARRAY;
    array.is_array = true;
    define(p, name, value);
    if (epi_unit_has_quirk(p->unit, EPI_QUIRK_ABSENT_FALLS_BACK))
        find_fallback(p, name, first + which);
    define(p, epi_format(p->cx, "%s_isPresent", name),
           local(first + EPI_LOCAL_IS_PRESENT, EPI_BOOL));
    if (p->multirate) define(p, epi_format(p->cx, "%sArray", name), array);
}

static void add_inputs(epi_machine *p, int port) {
    const char *name = epi_name_in_guards(p->unit->ports[port].node);
    for (int i = 0; i == 0 || i < p->unit->ports[port].receivers; i++) {
        EPI_APPEND(p->cx, p->inputs, (epi_machine_input){port, i});
        define_input(p, epi_format(p->cx, "%s_%d", name, i), EPI_LOCAL_CHANNEL);
    }
    /* As in Ptolemy II, the bare name stands for the last channel. */
    define_input(p, name, EPI_LOCAL_PORT);
}

static void define_variables_of(epi_machine *p, const char *prefix, const epi_node *node) {
    for (int i = 0; i < node->members[EPI_PROPERTY].count; i++) {
        const epi_node *variable = node->members[EPI_PROPERTY].items[i];
        if (variable->slot < 0) continue;
        define(
            p, epi_format(p->cx, "%s.%s", prefix, variable->site.name),
            (meaning){{EPI_BOUND_PARAM, variable->slot}, epi_elab_param_type(p->elab, variable)});
    }
}

/* "a.x" is the parameter x of the refinement a, or of the state a or its refinements. */
static void define_refinement_variables(epi_machine *p, const epi_node *state) {
    const epi_nodes refinements = epi_refinements_of(p->cx, p->unit->node, state);
    for (int i = refinements.count - 1; i >= 0; i--) {
        define_variables_of(p, state->site.name, refinements.items[i]);
        define_variables_of(p, refinements.items[i]->site.name, refinements.items[i]);
    }
    define_variables_of(p, state->site.name, state);
}

static bool find(const epi_scope *scope, const char *name, epi_binding *binding) {
    const epi_machine *p = (const epi_machine *)scope;
    const meaning *found = epi_table_get(&p->names, p, name);
    if (!found) return false;
    *binding = found->binding;
    if (!found->type) return true;
    const epi_type *type = p->elab ? epi_elab_type(p->elab, found->type) : found->type->type;
    const bool inferred = type && type->kind != EPI_UNKNOWN;
    if (found->is_array && inferred) type = p->cx ? epi_type_array(p->cx, type, -1) : NULL;
    binding->type = p->elab || (inferred && type) ? type : epi_type_basic(EPI_GENERAL);
    return true;
}

static void suggest(const epi_scope *scope, epi_near *near) {
    const epi_machine *p = (const epi_machine *)scope;
    for (int i = 0; i < p->inputs.count; i++) {
        const char *name = epi_name_in_guards(p->unit->ports[p->inputs.items[i].port].node);
        epi_near_offer(near, name);
        if (p->cx) epi_near_offer(near, epi_format(p->cx, "%s_isPresent", name));
    }
    epi_near_offer(near, "timeout");
    epi_near_offer(near, "probability");
}

static void define_function(epi_machine *p, const char *name, int index) {
    if (!epi_find_in_scope(p->unit->node, name))
        define(p, name, (meaning){{EPI_BOUND_HOST, index, .type = epi_type_basic(EPI_BOOL)}});
}

void epi_machine_bind_names(epi_machine *p) {
    p->scope = (epi_scope){find, NULL, suggest, epi_elab_scope(p->elab, p->unit->node)};
    define_function(p, "timeout", EPI_TIMEOUT);
    define_function(p, "probability", EPI_PROBABILITY);
    for (int i = 0; i < p->modes.count; i++) define_refinement_variables(p, p->modes.items[i].node);
    for (int i = 0; i < p->unit->port_count; i++)
        if (p->unit->ports[i].flags & EPI_IN) add_inputs(p, i);
    define(p, "errorMessage", local(epi_error_local(p, EPI_ERROR_MESSAGE), EPI_STRING));
    define(p, "errorClass", local(epi_error_local(p, EPI_ERROR_CLASS), EPI_STRING));
    define(p, "errorCause", local(epi_error_local(p, EPI_ERROR_CAUSE), EPI_OBJECT));
}

static bool find_undefined(const epi_scope *scope, const char *name, epi_binding *binding) {
    const int index = epi_error_local((const epi_machine *)scope, EPI_UNDEFINED_NAME);
    *binding = local(index, EPI_GENERAL).binding;
    return true;
}

void epi_machine_allow_undefined_names(epi_machine *p) { p->scope.last_resort = find_undefined; }

typedef struct {
    epi_machine *plan;
    epi_ints locals;
} mention_list;

static void note_mention(void *user, const char *name) {
    mention_list *list = user;
    epi_machine *p = list->plan;
    const meaning *found = epi_table_get(&p->names, p, name);
    if (!found) return;
    if (found->binding.where == EPI_BOUND_HOST) p->uses[found->binding.index] = true;
    if (found->binding.where == EPI_BOUND_LOCAL)
        epi_ints_include(p->cx, &list->locals, found->binding.index);
}

epi_ints epi_machine_mentions(epi_machine *p, const epi_expr *expr) {
    mention_list list = {p};
    if (expr) epi_expr_names(p->cx, expr, note_mention, &list);
    return list.locals;
}
