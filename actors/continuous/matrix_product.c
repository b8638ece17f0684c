/* The arithmetic of a large LinearStateSpace, in one actor for each pair of its matrices. */
#include "kernel/lower.h"
#include "kernel/support/actor_parts.h"
#include "kernel/tape/graph.h"

enum { STATES, INPUTS, OUTPUT };

static const epi_port_def ports[] = {
    [STATES] = {"x", EPI_IN | EPI_MULTI, "double"},
    [INPUTS] = {"u", EPI_IN | EPI_MULTI, "double"},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI, "double"},
};
static const epi_param_def params[] = {
    [STATES] = {"ofStates", "[1.0]", "[double]"},
    [INPUTS] = {"ofInputs", "[1.0]", "[double]"},
};

static bool fits(epi_actor *a, int port) {
    const epi_value matrix = epi_param_value(a, port);
    return epi_matrix_columns(a->cx, matrix) == epi_width(a, port) &&
           epi_length(a->cx, matrix) == (int64_t)epi_width(a, port) * epi_fanout(a, OUTPUT);
}

static void fire(epi_actor *a, void *state) {
    if (!fits(a, STATES) || !fits(a, INPUTS)) epi_fail(a, "the size of a matrix must not change");
    for (ptrdiff_t row = 0; row < epi_fanout(a, OUTPUT); row++) {
        double sum = -0.0;
        for (int port = STATES; port <= INPUTS; port++) {
            const epi_value *factors =
                epi_items(a->cx, epi_param_value(a, port)) + row * epi_width(a, port);
            for (int i = 0; i < epi_width(a, port); i++) {
                const epi_value v = epi_in_at(a, port, i);
                if (epi_is_present(v) && factors[i].real != 0)
                    sum += factors[i].real * epi_real(a->cx, v);
            }
        }
        epi_send_at(a, OUTPUT, (int)row, epi_double(sum));
    }
}

static bool lower(epi_lowering *l, epi_actor *a) {
    epi_tape *tape = epi_lower_tape(l);
    if (!fits(a, STATES) || !fits(a, INPUTS)) return false;
    if (!epi_lower_is_second_pass(l))
        epi_tape_reserve(tape,
                         3 * epi_fanout(a, OUTPUT) * (epi_width(a, STATES) + epi_width(a, INPUTS)));
    const epi_symbolic matrices[] = {epi_lower_param(l, STATES), epi_lower_param(l, INPUTS)};
    for (int row = 0; row < epi_fanout(a, OUTPUT); row++) {
        epi_symbolic sum = epi_symbolic_constant(tape, epi_double(-0.0));
        for (int port = STATES; port <= INPUTS; port++)
            for (int i = 0; i < epi_width(a, port); i++) {
                const epi_symbolic v = epi_lower_in(l, port, i),
                                   factor = epi_symbolic_element(matrices[port],
                                                                 row * epi_width(a, port) + i);
                double constant = 1;
                if (factor.term) epi_tape_is_constant(tape, factor.term, &constant);
                if (epi_symbolic_is_absent(v) || constant == 0) continue;
                sum = epi_symbolic_binary(tape, EPI_ADD, sum,
                                          epi_symbolic_binary(tape, EPI_MULTIPLY, factor, v));
            }
        epi_lower_out(l, OUTPUT, row, sum);
    }
    return true;
}

const epi_class epi_matrix_product_class = {
    .name = "epicycle.MatrixProduct",
    .short_name = "",
    .doc = "Sends ofStates times x plus ofInputs times u, a channel for each row. Epicycle adds it "
           "inside a large LinearStateSpace.",
    .traits = EPI_EXTENSION,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .fire = fire,
    .lower = lower,
};
