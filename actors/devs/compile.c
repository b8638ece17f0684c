/* Parsing, typing and compiling the functions of an atomic DEVS model. */
#include "actors/devs/atomic.h"

static const char *const times[] = {"time", "elapsed", "remaining"};
static const char *const views[] = {"", "_isPresent", "_bag"};

typedef struct {
    epi_scope scope;
    epi_elab *e;
    epi_unit *unit;
    int param;
} names;

static epi_atomic_plan *plan_of(const epi_unit *unit) { return (epi_atomic_plan *)unit->plan; }

static const epi_node *node_of(epi_elab *e, const epi_unit *unit, int param) {
    return epi_elab_model(e)->params.items[unit->first_param + param].node;
}

/* The port of one direction whose name, with the suffix, is `name`; or -1. */
static int port_named(const epi_unit *unit, unsigned flag, const char *name, const char *suffix) {
    for (int i = 0; i < unit->port_count; i++) {
        const char *own = unit->ports[i].node->site.name;
        if (unit->ports[i].flags & flag && !(unit->ports[i].flags & EPI_PARAMETER) &&
            !strncmp(name, own, strlen(own)) && epi_same(name + strlen(own), suffix))
            return i;
    }
    return -1;
}

static int variable_named(const epi_unit *unit, const char *name) {
    for (int i = 0; i < plan_of(unit)->steps[EPI_ATOMIC_VARIABLES].count; i++)
        if (epi_same(plan_of(unit)->steps[EPI_ATOMIC_VARIABLES].items[i].name, name)) return i;
    return -1;
}

/* A variable keeps the type of its initial value, but an array may change its length. */
static const epi_type *variable_type(epi_elab *e, const epi_atomic_plan *plan, int variable) {
    if (plan->types) return plan->types[variable];
    const epi_atomic_step *step = &plan->steps[EPI_ATOMIC_VARIABLES].items[variable];
    const epi_type *type = epi_expr_type(epi_elab_ctx(e), step->expr, step->scope);
    if (type->kind == EPI_NIL) return epi_type_basic(EPI_GENERAL);
    return type->kind == EPI_ARRAY ? epi_type_array(epi_elab_ctx(e), type->element, -1) : type;
}

/* Scopes */

static bool bind(epi_binding *binding, int local, const epi_type *type) {
    *binding = (epi_binding){EPI_BOUND_LOCAL, local, .type = type};
    return true;
}

static bool find_input(const names *n, const char *name, epi_binding *binding) {
    for (int view = 0; view < EPI_ATOMIC_VIEWS; view++) {
        const int port = port_named(n->unit, EPI_IN, name, views[view]);
        if (port < 0) continue;
        if (n->param < EPI_ATOMIC_EXTERNAL)
            epi_raise(epi_elab_ctx(n->e),
                      "only the external and confluent transitions can read the input '%s'; keep "
                      "it in a variable",
                      name);
        const epi_type *type = view == EPI_ATOMIC_IS_PRESENT ? epi_type_basic(EPI_BOOL) : NULL;
        plan_of(n->unit)->reads_bag[port] |= view == EPI_ATOMIC_BAG;
        return bind(binding, epi_atomic_view(plan_of(n->unit), port, view), type);
    }
    return false;
}

/* Output may be asked for twice at one tag, so it draws nothing. */
static bool find(const epi_scope *scope, const char *name, epi_binding *binding) {
    const names *n = (const names *)scope;
    epi_atomic_plan *plan = plan_of(n->unit);
    const int variable = n->param == EPI_ATOMIC_VARIABLES ? -1 : variable_named(n->unit, name);
    if (variable >= 0)
        return bind(binding, EPI_ATOMIC_FIRST_VARIABLE + variable,
                    variable_type(n->e, plan, variable));
    for (int i = 0; i < (n->param >= EPI_ATOMIC_INTERNAL ? EPI_COUNT(times) : 1); i++)
        if (epi_same(name, times[i])) return bind(binding, i, epi_type_basic(EPI_DOUBLE));
    if (find_input(n, name, binding)) return true;
    if (!epi_variates_find(n->unit->node, name, binding)) return false;
    if (n->param == EPI_ATOMIC_OUTPUT)
        epi_raise(epi_elab_ctx(n->e), "the output cannot be random; draw in a transition, and keep "
                                      "the value in a variable");
    return plan->draws = true;
}

static void offer_variables(const epi_unit *unit, epi_near *near) {
    for (int i = 0; i < plan_of(unit)->steps[EPI_ATOMIC_VARIABLES].count; i++)
        epi_near_offer(near, plan_of(unit)->steps[EPI_ATOMIC_VARIABLES].items[i].name);
}

static void suggest(const epi_scope *scope, epi_near *near) {
    const names *n = (const names *)scope;
    if (n->param != EPI_ATOMIC_VARIABLES) offer_variables(n->unit, near);
    if (n->param < EPI_ATOMIC_EXTERNAL) return;
    for (int i = 0; i < EPI_COUNT(times); i++) epi_near_offer(near, times[i]);
    for (int i = 0; i < n->unit->port_count; i++)
        if (n->unit->ports[i].flags & EPI_IN)
            epi_near_offer(near, n->unit->ports[i].node->site.name);
}

/* Parsing */

