/* Boolean functions. */
#include "kernel/support/actor_parts.h"

enum { INPUT, OUTPUT };
enum { FUNCTION };

/* LogicFunction */

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI, "boolean"},
    [OUTPUT] = {"output", EPI_OUT, "boolean"},
};
static const epi_param_def params[] = {
    [FUNCTION] = {"function", "and", NULL, EPI_LITERAL, "and|or|xor|nand|nor|xnor"},
};
static const struct {
    epi_operator op;
    bool negated;
} functions[] = {
    {EPI_LOGICAL_AND, false}, {EPI_LOGICAL_OR, false}, {EPI_NOT_EQUAL, false},
    {EPI_LOGICAL_AND, true},  {EPI_LOGICAL_OR, true},  {EPI_NOT_EQUAL, true},
};

static void fire(epi_actor *a, void *state) {
    const int f = epi_param_choice(a, FUNCTION);
    const epi_value result = epi_fold(a, INPUT, functions[f].op, epi_absent());
    if (epi_is_present(result))
        epi_send(a, OUTPUT, epi_bool(epi_truth(a->cx, result) != functions[f].negated));
}

static bool lower(epi_lowering *l, epi_actor *a) {
    const int f = epi_param_choice(a, FUNCTION);
    epi_symbolic result = epi_lower_fold(l, a, INPUT, functions[f].op, epi_symbolic_absent());
    if (epi_symbolic_is_absent(result)) return true;
    if (functions[f].negated)
        result = epi_symbolic_unary(epi_lower_tape(l), EPI_LOGICAL_NOT, result);
    epi_lower_out(l, OUTPUT, 0, result);
    return !epi_param_varies(a, FUNCTION);
}

const epi_class epi_logic_function_class = {
    .name = "ptolemy.actor.lib.logic.LogicFunction",
    .doc = "Combines the booleans that are present.",
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .fire = fire,
    .lower = lower,
};

/* LogicalNot */

static const epi_port_def not_ports[] = {
    [INPUT] = {"input", EPI_IN, "boolean"},
    [OUTPUT] = {"output", EPI_OUT, "boolean"},
};

static void fire_not(epi_actor *a, void *state) {
    if (epi_present(a, INPUT))
        epi_send(a, OUTPUT, epi_unary(a->cx, EPI_LOGICAL_NOT, epi_in(a, INPUT)));
}

static bool lower_not(epi_lowering *l, epi_actor *a) {
    const epi_symbolic x = epi_lower_in(l, INPUT, 0);
    if (!epi_symbolic_is_absent(x))
        epi_lower_out(l, OUTPUT, 0, epi_symbolic_unary(epi_lower_tape(l), EPI_LOGICAL_NOT, x));
    return true;
}

const epi_class epi_logical_not_class = {
    .name = "ptolemy.actor.lib.logic.LogicalNot",
    .doc = "Negates a boolean.",
    EPI_PORTS(not_ports),
    .fire = fire_not,
    .lower = lower_not,
};
