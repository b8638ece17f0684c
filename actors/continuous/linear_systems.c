/* Linear systems, given as a transfer function or in state space. */
#include "actors/continuous/network.h"

enum { MAX_ORDER = 1000 };

static epi_node *add_sum(const epi_subcircuit *n, const char *name) {
    return epi_network_actor(n, "actor.lib.AddSubtract", name, NULL, NULL);
}

static void add_term(const epi_subcircuit *n, epi_node *sum, const char *name, const char *factor,
                     epi_node *signal) {
    epi_node *scale = epi_network_actor(n, "actor.lib.Scale", name, "factor", factor);
    epi_network_attach(n, signal, scale, "input");
    epi_network_attach(n, epi_network_signal(n, scale, "output"), sum, "plus");
}

static void check_order(const epi_subcircuit *n, int order) {
    if (order > MAX_ORDER)
        epi_raise(n->cx, "the system has %d states, but the limit is %d", order, MAX_ORDER);
}

/* ContinuousTransferFunction, in controllable canonical form */

static const epi_port_def transfer_ports[] = {{"input", EPI_IN}, {"output", EPI_OUT}};
static const epi_param_def transfer_params[] = {
    {"numerator", "{1.0}", "arrayType(double)"},
    {"denominator", "{1.0}", "arrayType(double)"},
};

/* The coefficient of the numerator, once that is padded to the length of the denominator. */
static const char *padded(const epi_subcircuit *n, int padding, int i) {
    return i < padding ? "0.0" : epi_format(n->cx, "numerator(%d)", i - padding);
}

static void add_canonical_states(const epi_subcircuit *n, int order, int padding, const char *gain,
                                 epi_node *input, epi_node *output_sum) {
    epi_ctx *cx = n->cx;
    epi_node *input_sum = add_sum(n, "InputAdder");
    epi_node *signal = epi_network_signal(n, input_sum, "output");
    for (int i = 0; i < order; i++) {
        epi_node *integrator = epi_network_integrator(n, epi_format(cx, "Integrator%d", i), "0.0");
        epi_network_attach(n, signal, integrator, "derivative");
        signal = epi_network_signal(n, integrator, "state");
        add_term(n, input_sum, epi_format(cx, "Feedback%d", i),
                 epi_format(cx, "-denominator(%d) / denominator(0)", i + 1), signal);
        add_term(n, output_sum, epi_format(cx, "Feedforward%d", i),
                 epi_format(cx, "(%s - %s * denominator(%d)) / denominator(0)",
                            padded(n, padding, i + 1), gain, i + 1),
                 signal);
    }
    epi_network_attach(n, input, input_sum, "plus");
}

static void expand_transfer_function(epi_elab *e, epi_node *node) {
    const epi_subcircuit n = epi_network_begin(e, node);
    const epi_value top = epi_network_param(&n, "numerator");
    const epi_value bottom = epi_network_param(&n, "denominator");
    const int order = epi_length(n.cx, bottom) - 1, padding = order + 1 - epi_length(n.cx, top);
    if (padding < 0) epi_raise(n.cx, "numerator must be no longer than denominator");
    if (order < 0 || epi_real(n.cx, epi_items(n.cx, bottom)[0]) == 0)
        epi_raise(n.cx, "the first coefficient of denominator must not be zero");
    check_order(&n, order);

    const char *gain = epi_format(n.cx, "(%s / denominator(0))", padded(&n, padding, 0));
    epi_node *input = epi_network_signal(&n, node, "input"), *sum = add_sum(&n, "OutputAdder");
    epi_network_attach(&n, epi_network_signal(&n, sum, "output"), node, "output");
    if (order) add_canonical_states(&n, order, padding, gain, input, sum);
    if (!order || (!padding && epi_real(n.cx, epi_items(n.cx, top)[0]) != 0))
        add_term(&n, sum, "ScaleD", gain, input);
}

const epi_class epi_continuous_transfer_function_class = {
    .name = "ptolemy.domains.continuous.lib.ContinuousTransferFunction",
    .doc = "A linear system whose transfer function is numerator over denominator, both in "
           "descending powers of s. It starts at rest.",
    .traits = EPI_COMPOSITE,
    EPI_PORTS(transfer_ports),
    EPI_PARAMS(transfer_params),
    .expand = expand_transfer_function,
};