static void find_output(epi_ctx *cx, const epi_unit *unit, epi_atomic_step *step) {
    step->target = port_named(unit, EPI_OUT, step->name, "");
    step->is_bag = step->target < 0;
    if (step->is_bag) step->target = port_named(unit, EPI_OUT, step->name, views[EPI_ATOMIC_BAG]);
    if (step->target >= 0) return;
    epi_near near = {.wanted = step->name};
    for (int i = 0; i < unit->port_count; i++)
        if (unit->ports[i].flags & EPI_OUT) epi_near_offer(&near, unit->ports[i].node->site.name);
    epi_raise(cx, "there is no output '%s'; connect it, or declare it with a <port>%s", step->name,
              epi_near_hint(cx, &near));
}

static void find_target(epi_ctx *cx, const epi_unit *unit, int param, epi_atomic_step *step) {
    step->target = variable_named(unit, step->name);
    if (param == EPI_ATOMIC_OUTPUT) {
        find_output(cx, unit, step);
    } else if (param == EPI_ATOMIC_VARIABLES) {
        if (step->target >= 0 || port_named(unit, EPI_IN, step->name, "") >= 0)
            epi_raise(cx, "'%s' already names a variable or an input; rename one", step->name);
        step->target = plan_of(unit)->steps[param].count;
    } else if (param >= EPI_ATOMIC_INTERNAL && step->target < 0) {
        epi_near near = {.wanted = step->name};
        offer_variables(unit, &near);
        epi_raise(cx, "'%s' is not a variable; give it an initial value in `variables`%s",
                  step->name, epi_near_hint(cx, &near));
    }
}

static void parse(epi_elab *e, epi_unit *unit, int param) {
    epi_ctx *cx = epi_elab_ctx(e);
    const epi_value given = epi_elab_param(e, unit, param);
    const char *text = epi_is_present(given) ? epi_chars(cx, given) : "";
    names *n = EPI_NEW(cx, names, 1);
    *n = (names){{find, NULL, suggest, epi_elab_scope(e, node_of(e, unit, param))}, e, unit, param};
    cx->site = &node_of(e, unit, param)->site;
    epi_assignment *all = &(epi_assignment){""};
    const epi_dialect dialect = node_of(e, unit, param)->dialect;
    int count = 1;
    if (param == EPI_ATOMIC_TIME_ADVANCE)
        all->value = epi_expr_parse(cx, *epi_trim(cx, text) ? text : "Infinity", dialect);
    else
        count = epi_expr_parse_actions(cx, text, dialect, &all);
    for (int i = 0; i < count; i++) {
        if (all[i].channel) epi_raise(cx, "write %s = value, with no channel", all[i].destination);
        epi_atomic_step step = {all[i].destination, .expr = all[i].value, .scope = &n->scope};
        find_target(cx, unit, param, &step);
        EPI_APPEND(cx, plan_of(unit)->steps[param], step);
    }
}

static const epi_type *output_type(epi_elab *e, void *user) {
    const epi_atomic_step *step = user;
    const names *n = (const names *)step->scope;
    epi_ctx *cx = epi_elab_ctx(e);
    const epi_site *site = cx->site;
    cx->site = &node_of(e, n->unit, n->param)->site;
    const epi_type *type = epi_expr_type(cx, step->expr, step->scope);
    cx->site = site;
    return step->is_bag && type->kind == EPI_ARRAY ? type->element : type;
}

void epi_atomic_declare(epi_elab *e, epi_unit *unit) {
    epi_atomic_plan *plan = EPI_NEW(epi_elab_ctx(e), epi_atomic_plan, 1);
    plan->reads_bag = EPI_NEW(epi_elab_ctx(e), bool, unit->port_count);
    unit->plan = plan;
    for (int param = EPI_ATOMIC_VARIABLES; param < EPI_ATOMIC_PARAMS; param++)
        parse(e, unit, param);
    for (int i = 0; i < plan->steps[EPI_ATOMIC_OUTPUT].count; i++) {
        epi_atomic_step *step = &plan->steps[EPI_ATOMIC_OUTPUT].items[i];
        epi_type_at_least_rule(e, &unit->ports[step->target].type, output_type, step);
    }
}

/* `eval` would search the scope during the run, when it is shared. */
static void refuse_eval(void *cx, const char *name) {
    if (epi_same(name, "eval")) epi_raise(cx, "the functions of a DEVS model cannot call eval");
}

void epi_atomic_prepare(epi_elab *e, epi_unit *unit) {
    epi_ctx *cx = epi_elab_ctx(e);
    epi_atomic_plan *plan = plan_of(unit);
    const int variables = plan->steps[EPI_ATOMIC_VARIABLES].count;
    const epi_type **types = EPI_NEW(cx, const epi_type *, variables);
    for (int param = EPI_ATOMIC_VARIABLES; param < EPI_ATOMIC_PARAMS; param++) {
        cx->site = &node_of(e, unit, param)->site;
        if (epi_elab_model(e)->params.items[unit->first_param + param].assigned)
            epi_raise(cx, "this function cannot be replaced during a run; assign a parameter "
                          "that it reads");
        for (int i = 0; i < plan->steps[param].count; i++) {
            epi_atomic_step *step = &plan->steps[param].items[i];
            epi_expr_names(cx, step->expr, refuse_eval, cx);
            step->code = epi_expr_compile(cx, step->expr, step->scope);
            if (param == EPI_ATOMIC_VARIABLES) types[i] = variable_type(e, plan, i);
        }
        plan->types = types;
    }
}
