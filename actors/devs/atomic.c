/* An atomic DEVS model that is written as expressions. */
#include "actors/devs/atomic.h"

#include "kernel/support/actor_parts.h"
#include "kernel/support/moore.h"

typedef struct {
    epi_list variables;
    epi_devs devs;
    epi_variates variates;
} state;

static epi_value bag_at(epi_actor *a, const epi_devs *d, int port, int first, int count) {
    const epi_type *type = epi_port_type(a, port);
    if (!count)
        return epi_empty_array(a->cx, type->kind == EPI_UNKNOWN ? epi_int(0)
                                                                : epi_type_example(a->cx, type));
    epi_value *tokens = EPI_NEW(a->cx, epi_value, count);
    for (int i = 0; i < count; i++) tokens[i] = epi_devs_token(d, first + i);
    return epi_array(a->cx, tokens, count);
}

static void view_inputs(epi_actor *a, const epi_devs *d, epi_value *locals) {
    const epi_atomic_plan *plan = a->plan;
    for (int port = 0, first; port < a->port_count; port++) {
        const int count = epi_devs_bag_of(d, port, &first);
        epi_value *views = &locals[epi_atomic_view(plan, port, 0)];
        views[EPI_ATOMIC_TOKEN] = count ? epi_devs_token(d, first) : epi_absent();
        views[EPI_ATOMIC_IS_PRESENT] = epi_bool(count > 0);
        if (plan->reads_bag[port]) views[EPI_ATOMIC_BAG] = bag_at(a, d, port, first, count);
    }
}

static epi_value evaluate(epi_actor *a, const epi_atomic_step *step, const epi_value *locals) {
    const epi_value v = epi_variates_run(a, &((state *)a->state)->variates, step->code, locals);
    if (epi_is_present(v)) return v;
    const int port = ((int)v.detail - epi_atomic_view(a->plan, 0, 0)) / EPI_ATOMIC_VIEWS;
    const char *name = a->unit->ports[port].node->site.name;
    epi_fail(a, "the value for '%s' reads the input '%s', whose bag is empty; test %s_isPresent",
             step->name, name, name);
}

static epi_value fitted(epi_actor *a, const epi_atomic_step *step, epi_value v) {
    const epi_type *type = ((const epi_atomic_plan *)a->plan)->types[step->target];
    if (v.kind == type->kind && v.kind < EPI_ARRAY) return v;
    if (!epi_type_may_fit(a->cx, epi_type_of(a->cx, v), type) ||
        (v.kind == EPI_DOUBLE && type->kind == EPI_INT && v.real != floor(v.real)))
        epi_fail(a,
                 "the variable '%s' cannot take %s, as its initial value makes it of type %s; "
                 "start it with a value of the type that it needs",
                 step->name, epi_print(a->cx, v), epi_type_print(a->cx, type));
    return epi_convert_inferred(a->cx, v, type);
}

static void send(epi_actor *a, const epi_atomic_step *step, epi_value v) {
    const epi_elements all = step->is_bag ? epi_elements_of(a->cx, &v) : (epi_elements){&v, 1};
    for (int i = 0; i < all.count; i++)
        if (!epi_is_nil(all.items[i])) epi_broadcast(a, step->target, all.items[i]);
}