/* LinearStateSpace */

static const epi_port_def state_space_ports[] = {
    {"input", EPI_IN | EPI_MULTI},
    {"output", EPI_OUT | EPI_MULTI},
    {"stateOutput", EPI_OUT | EPI_MULTI},
};
static const epi_param_def state_space_params[] = {
    {"A", "[1.0]", "[double]"},
    {"B", "[1.0]", "[double]"},
    {"C", "[1.0]", "[double]"},
    {"D", "[0.0]", "[double]"},
    {"initialStates", "[0.0]", "[double]"},
};

typedef struct {
    int rows, columns;
} size;

static size size_of(const epi_subcircuit *n, const char *matrix) {
    const epi_value v = epi_network_param(n, matrix);
    const int columns = epi_matrix_columns(n->cx, v);
    return (size){columns ? epi_length(n->cx, v) / columns : 0, columns};
}

static void check_size(const epi_subcircuit *n, const char *matrix, int rows, int columns) {
    const size found = size_of(n, matrix);
    if (found.rows != rows || found.columns != columns)
        epi_raise(n->cx, "%s must be %d by %d to agree with the other matrices, but is %d by %d",
                  matrix, rows, columns, found.rows, found.columns);
}

static void add_products(const epi_subcircuit *n, epi_node *sum, char matrix, int row,
                         epi_nodes signals) {
    for (int i = 0; i < signals.count; i++)
        add_term(n, sum, epi_format(n->cx, "%c_%d_%d", matrix, row, i),
                 epi_format(n->cx, "%c(%d, %d)", matrix, row, i), signals.items[i]);
}

/* One row of Ax + Bu, or of Cx + Du. */
static epi_node *add_row(const epi_subcircuit *n, const char *matrices, int row, epi_nodes x,
                         epi_nodes u) {
    epi_node *sum = add_sum(n, epi_format(n->cx, "%s_%d", matrices, row));
    add_products(n, sum, matrices[0], row, x);
    add_products(n, sum, matrices[1], row, u);
    return epi_network_signal(n, sum, "output");
}

/* With its width given, it may be one of more channels than the model reads. */
static void offer(const epi_subcircuit *n, epi_node *signal, const char *port) {
    epi_tree_add(n->loader, signal, EPI_PROPERTY, "width", NULL, "1");
    epi_network_attach(n, signal, n->node, port);
}

static void expand_state_space(epi_elab *e, epi_node *node) {
    const epi_subcircuit n = epi_network_begin(e, node);
    const int states = size_of(&n, "A").rows, inputs = size_of(&n, "B").columns;
    const int outputs = size_of(&n, "C").rows;
    check_order(&n, states);
    check_size(&n, "A", states, states);
    check_size(&n, "B", states, inputs);
    check_size(&n, "C", outputs, states);
    check_size(&n, "D", outputs, inputs);
    check_size(&n, "initialStates", 1, states);

    epi_nodes x = {0}, u = {0}, integrators = {0};
    for (int i = 0; i < inputs; i++) EPI_APPEND(n.cx, u, epi_network_signal(&n, node, "input"));
    for (int i = 0; i < states; i++) {
        EPI_APPEND(n.cx, integrators,
                   epi_network_integrator(&n, epi_format(n.cx, "state_%d", i),
                                          epi_format(n.cx, "initialStates(0, %d)", i)));
        EPI_APPEND(n.cx, x, epi_network_signal(&n, integrators.items[i], "state"));
        offer(&n, x.items[i], "stateOutput");
    }
    for (int i = 0; i < states; i++)
        epi_network_attach(&n, add_row(&n, "AB", i, x, u), integrators.items[i], "derivative");
    for (int i = 0; i < outputs; i++) offer(&n, add_row(&n, "CD", i, x, u), "output");
}

const epi_class epi_linear_state_space_class = {
    .name = "ptolemy.domains.continuous.lib.LinearStateSpace",
    .doc = "The linear system x' = Ax + Bu, y = Cx + Du, with a channel for each element of u, y "
           "and x.",
    .traits = EPI_COMPOSITE,
    EPI_PORTS(state_space_ports),
    EPI_PARAMS(state_space_params),
    .expand = expand_state_space,
};
