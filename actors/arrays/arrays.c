/* Making arrays and taking them apart. */
#include "actors/arrays/arrays.h"

void epi_send_elements(epi_actor *a, const epi_value *items, int count) {
    epi_ctx *cx = a->cx;
    if (count) {
        epi_send(a, OUTPUT, epi_array(cx, items, count));
        return;
    }
    const epi_type *element = epi_port_type(a, OUTPUT)->element;
    epi_send(a, OUTPUT, epi_empty_array(cx, element ? epi_type_example(cx, element) : epi_nil()));
}

epi_symbolic epi_lower_channels(epi_lowering *l, const epi_actor *a, int columns) {
    epi_symbolic *items = EPI_NEW(a->cx, epi_symbolic, epi_width(a, INPUT));
    for (int i = 0; i < epi_width(a, INPUT); i++) items[i] = epi_lower_in(l, INPUT, i);
    return epi_symbolic_gather(epi_lower_tape(l), items, epi_width(a, INPUT), columns);
}

void epi_lower_elements(epi_lowering *l, epi_symbolic whole) {
    for (int i = 0; i < whole.array->count; i++)
        epi_lower_out(l, OUTPUT, i, epi_symbolic_element(whole, i));
}

static const epi_type *any_length(epi_elab *e, void *input) {
    const epi_type *type = epi_elab_type(e, input);
    if (type->kind == EPI_UNKNOWN || type->kind == EPI_GENERAL) return type;
    return epi_type_array(epi_elab_ctx(e), type->kind == EPI_ARRAY ? type->element : type, -1);
}

void epi_declare_any_length(epi_elab *e, epi_unit *unit) {
    epi_type_at_least_rule(e, &unit->ports[OUTPUT].type, any_length, &unit->ports[INPUT].type);
}

/* ElementsToArray */

static const epi_port_def gather_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI | EPI_NEEDED},
    [OUTPUT] = {"output", EPI_OUT},
};

static const epi_type *one_for_each_channel(epi_elab *e, void *user) {
    epi_port *input = user;
    const epi_type *type = epi_elab_type(e, &input->type);
    return type->kind == EPI_UNKNOWN ? type
                                     : epi_type_array(epi_elab_ctx(e), type, input->receivers);
}

static void declare_gather(epi_elab *e, epi_unit *unit) {
    epi_type_at_least_rule(e, &unit->ports[OUTPUT].type, one_for_each_channel, &unit->ports[INPUT]);
}

static void gather(epi_actor *a, void *state) {
    epi_send_elements(a, epi_channel_tokens(a, INPUT), epi_width(a, INPUT));
}

static bool lower_gather(epi_lowering *l, epi_actor *a) {
    epi_lower_out(l, OUTPUT, 0, epi_lower_channels(l, a, 0));
    return true;
}

const epi_class epi_elements_to_array_class = {
    .name = "ptolemy.actor.lib.ElementsToArray",
    .doc = "Makes an array of one token from each channel.",
    EPI_PORTS(gather_ports),
    .declare = declare_gather,
    .fire = gather,
    .lower = lower_gather,
};

/* ArrayToElements */

static const epi_port_def scatter_ports[] = {
    [INPUT] = {"input", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI},
};

static void scatter(epi_actor *a, void *state) {
    const epi_elements in = input_elements(a, 0);
    for (int i = 0; i < in.count; i++) epi_send_at(a, OUTPUT, i, in.items[i]);
}

static bool lower_scatter(epi_lowering *l, epi_actor *a) {
    const epi_symbolic in = epi_lower_in(l, INPUT, 0);
    if (in.kind == EPI_ARRAY) epi_lower_elements(l, in);
    return in.kind == EPI_ARRAY || in.kind == EPI_ABSENT;
}

const epi_class epi_array_to_elements_class = {
    .name = "ptolemy.actor.lib.ArrayToElements",
    .doc = "Sends element i of an array on channel i.",
    EPI_PORTS(scatter_ports),
    .types = "output >= elem(input)",
    .fire = scatter,
    .lower = lower_scatter,
};

/* ArrayAppend */

static const epi_port_def append_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI},
    [OUTPUT] = {"output", EPI_OUT},
};

static void append(epi_actor *a, void *state) {
    if (!epi_width(a, INPUT)) epi_fail(a, "nothing is connected to the input");
    EPI_VECTOR(epi_value) all = {0};
    for (int i = 0; i < epi_width(a, INPUT); i++) {
        const epi_elements in = input_elements(a, i);
        for (int k = 0; k < in.count; k++) EPI_APPEND(a->cx, all, in.items[k]);
    }
    epi_send_elements(a, all.items, all.count);
}

static bool lower_append(epi_lowering *l, epi_actor *a) {
    EPI_VECTOR(epi_symbolic) all = {0};
    for (int i = 0; i < epi_width(a, INPUT); i++) {
        const epi_symbolic in = epi_lower_in(l, INPUT, i);
        if (in.kind != EPI_ARRAY) return false;
        for (int k = 0; k < in.array->count; k++)
            EPI_APPEND(a->cx, all, epi_symbolic_element(in, k));
    }
    epi_lower_out(l, OUTPUT, 0, epi_symbolic_gather(epi_lower_tape(l), all.items, all.count, 0));
    return true;
}

const epi_class epi_array_append_class = {
    .name = "ptolemy.actor.lib.ArrayAppend",
    .doc = "Joins the arrays that are present, in channel order.",
    EPI_PORTS(append_ports),
    .declare = epi_declare_any_length,
    .fire = append,
    .lower = lower_append,
};
