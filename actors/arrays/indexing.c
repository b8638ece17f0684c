/* Reading and replacing elements by their position. */
#include "actors/arrays/arrays.h"

/* ArrayElement */

enum { INDEX, VALUE };

static const epi_port_def element_ports[] = {
    [INPUT] = {"input", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT},
    {"index", EPI_IN | EPI_PARAMETER},
};
static const epi_param_def element_params[] = {[INDEX] = {"index", "0", "int"}};

static void element(epi_actor *a, void *state) {
    if (!epi_present(a, INPUT)) return;
    const epi_elements in = input_elements(a, 0);
    const int index = epi_param_int(a, INDEX);
    if (index < 0 || index >= in.count)
        epi_fail(a, "index %d is outside an array of %d elements", index, in.count);
    epi_send(a, OUTPUT, in.items[index]);
}

static bool lower_element(epi_lowering *l, epi_actor *a) {
    const epi_symbolic in = epi_lower_in(l, INPUT, 0);
    if (in.kind != EPI_ARRAY || epi_param_varies(a, INDEX)) return epi_lower_reactive(l, a);
    epi_lower_out(l, OUTPUT, 0, epi_symbolic_element(in, epi_param_int(a, INDEX)));
    return true;
}

const epi_class epi_array_element_class = {
    .name = "ptolemy.actor.lib.ArrayElement",
    .doc = "Sends one element of an array, counting from 0.",
    EPI_PORTS(element_ports),
    EPI_PARAMS(element_params),
    .types = "output >= elem(input)",
    .fire = element,
    .lower = lower_element,
};

/* ArrayUpdate */

static const epi_port_def update_ports[] = {
    [INPUT] = {"input", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT},
    {"index", EPI_IN | EPI_PARAMETER},
    {"value", EPI_IN | EPI_PARAMETER},
};
static const epi_param_def update_params[] = {
    [INDEX] = {"index", "0", "int"},
    [VALUE] = {"value", "1"},
};

static void update(epi_actor *a, void *state) {
    if (!epi_present(a, INPUT)) return;
    const epi_elements in = input_elements(a, 0);
    const int index = epi_param_int(a, INDEX);
    epi_value *out = EPI_NEW(a->cx, epi_value, in.count);
    for (int i = 0; i < in.count; i++)
        out[i] = i == index ? epi_param_value(a, VALUE) : in.items[i];
    epi_send_elements(a, out, in.count);
}

const epi_class epi_array_update_class = {
    .name = "ptolemy.actor.lib.ArrayUpdate",
    .doc = "Sends an array with one element replaced, if it has that element.",
    EPI_PORTS(update_ports),
    EPI_PARAMS(update_params),
    .types = "output >= input; output >= array(value)",
    .fire = update,
    .lower = epi_lower_reactive,
};

/* ArrayExtract */

enum { SOURCE, LENGTH, DESTINATION, OUTPUT_LENGTH };

static const epi_port_def extract_ports[] = {
    [INPUT] = {"input", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT},
    {"sourcePosition", EPI_IN | EPI_PARAMETER},
    {"extractLength", EPI_IN | EPI_PARAMETER},
    {"destinationPosition", EPI_IN | EPI_PARAMETER},
    {"outputArrayLength", EPI_IN | EPI_PARAMETER},
};
static const epi_param_def extract_params[] = {
    [SOURCE] = {"sourcePosition", "0", "int", EPI_NON_NEGATIVE},
    [LENGTH] = {"extractLength", "1", "int", EPI_NON_NEGATIVE},
    [DESTINATION] = {"destinationPosition", "0", "int", EPI_NON_NEGATIVE},
    [OUTPUT_LENGTH] = {"outputArrayLength", "1", "int", EPI_NON_NEGATIVE},
};

static void extract(epi_actor *a, void *state) {
    if (!epi_present(a, INPUT)) return;
    const epi_elements in = input_elements(a, 0);
    const int from = epi_param_int(a, SOURCE), to = epi_param_int(a, DESTINATION);
    const int length = epi_param_int(a, LENGTH), count = epi_param_int(a, OUTPUT_LENGTH);
    if (!in.count || length > in.count - from)
        epi_fail(a, "cannot take %d elements from position %d of an array of %d", length, from,
                 in.count);
    if (length > count - to)
        epi_fail(a, "%d elements at position %d do not fit an outputArrayLength of %d", length, to,
                 count);
    if (count > EPI_MAX_ELEMENTS)
        epi_fail(a, "outputArrayLength is over the limit of %d", EPI_MAX_ELEMENTS);
    epi_value *out = EPI_NEW(a->cx, epi_value, count);
    for (int i = 0; i < count; i++)
        out[i] =
            i >= to && i - to < length ? in.items[i - to + from] : epi_zero(a->cx, in.items[0]);
    epi_send_elements(a, out, count);
}

const epi_class epi_array_extract_class = {
    .name = "ptolemy.actor.lib.ArrayExtract",
    .doc = "Copies a run of elements into an array of zeros.",
    EPI_PORTS(extract_ports),
    EPI_PARAMS(extract_params),
    .declare = epi_declare_any_length,
    .fire = extract,
    .lower = epi_lower_reactive,
};
