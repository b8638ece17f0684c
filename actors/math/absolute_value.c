/* Magnitudes. */
#include "kernel/elaborate/elaborate.h"
#include "kernel/support/actor_parts.h"

enum { INPUT, OUTPUT };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT},
};

static const epi_type *magnitude_type(epi_ctx *cx, const epi_type *type) {
    if (type->kind == EPI_ARRAY && type->element)
        return epi_type_array(cx, magnitude_type(cx, type->element), type->count);
    return type->kind == EPI_COMPLEX ? epi_type_basic(EPI_DOUBLE) : type;
}

static const epi_type *output_type(epi_elab *e, void *input) {
    return magnitude_type(epi_elab_ctx(e), epi_elab_type(e, input));
}

static void declare(epi_elab *e, epi_unit *unit) {
    epi_type_at_least_rule(e, &unit->ports[OUTPUT].type, output_type, &unit->ports[INPUT].type);
}

static epi_value magnitude(epi_ctx *cx, epi_value v) {
    if (v.kind != EPI_ARRAY) return epi_absolute(cx, v);
    const epi_elements in = epi_elements_of(cx, &v);
    if (!in.count) return v;
    epi_value *out = EPI_NEW(cx, epi_value, in.count);
    for (int i = 0; i < in.count; i++) out[i] = magnitude(cx, in.items[i]);
    return epi_array(cx, out, in.count);
}

static void fire(epi_actor *a, void *state) {
    if (epi_present(a, INPUT)) epi_send(a, OUTPUT, magnitude(a->cx, epi_in(a, INPUT)));
}

static bool lower(epi_lowering *l, epi_actor *a) {
    const epi_symbolic x = epi_lower_in(l, INPUT, 0);
    if (!epi_symbolic_is_absent(x))
        epi_lower_out(l, OUTPUT, 0, epi_symbolic_call(epi_lower_tape(l), "abs", &x, 1));
    return true;
}

const epi_class epi_absolute_value_class = {
    .name = "ptolemy.actor.lib.AbsoluteValue",
    .doc = "Sends the magnitude of a number, or of each element of an array.",
    EPI_PORTS(ports),
    .declare = declare,
    .fire = fire,
    .lower = lower,
};
