/* The inner product of two arrays or matrices. */
#include "actors/signal/block.h"

enum { SECOND = OUTPUT + 1 };

static const epi_port_def ports[] = {
    [INPUT] = {"input1", EPI_IN | EPI_NEEDED},
    [OUTPUT] = {"output", EPI_OUT},
    [SECOND] = {"input2", EPI_IN | EPI_NEEDED},
};

static void declare(epi_elab *e, epi_unit *unit) {
    epi_block_declare_elements(e, unit, INPUT);
    epi_block_declare_elements(e, unit, SECOND);
}

static bool are_alike(epi_ctx *cx, epi_value x, epi_value y) {
    if (x.kind != y.kind || (x.kind != EPI_ARRAY && x.kind != EPI_MATRIX)) return false;
    return epi_length(cx, x) == epi_length(cx, y) &&
           (x.kind == EPI_ARRAY || epi_matrix_columns(cx, x) == epi_matrix_columns(cx, y));
}

static void fire(epi_actor *a, void *state) {
    epi_ctx *cx = a->cx;
    const epi_value x = epi_in(a, INPUT), y = epi_in(a, SECOND);
    if (!are_alike(cx, x, y) || epi_length(cx, x) == 0)
        epi_fail(a,
                 "the inputs must be arrays of one length or matrices of one shape, and not "
                 "empty, but they are %s and %s",
                 epi_print(cx, x), epi_print(cx, y));
    const epi_value *u = epi_items(cx, x), *v = epi_items(cx, y);
    epi_value sum = epi_arithmetic(a, EPI_MULTIPLY, u[0], v[0]);
    for (int i = 1; i < epi_length(cx, x); i++)
        sum = epi_arithmetic(a, EPI_ADD, sum, epi_arithmetic(a, EPI_MULTIPLY, u[i], v[i]));
    epi_send(a, OUTPUT, sum);
}

static bool lower(epi_lowering *l, epi_actor *a) {
    epi_tape *tape = epi_lower_tape(l);
    const epi_symbolic x = epi_lower_in(l, INPUT, 0), y = epi_lower_in(l, SECOND, 0);
    if (!x.array || x.kind != y.kind || x.array->count != y.array->count ||
        x.array->columns != y.array->columns)
        return false;
    epi_symbolic sum = {EPI_ABSENT};
    for (int i = 0; i < x.array->count; i++) {
        const epi_symbolic product =
            epi_symbolic_binary_in(tape, a->unit->dialect, EPI_MULTIPLY, epi_symbolic_element(x, i),
                                   epi_symbolic_element(y, i));
        sum = i ? epi_symbolic_binary_in(tape, a->unit->dialect, EPI_ADD, sum, product) : product;
    }
    epi_lower_out(l, OUTPUT, 0, sum);
    return true;
}

const epi_class epi_dot_product_class = {
    .name = "ptolemy.domains.sdf.lib.DotProduct",
    .doc = "Sends the sum of the products of matching elements, without conjugation.",
    EPI_PORTS(ports),
    .declare = declare,
    .fire = fire,
    .lower = lower,
};
