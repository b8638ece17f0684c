/* The arithmetic of a LinearStateSpace, in one actor for each pair of its matrices. */
#include "actors/continuous/network.h"
#include "kernel/lower.h"
#include "kernel/support/actor_parts.h"
#include "kernel/tape/sums.h"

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

/* How many of some products are added up before the rest. Ptolemy II makes one chain of them. */
static int first_part(const epi_actor *a, int count) {
    const bool by_halves =
        a->parent->unit->dialect != EPI_DIALECT_PTOLEMY && epi_width(a, STATES) >= EPI_LONG_SUM;
    return by_halves ? count / 2 : count - 1;
}

static double add_up(const epi_actor *a, const double *x, int count) {
    if (count < 2) return count ? *x : -0.0;
    const int first = first_part(a, count);
    return add_up(a, x, first) + add_up(a, x + first, count - first);
}

/* While the matrix of the inputs is zero for good, they may depend on the output. */
static void prepare(epi_elab *e, epi_unit *unit) {
    const epi_param *param = &epi_elab_model(e)->params.items[unit->first_param + INPUTS];
    if (param->varies || !epi_is_zero_matrix(epi_elab_ctx(e), param->value)) return;
    unit->traits |= EPI_NON_STRICT;
    unit->ports[INPUTS].flags |= EPI_LATE;
}

static void causality(epi_ctx *cx, const epi_unit *unit, const epi_actor *live, epi_causality *c) {
    if (unit->ports[INPUTS].flags & EPI_LATE) c->depends[OUTPUT * c->ports + INPUTS] = false;
}

static void fire(epi_actor *a, void *state) {
    for (int i = 0; i < epi_width(a, STATES); i++)
        if (epi_in_at(a, STATES, i).kind == EPI_UNKNOWN) return;
    if (!fits(a, STATES) || !fits(a, INPUTS)) epi_fail(a, "the size of a matrix must not change");
    const int states = epi_width(a, STATES);
    double *products = EPI_NEW(a->cx, double, states + epi_width(a, INPUTS));
    for (ptrdiff_t row = 0; row < epi_fanout(a, OUTPUT); row++) {
        int count = 0;
        for (int port = STATES; port <= INPUTS; port++) {
            const epi_value *factors =
                epi_items(a->cx, epi_param_value(a, port)) + row * epi_width(a, port);
            for (int i = 0; i < epi_width(a, port); i++) {
                const epi_value v = epi_in_at(a, port, i);
                const bool counts = epi_is_present(v) && factors[i].real != 0;
                products[count++] = counts ? factors[i].real * epi_real(a->cx, v) : -0.0;
            }
        }
        double sum = add_up(a, products, states);
        for (int i = states; i < count; i++) sum += products[i];
        epi_send_at(a, OUTPUT, (int)row, epi_double(sum));
    }
}

/* The factors of a row's products. Those of one that is left out are 0. */
typedef struct {
    const epi_actor *a;
    epi_tape *tape;
    epi_term *left, *right;
} products;

static epi_term plus(epi_tape *tape, epi_term a, epi_term b) {
    return a && b ? epi_tape_op(tape, EPI_OP_ADD, a, b, 0) : a ? a : b;
}

static epi_term sum_of(const products *p, int from, int count) {
    if (count < 2)
        return count && p->left[from]
                   ? epi_tape_op(p->tape, EPI_OP_MULTIPLY, p->left[from], p->right[from], 0)
                   : 0;
    const int first = first_part(p->a, count);
    const epi_term sum = sum_of(p, from, first);
    return plus(p->tape, sum, sum_of(p, from + first, count - first));
}

static epi_symbolic lower_row(epi_lowering *l, const products *p, const epi_symbolic *matrices,
                              int row) {
    const int states = epi_width(p->a, STATES);
    bool may_roll = first_part(p->a, states) < states - 1 && epi_fanout(p->a, OUTPUT) > 1;
    int count = 0;
    for (int port = STATES; port <= INPUTS; port++)
        for (int i = 0, width = epi_width(p->a, port); i < width; i++, count++) {
            const epi_symbolic v = epi_lower_in(l, port, i),
                               factor = epi_symbolic_element(matrices[port], row * width + i);
            double constant = 1;
            if (factor.term) epi_tape_is_constant(p->tape, factor.term, &constant);
            const bool counts = !epi_symbolic_is_absent(v) && constant != 0;
            if (counts && (!factor.term || !v.term)) return (epi_symbolic){EPI_UNKNOWN};
            p->left[count] = counts ? factor.term : 0;
            p->right[count] = v.term;
            may_roll &= counts || port == INPUTS;
        }
    epi_term sum =
        may_roll ? epi_tape_dot(p->tape, p->left, p->right, states) : sum_of(p, 0, states);
    for (int i = states; i < count; i++) sum = plus(p->tape, sum, sum_of(p, i, 1));
    return (epi_symbolic){EPI_DOUBLE, sum ? sum : epi_tape_constant(p->tape, -0.0)};
}

static bool lower(epi_lowering *l, epi_actor *a) {
    if (!fits(a, STATES) || !fits(a, INPUTS)) return false;
    const int width = epi_width(a, STATES) + epi_width(a, INPUTS);
    const products p = {a, epi_lower_tape(l), EPI_NEW(a->cx, epi_term, width),
                        EPI_NEW(a->cx, epi_term, width)};
    if (!epi_lower_is_second_pass(l))
        epi_tape_reserve(p.tape, 3 * epi_fanout(a, OUTPUT) * width / 2);
    const epi_symbolic matrices[] = {epi_lower_param(l, STATES), epi_lower_param(l, INPUTS)};
    for (int row = 0; row < epi_fanout(a, OUTPUT); row++)
        epi_lower_out(l, OUTPUT, row, lower_row(l, &p, matrices, row));
    return true;
}

const epi_class epi_matrix_product_class = {
    .name = "epicycle.MatrixProduct",
    .short_name = "",
    .doc = "Sends ofStates times x plus ofInputs times u, a channel for each row. Epicycle adds it "
           "inside a LinearStateSpace that is large, or whose D is zero.",
    .traits = EPI_EXTENSION,
    EPI_PORTS(ports),
    EPI_PARAMS(params),
    .prepare = prepare,
    .causality = causality,
    .fire = fire,
    .lower = lower,
};
