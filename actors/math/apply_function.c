/* Actors that apply a function token to inputs that the model adds. */
#include "kernel/director.h"
#include "kernel/elaborate/elaborate.h"
#include "kernel/support/actor_parts.h"

enum { OUTPUT, FUNCTION_PORT, FIRST_ADDED };
enum { FUNCTION };

static const epi_port_def ports[] = {
    [OUTPUT] = {"output", EPI_OUT},
    [FUNCTION_PORT] = {"function", EPI_IN | EPI_PARAMETER},
};
static const epi_param_def params[] = {[FUNCTION] = {"function"}};

static bool is_argument(const epi_unit *unit, int port) { return unit->ports[port].flags & EPI_IN; }

static epi_value apply(epi_actor *a, epi_value (*argument)(epi_actor *a, int port, int index)) {
    const epi_value function = epi_param_value(a, FUNCTION);
    if (function.kind != EPI_FUNCTION) epi_fail(a, "set or feed 'function' with a function");
    epi_value *arguments = EPI_NEW(a->cx, epi_value, a->port_count);
    int count = 0;
    for (int p = FIRST_ADDED; p < a->port_count; p++) {
        if (!is_argument(a->unit, p)) continue;
        arguments[count] = argument(a, p, count);
        count++;
    }
    return epi_apply(a->cx, function, arguments, count);
}

/* ApplyFunction */

static const epi_type *result_type(epi_elab *e, void *function) {
    const epi_type *type = epi_elab_type(e, function);
    return type->kind == EPI_FUNCTION && type->element ? type->element
                                                       : epi_type_basic(EPI_UNKNOWN);
}

static void declare(epi_elab *e, epi_unit *unit) {
    epi_type_at_least_rule(e, &unit->ports[OUTPUT].type, result_type,
                           &unit->ports[FUNCTION_PORT].type);
}

static epi_value one_token(epi_actor *a, int port, int index) { return epi_in(a, port); }
static void fire(epi_actor *a, void *state) { epi_send(a, OUTPUT, apply(a, one_token)); }

const epi_class epi_apply_function_class = {
    .name = "ptolemy.actor.lib.hoc.ApplyFunction",
    .doc =
        "Applies a function to one token from each input port that the model adds, in their order.",
    .traits = EPI_OPEN,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .added_ports = EPI_NEEDED,
    .declare = declare,
    .fire = fire,
};

/* ApplyFunctionOverSequence. Its plan is the function's type. */

static const epi_type *token_type(const epi_type *type) {
    return type->kind == EPI_ARRAY ? type->element : type;
}

static void declare_sequence(epi_elab *e, epi_unit *unit) {
    epi_ctx *cx = epi_elab_ctx(e);
    const epi_value function = epi_elab_param(e, unit, FUNCTION);
    if (function.kind != EPI_FUNCTION)
        epi_raise(cx, "set 'function' to a function, which gives the ports their types");
    const epi_type *type = epi_type_of(cx, function);
    int count = 0;
    for (int p = FIRST_ADDED; p < unit->port_count; p++)
        if (is_argument(unit, p) && count++ < type->count)
            epi_type_declare(e, &unit->ports[p].type, token_type(type->members[count - 1]));
    if (count != type->count)
        epi_raise(cx, "the function takes %d arguments, but there are %d inputs", type->count,
                  count);
    epi_type_declare(e, &unit->ports[OUTPUT].type, token_type(type->element));
    unit->plan = type;
}

static epi_value gathered(epi_actor *a, int port, int index) {
    const epi_type *type = a->plan;
    if (type->members[index]->kind != EPI_ARRAY) return epi_take(a, port, 0);
    const int count = epi_port_rates(a, port).rate;
    epi_value *tokens = EPI_NEW(a->cx, epi_value, count);
    for (int i = 0; i < count; i++) tokens[i] = epi_take(a, port, 0);
    return epi_array(a->cx, tokens, count);
}

static void fire_sequence(epi_actor *a, void *state) {
    const epi_value result = apply(a, gathered);
    const bool spreads = ((const epi_type *)a->plan)->element->kind == EPI_ARRAY;
    const epi_elements out = spreads ? epi_elements_of(a->cx, &result) : (epi_elements){&result, 1};
    for (int i = 0; i < out.count; i++) epi_send(a, OUTPUT, out.items[i]);
}

const epi_class epi_apply_function_over_sequence_class = {
    .name = "ptolemy.actor.lib.hoc.ApplyFunctionOverSequence",
    .doc = "As ApplyFunction, but an array argument gathers its port's tokenConsumptionRate in "
           "tokens, and an array result is sent element by element.",
    .traits = EPI_OPEN,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .added_ports = EPI_NEEDED | EPI_MANUAL,
    .declare = declare_sequence,
    .fire = fire_sequence,
};
