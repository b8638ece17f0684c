/* Matrices to and from arrays and channels. */
#include "actors/arrays/arrays.h"

enum { SHAPE };

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT},
};

/* The output of a conversion follows from its input only where the model has no other way to say
 * what it is. */
static const epi_type *converted_type(epi_elab *e, void *user) {
    epi_unit *unit = user;
    epi_ctx *cx = epi_elab_ctx(e);
    const epi_type *in = epi_elab_type(e, &unit->ports[INPUT].type), *element = in->element;
    const bool inferred = !unit->ports[OUTPUT].type.declared && !epi_elab_backward(e, unit);
    if (!inferred || !element || element->kind == EPI_UNKNOWN) return epi_type_basic(EPI_UNKNOWN);
    return in->kind == EPI_MATRIX ? epi_type_array(cx, element, -1) : epi_type_matrix(cx, element);
}

static void declare(epi_elab *e, epi_unit *unit) {
    epi_type_at_least_rule(e, &unit->ports[OUTPUT].type, converted_type, unit);
}

static void send_vector(epi_actor *a, const epi_value *items, int count, bool is_row) {
    if (!count) epi_fail(a, "a matrix needs at least one element");
    epi_send(a, OUTPUT, epi_matrix(a->cx, items, is_row ? 1 : count, is_row ? count : 1));
}

static epi_value input_matrix(epi_actor *a) {
    const epi_value v = epi_in(a, INPUT);
    if (v.kind != EPI_MATRIX)
        epi_fail(a, "the input must be a matrix, but is %s", epi_print(a->cx, v));
    return v;
}

/* ArrayToMatrix */

static const epi_param_def row_params[] = {[SHAPE] = {"rowVector", "true", "boolean"}};

static void to_matrix(epi_actor *a, void *state) {
    const epi_elements in = input_elements(a, 0);
    if (epi_present(a, INPUT)) send_vector(a, in.items, in.count, epi_param_bool(a, SHAPE));
}

/* The same elements with another number of columns, or as an array. */
static epi_symbolic reshaped(epi_lowering *l, const epi_actor *a, epi_symbolic in, int columns) {
    epi_symbolic *items = EPI_NEW(a->cx, epi_symbolic, in.array->count);
    for (int i = 0; i < in.array->count; i++) items[i] = epi_symbolic_element(in, i);
    return epi_symbolic_gather(epi_lower_tape(l), items, in.array->count, columns);
}

static bool lower_to_matrix(epi_lowering *l, epi_actor *a) {
    const epi_symbolic in = epi_lower_in(l, INPUT, 0);
    if (in.kind != EPI_ARRAY || epi_param_varies(a, SHAPE)) return in.kind == EPI_ABSENT;
    epi_lower_out(l, OUTPUT, 0, reshaped(l, a, in, epi_param_bool(a, SHAPE) ? in.array->count : 1));
    return true;
}

const epi_class epi_array_to_matrix_class = {
    .name = "ptolemy.actor.lib.ArrayToMatrix",
    .doc = "Makes a matrix of one row, or of one column, from an array.",
    EPI_PORTS(ports),
    EPI_PARAMS(row_params),
    .declare = declare,
    .fire = to_matrix,
    .lower = lower_to_matrix,
};

/* MatrixToArray */

static const epi_param_def order_params[] = {[SHAPE] = {"columnMajor", "false", "boolean"}};

static void to_array(epi_actor *a, void *state) {
    if (!epi_present(a, INPUT)) return;
    epi_value m = input_matrix(a);
    if (epi_param_bool(a, SHAPE)) m = epi_call_function(a->cx, "transpose", &m, 1);
    epi_send_elements(a, epi_items(a->cx, m), epi_length(a->cx, m));
}

static bool lower_to_array(epi_lowering *l, epi_actor *a) {
    epi_symbolic in = epi_lower_in(l, INPUT, 0);
    if (in.kind != EPI_MATRIX || epi_param_varies(a, SHAPE)) return in.kind == EPI_ABSENT;
    if (epi_param_bool(a, SHAPE)) in = epi_symbolic_call(epi_lower_tape(l), "transpose", &in, 1);
    epi_lower_out(l, OUTPUT, 0, in.array ? reshaped(l, a, in, 0) : in);
    return true;
}

const epi_class epi_matrix_to_array_class = {
    .name = "ptolemy.actor.lib.MatrixToArray",
    .doc = "Makes an array of the entries of a matrix, by rows or by columns.",
    EPI_PORTS(ports),
    EPI_PARAMS(order_params),
    .declare = declare,
    .fire = to_array,
    .lower = lower_to_array,
};

/* VectorAssembler */

static const epi_port_def assembler_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MULTI | EPI_NEEDED, "double"},
    [OUTPUT] = {"output", EPI_OUT, "[double]"},
};
static const epi_param_def column_params[] = {[SHAPE] = {"isColumn", "true", "boolean"}};

static void assemble(epi_actor *a, void *state) {
    send_vector(a, epi_channel_tokens(a, INPUT), epi_width(a, INPUT), !epi_param_bool(a, SHAPE));
}

static bool lower_assemble(epi_lowering *l, epi_actor *a) {
    epi_lower_out(l, OUTPUT, 0,
                  epi_lower_channels(l, a, epi_param_bool(a, SHAPE) ? 1 : epi_width(a, INPUT)));
    return !epi_param_varies(a, SHAPE);
}

const epi_class epi_vector_assembler_class = {
    .name = "ptolemy.actor.lib.VectorAssembler",
    .doc = "Makes a column, or a row, of one token from each channel.",
    EPI_PORTS(assembler_ports),
    EPI_PARAMS(column_params),
    .fire = assemble,
    .lower = lower_assemble,
};

/* VectorDisassembler */

static const epi_port_def disassembler_ports[] = {
    [INPUT] = {"input", EPI_IN, "[double]"},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI, "double"},
};

static void disassemble(epi_actor *a, void *state) {
    if (!epi_present(a, INPUT)) return;
    const epi_value m = input_matrix(a);
    const int count = epi_length(a->cx, m), columns = epi_matrix_columns(a->cx, m);
    if (columns != 1 && columns != count)
        epi_fail(a, "the input must be one row or one column, but is %d by %d", count / columns,
                 columns);
    for (int i = 0; i < count; i++) epi_send_at(a, OUTPUT, i, epi_items(a->cx, m)[i]);
}

static bool lower_disassemble(epi_lowering *l, epi_actor *a) {
    const epi_symbolic in = epi_lower_in(l, INPUT, 0);
    const bool is_vector =
        in.kind == EPI_MATRIX && (in.array->columns == 1 || in.array->columns == in.array->count);
    if (is_vector) epi_lower_elements(l, in);
    return is_vector || in.kind == EPI_ABSENT;
}

const epi_class epi_vector_disassembler_class = {
    .name = "ptolemy.actor.lib.VectorDisassembler",
    .doc = "Sends entry i of a column, or of a row, on channel i.",
    EPI_PORTS(disassembler_ports),
    .fire = disassemble,
    .lower = lower_disassemble,
};
