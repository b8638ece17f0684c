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

const epi_class epi_elements_to_array_class = {
    .name = "ptolemy.actor.lib.ElementsToArray",
    .doc = "Makes an array of one token from each channel.",
    EPI_PORTS(gather_ports),
    .declare = declare_gather,
    .fire = gather,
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

const epi_class epi_array_to_elements_class = {
    .name = "ptolemy.actor.lib.ArrayToElements",
    .doc = "Sends element i of an array on channel i.",
    EPI_PORTS(scatter_ports),
    .types = "output >= elem(input)",
    .fire = scatter,
    .lower = epi_lower_reactive,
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

const epi_class epi_array_append_class = {
    .name = "ptolemy.actor.lib.ArrayAppend",
    .doc = "Joins the arrays that are present, in channel order.",
    EPI_PORTS(append_ports),
    .declare = epi_declare_any_length,
    .fire = append,
};
