/* Assigning a parameter from a signal. The plan is the parameter's index in the model. */
#include "kernel/elaborate/elaborate.h"
#include "kernel/support/actor_parts.h"

enum { INPUT, OUTPUT };
enum { NAME, DELAYED };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_OPTIONAL},
    [OUTPUT] = {"output", EPI_OUT | EPI_CONTINUOUS},
};
static const epi_param_def params[] = {
    [NAME] = {"variableName", "", NULL, EPI_LITERAL},
    [DELAYED] = {"delayed", "true", "boolean"},
};

/* The name, with any `::` turned into a dot. */
static const char *target_path(epi_ctx *cx, const epi_node *node) {
    const char *text = epi_node_text(node, params[NAME].name);
    char *path = epi_trim(cx, text ? text : "");
    for (char *p; (p = strstr(path, "::"));) {
        *p = '.';
        memmove(p + 1, p + 2, strlen(p + 2) + 1);
    }
    return path;
}

static epi_node *find_target(const epi_node *node, const char *path) {
    for (const epi_node *n = epi_node_parent(node); n; n = epi_node_parent(n)) {
        epi_node *target = epi_node_find(n, EPI_PROPERTY, path);
        if (target) return target;
    }
    return epi_find_in_scope(epi_node_parent(node), path);
}

static void expand(epi_elab *e, epi_node *node) {
    const char *path = target_path(epi_elab_ctx(e), node);
    if (*path && !strchr(path, '.') && !find_target(node, path))
        epi_tree_add(epi_elab_loader(e), epi_node_parent(node), EPI_PROPERTY, path,
                     "ptolemy.data.expr.Variable", NULL);
}

static void declare(epi_elab *e, epi_unit *unit) {
    epi_ctx *cx = epi_elab_ctx(e);
    const char *path = target_path(cx, unit->node);
    if (!*path) epi_raise(cx, "set 'variableName' to the parameter that this actor assigns");
    const epi_node *target = find_target(unit->node, path);
    if (!target) epi_raise(cx, "there is no parameter '%s' to assign", path);
    int *index = EPI_NEW(cx, int, 1);
    *index = epi_elab_assigns(e, target);
    unit->plan = index;
    epi_type_at_least(e, epi_elab_param_type(e, target), &unit->ports[INPUT].type);
    epi_type_at_least(e, &unit->ports[OUTPUT].type, epi_elab_param_type(e, target));
    if (!epi_truth(cx, epi_elab_param(e, unit, DELAYED))) unit->traits |= EPI_EAGER;
}

static int target_of(const epi_actor *a) { return *(const int *)a->plan; }

static void fire(epi_actor *a, void *state) {
    const epi_value old = a->run->params[target_of(a)], v = epi_in(a, INPUT);
    const bool delayed = epi_param_bool(a, DELAYED);
    if (!delayed && epi_is_present(v) && !epi_identical(old, v))
        epi_assign(a->run, target_of(a), v);
    if (epi_fanout(a, OUTPUT)) epi_send(a, OUTPUT, delayed ? old : v);
}

static void commit(epi_actor *a, void *state) {
    if (epi_param_bool(a, DELAYED) && epi_present(a, INPUT))
        epi_assign_later(a->run, target_of(a), epi_in(a, INPUT));
}

static bool lower(epi_lowering *l, epi_actor *a) {
    if (epi_param_bool(a, DELAYED) && epi_fanout(a, OUTPUT))
        epi_lower_out(l, OUTPUT, 0, epi_lower_variable(l, target_of(a)));
    return !epi_param_varies(a, DELAYED) && epi_lower_reactive(l, a);
}

const epi_class epi_set_variable_class = {
    .name = "ptolemy.actor.lib.SetVariable",
    .doc =
        "Assigns its input to a parameter, at once or between iterations of the model, and sends "
        "the parameter's value.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .expand = expand,
    .declare = declare,
    .fire = fire,
    .commit = commit,
    .lower = lower,
};