/* Does the steps of a function in order, and returns the last value. */
static epi_value perform(epi_actor *a, int param) {
    const epi_atomic_plan *plan = a->plan;
    const state *s = a->state;
    epi_value locals[epi_atomic_view(plan, a->port_count, 0)], v = epi_absent();
    epi_value *variables = &locals[EPI_ATOMIC_FIRST_VARIABLE];
    locals[EPI_ATOMIC_TIME] = epi_double(epi_seconds(a, epi_now(a)));
    locals[EPI_ATOMIC_ELAPSED] = epi_double(epi_devs_elapsed(a, &s->devs));
    locals[EPI_ATOMIC_REMAINING] = epi_double(epi_devs_remaining(a, &s->devs));
    for (int i = 0; i < epi_list_count(&s->variables); i++)
        variables[i] = *epi_list_token(&s->variables, i);
    if (param >= EPI_ATOMIC_EXTERNAL) view_inputs(a, &s->devs, locals);
    for (int i = 0; i < plan->steps[param].count; i++) {
        const epi_atomic_step *step = &plan->steps[param].items[i];
        v = evaluate(a, step, locals);
        if (param == EPI_ATOMIC_OUTPUT)
            send(a, step, v);
        else if (param == EPI_ATOMIC_REPORT)
            a->run->observer.statistic(a->run->observer.user, a->unit->node, step->name,
                                       epi_real(a->cx, v));
        else if (param != EPI_ATOMIC_TIME_ADVANCE)
            *epi_list_token(&s->variables, step->target) = variables[step->target] =
                fitted(a, step, v);
    }
    return v;
}

static double time_advance(epi_actor *a) {
    return epi_real(a->cx, perform(a, EPI_ATOMIC_TIME_ADVANCE));
}

static void output(epi_actor *a) { perform(a, EPI_ATOMIC_OUTPUT); }

static bool transition(epi_actor *a, epi_devs_transition kind) {
    return epi_is_present(perform(a, EPI_ATOMIC_INTERNAL + (int)kind));
}

static const epi_devs_functions functions = {time_advance, output, transition};

static void start(epi_actor *a, void *data) {
    const epi_atomic_plan *plan = a->plan;
    state *s = data;
    if (plan->draws) epi_variates_start(a, &s->variates);
    epi_list_resize(a->cx, &s->variables, EPI_TOKEN_SHAPE, plan->steps[EPI_ATOMIC_VARIABLES].count);
    perform(a, EPI_ATOMIC_VARIABLES);
    epi_devs_start(a, &s->devs, &functions);
}

static void fire(epi_actor *a, void *s) { epi_devs_fire(a, &((state *)s)->devs, &functions); }
static void commit(epi_actor *a, void *s) { epi_devs_commit(a, &((state *)s)->devs, &functions); }

static void finish(epi_actor *a, void *s) {
    if (a->run->observer.statistic) perform(a, EPI_ATOMIC_REPORT);
}

static const epi_param_def params[] = {
    EPI_SEED_PARAMS,
    [EPI_ATOMIC_VARIABLES] = {"variables", "", NULL, EPI_LITERAL},
    [EPI_ATOMIC_TIME_ADVANCE] = {"timeAdvance", "Infinity", NULL, EPI_LITERAL},
    [EPI_ATOMIC_OUTPUT] = {"output", "", NULL, EPI_LITERAL},
    [EPI_ATOMIC_REPORT] = {"report", "", NULL, EPI_LITERAL},
    [EPI_ATOMIC_INTERNAL] = {"internal", "", NULL, EPI_LITERAL},
    [EPI_ATOMIC_EXTERNAL] = {"external", "", NULL, EPI_LITERAL},
    [EPI_ATOMIC_CONFLUENT] = {"confluent", "", NULL, EPI_LITERAL},
};

const epi_class epi_atomic_devs_class = {
    .name = "epicycle.devs.AtomicDEVS",
    .doc = "An atomic model of Parallel DEVS, whose state variables, time advance, output and "
           "transitions are expressions.",
    .traits = EPI_OPEN | EPI_NON_STRICT | EPI_EXTENSION,
    EPI_PARAMS(params),
    .added_ports = EPI_DEVS_INPUT,
    .state = EPI_SHAPE(state, 0, 2),
    .declare = epi_atomic_declare,
    .prepare = epi_atomic_prepare,
    .causality = epi_causality_none,
    .start = start,
    .fire = fire,
    .commit = commit,
    .finish = finish,
    .lower = epi_lower_reactive,
};
