/* Logic gates over the channels that are present. */
#include "kernel/lower.h"

enum { INPUT, OUTPUT };
enum { LOGIC };
enum { AND, OR, XOR, NEGATED };

#define GATES "and|or|xor|nand|nor|xnor"

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI, "boolean"},
    [OUTPUT] = {"output", EPI_OUT, "boolean"},
};
static const epi_port_def non_strict_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI, "boolean"},
    [OUTPUT] = {"output", EPI_OUT, "boolean", .ignores = EPI_BIT(INPUT)},
};
static const epi_param_def gate_params[] = {{"logic", "and", NULL, EPI_STRING_MODE, GATES}};
static const epi_param_def function_params[] = {{"function", "and", NULL, EPI_LITERAL, GATES}};

static void fire(epi_actor *a, void *state) {
    int trues = 0, falses = 0, unknowns = 0;
    for (int i = 0; i < epi_width(a, INPUT); i++) {
        const epi_value x = epi_in_at(a, INPUT, i);
        if (x.kind == EPI_UNKNOWN) unknowns++;
        if (epi_is_present(x)) ++*(epi_truth(a->cx, x) ? &trues : &falses);
    }
    const int logic = epi_param_choice(a, LOGIC), gate = logic % NEGATED;
    const bool forced = (gate == AND && falses) || (gate == OR && trues);
    if (!forced && (unknowns || trues + falses == 0)) return;
    const bool result = gate == AND ? !falses : gate == OR ? trues : trues % 2;
    epi_send(a, OUTPUT, epi_bool(result != (logic >= NEGATED)));
}

static bool lower(epi_lowering *l, epi_actor *a) {
    static const epi_operator operators[] = {EPI_LOGICAL_AND, EPI_LOGICAL_OR, EPI_NOT_EQUAL};
    if (a->run->model->params.items[a->unit->first_param + LOGIC].varies) return false;
    const int logic = epi_param_choice(a, LOGIC);
    epi_tape *tape = epi_lower_tape(l);
    epi_symbolic result = {EPI_ABSENT};
    for (int i = 0; i < epi_width(a, INPUT); i++) {
        const epi_symbolic x = epi_lower_in(l, INPUT, i);
        if (epi_symbolic_is_absent(x)) continue;
        result = epi_symbolic_is_absent(result)
                     ? x
                     : epi_symbolic_binary(tape, operators[logic % NEGATED], result, x);
    }
    if (!epi_symbolic_is_absent(result) && logic >= NEGATED)
        result = epi_symbolic_unary(tape, EPI_LOGICAL_NOT, result);
    epi_lower_out(l, OUTPUT, 0, result);
    return true;
}

const epi_class epi_logic_gate_class = {
    .name = "ptolemy.actor.lib.logic.LogicGate",
    .doc = "Combines the inputs that are present by and, or, xor, nand, nor or xnor.",
    EPI_PORTS(ports),
    EPI_PARAMS(gate_params),
    .fire = fire,
    .lower = lower,
};

const epi_class epi_non_strict_logic_gate_class = {
    .name = "ptolemy.domains.sr.lib.NonStrictLogicGate",
    .doc = "A LogicGate that answers as soon as the inputs known so far decide the result.",
    .traits = EPI_NON_STRICT,
    EPI_PORTS(non_strict_ports),
    EPI_PARAMS(gate_params),
    .fire = fire,
    .lower = lower,
};

const epi_class epi_non_strict_logic_function_class = {
    .name = "ptolemy.domains.sr.lib.NonStrictLogicFunction",
    .doc = "A NonStrictLogicGate whose parameter is called function.",
    .traits = EPI_NON_STRICT,
    EPI_PORTS(non_strict_ports),
    EPI_PARAMS(function_params),
    .fire = fire,
    .lower = lower,
};
