/* Linear systems, given as a transfer function or in state space. */
#include "actors/continuous/network.h"

/* Up to SMALL_ORDER, a system has the actors that Ptolemy II gives it: one for each coefficient. */
enum { MAX_ORDER = 1000, SMALL_ORDER = 16 };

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

static int leading_zeros(epi_ctx *cx, epi_value polynomial, int kept) {
    int count = 0;
    while (count < epi_length(cx, polynomial) - kept &&
           epi_real(cx, epi_items(cx, polynomial)[count]) == 0)
        count++;
    return count;
}

/* The numerator's coefficient i is that of its element i - padding, and the denominator's that of
 * its element i + first. */
typedef struct {
    int order, padding, first;
} alignment;

static const char *padded(const epi_subcircuit *n, alignment a, int i) {
    return i < a.padding ? "0.0" : epi_format(n->cx, "numerator(%d)", i - a.padding);
}

static void add_canonical_states(const epi_subcircuit *n, alignment a, const char *gain,
                                 epi_node *input, epi_node *output_sum) {
    epi_ctx *cx = n->cx;
    epi_node *input_sum = add_sum(n, "InputAdder");
    epi_node *signal = epi_network_signal(n, input_sum, "output");
    for (int i = 0; i < a.order; i++) {
        epi_node *integrator = epi_network_integrator(n, epi_format(cx, "Integrator%d", i), "0.0");
        epi_network_attach(n, signal, integrator, "derivative");
        signal = epi_network_signal(n, integrator, "state");
        add_term(n, input_sum, epi_format(cx, "Feedback%d", i),
                 epi_format(cx, "-denominator(%d) / denominator(%d)", a.first + i + 1, a.first),
                 signal);
        add_term(n, output_sum, epi_format(cx, "Feedforward%d", i),
                 epi_format(cx, "(%s - %s * denominator(%d)) / denominator(%d)",
                            padded(n, a, i + 1), gain, a.first + i + 1, a.first),
                 signal);
    }
    epi_network_attach(n, input, input_sum, "plus");
}

static void expand_transfer_function(epi_elab *e, epi_node *node) {
    const epi_subcircuit n = epi_network_begin(e, node);
    const epi_value top = epi_network_param(&n, "numerator");
    const epi_value bottom = epi_network_param(&n, "denominator");
    const int first = leading_zeros(n.cx, bottom, 0), length = epi_length(n.cx, bottom) - first;
    const alignment a = {length - 1, length - epi_length(n.cx, top), first};
    if (!length) epi_raise(n.cx, "denominator must not be zero");
    const int degree = epi_length(n.cx, top) - leading_zeros(n.cx, top, 0) - 1;
    if (degree > a.order) epi_raise(n.cx, "numerator must be of no higher degree than denominator");
    check_order(&n, a.order);

    const char *gain = epi_format(n.cx, "(%s / denominator(%d))", padded(&n, a, 0), first);
    epi_node *input = epi_network_signal(&n, node, "input"), *sum = add_sum(&n, "OutputAdder");
    epi_network_attach(&n, epi_network_signal(&n, sum, "output"), node, "output");
    if (a.order) add_canonical_states(&n, a, gain, input, sum);
    if (!a.order || degree == a.order) add_term(&n, sum, "ScaleD", gain, input);
}

static void drop_leading_zeros(epi_loader *loader, epi_node *source, const epi_value *values) {
    epi_ctx *cx = epi_loader_ctx(loader);
    for (int i = 0; i < EPI_COUNT(transfer_params); i++) {
        const char *name = transfer_params[i].name;
        const int zeros = leading_zeros(cx, values[i], 1);
        if (zeros)
            epi_tree_add(loader, source, EPI_PROPERTY, name, NULL,
                         epi_format(cx, "(%s).subarray(%d)", epi_node_text(source, name), zeros));
    }
}

const epi_class epi_continuous_transfer_function_class = {
    .name = "ptolemy.domains.continuous.lib.ContinuousTransferFunction",
    .doc = "A linear system whose transfer function is numerator over denominator, both in "
           "descending powers of s. It starts at rest.",
    .traits = EPI_COMPOSITE,
    EPI_PORTS(transfer_ports),
    EPI_PARAMS(transfer_params),
    .expand = expand_transfer_function,
    .translate = drop_leading_zeros,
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

/* The same for all rows at once. */
static epi_node *add_product(const epi_subcircuit *n, const char *matrices, epi_nodes x,
                             epi_nodes u) {
    epi_node *product =
        epi_tree_add(n->loader, n->node, EPI_ENTITY, matrices, "epicycle.MatrixProduct", NULL);
    epi_tree_add(n->loader, product, EPI_PROPERTY, "ofStates", NULL,
                 epi_copy_text(n->cx, matrices, 1));
    epi_tree_add(n->loader, product, EPI_PROPERTY, "ofInputs", NULL, matrices + 1);
    for (int i = 0; i < x.count; i++) epi_network_attach(n, x.items[i], product, "x");
    for (int i = 0; i < u.count; i++) epi_network_attach(n, u.items[i], product, "u");
    return product;
}

static epi_node *single(const epi_subcircuit *n, epi_node *signal) {
    epi_tree_add(n->loader, signal, EPI_PROPERTY, "width", NULL, "1");
    return signal;
}

/* With its width given, it may be one of more channels than the model reads. */
static void offer(const epi_subcircuit *n, epi_node *signal, const char *port) {
    epi_network_attach(n, single(n, signal), n->node, port);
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
    /* A run that goes on from release 0.1 has no such class. */
    const bool has_products = epi_loader_has_class(n.loader, "epicycle.MatrixProduct");
    const bool is_large = has_products && states > SMALL_ORDER;
    /* Only a product lets its output be fed back. */
    const bool is_strictly_proper = has_products && node->dialect != EPI_DIALECT_PTOLEMY &&
                                    epi_is_zero_matrix(n.cx, epi_network_param(&n, "D"));
    for (int i = 0; (is_large || is_strictly_proper) && i < inputs; i++) single(&n, u.items[i]);
    epi_node *ab = is_large ? add_product(&n, "AB", x, u) : NULL;
    epi_node *cd = is_large || is_strictly_proper ? add_product(&n, "CD", x, u) : NULL;
    for (int i = 0; i < states; i++)
        epi_network_attach(&n,
                           ab ? epi_network_signal(&n, ab, "output") : add_row(&n, "AB", i, x, u),
                           integrators.items[i], "derivative");
    for (int i = 0; i < outputs; i++)
        offer(&n, cd ? epi_network_signal(&n, cd, "output") : add_row(&n, "CD", i, x, u), "output");
}

const epi_class epi_linear_state_space_class = {
    .name = "ptolemy.domains.continuous.lib.LinearStateSpace",
    .doc = "The linear system x' = Ax + Bu, y = Cx + Du, with a channel for each element of u, y "
           "and x. If D is zero, the output may be fed back to the input.",
    .traits = EPI_COMPOSITE,
    EPI_PORTS(state_space_ports),
    EPI_PARAMS(state_space_params),
    .expand = expand_state_space,
};
