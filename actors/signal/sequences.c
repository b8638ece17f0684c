/* Between sequences of tokens, and arrays or matrices. */
#include "actors/signal/block.h"

enum { LENGTH_PORT = OUTPUT + 1 };
enum { LENGTH, ENFORCE_LENGTH };

static const epi_param_def array_params[] = {
    [LENGTH] = {"arrayLength", "1", "int", EPI_NON_NEGATIVE},
    [ENFORCE_LENGTH] = {"enforceArrayLength", "true", "boolean"},
};

static void send_elements(epi_actor *a) {
    const epi_value x = epi_in(a, INPUT);
    epi_block_send(a, epi_items(a->cx, x), epi_length(a->cx, x));
}

static const epi_port_def from_array_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_NEEDED},
    [OUTPUT] = {"output", EPI_OUT, .rate = "arrayLength"},
};

static void fire_from_array(epi_actor *a, void *state) {
    const int length = epi_length(a->cx, epi_in(a, INPUT));
    if (epi_param_bool(a, ENFORCE_LENGTH) && length != epi_param_int(a, LENGTH))
        epi_fail(a,
                 "the input has %d elements but arrayLength is %d; change it, or set "
                 "enforceArrayLength to false",
                 length, epi_param_int(a, LENGTH));
    send_elements(a);
}

const epi_class epi_array_to_sequence_class = {
    .name = "ptolemy.domains.sdf.lib.ArrayToSequence",
    .doc = "Sends the elements of each array, one after another.",
    EPI_PORTS(from_array_ports),
    EPI_PARAMS(array_params),
    .types = "output >= elem(input)",
    .fire = fire_from_array,
};

static const epi_port_def to_array_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_MANUAL, .rate = "arrayLength"},
    [OUTPUT] = {"output", EPI_OUT | EPI_MULTI},
    [LENGTH_PORT] = {"arrayLength", EPI_IN | EPI_PARAMETER | EPI_MANUAL, "int"},
};

static bool ready_to_array(epi_actor *a, void *block) {
    epi_update(a, LENGTH_PORT);
    return epi_param_int(a, LENGTH) == 0 || epi_has(a, INPUT, 0, epi_param_int(a, LENGTH));
}

static void fire_to_array(epi_actor *a, void *block) {
    const int length = epi_param_int(a, LENGTH);
    epi_broadcast(a, OUTPUT,
                  length
                      ? epi_array(a->cx, epi_block_read(a, block, length), length)
                      : epi_empty_array(a->cx, epi_type_example(a->cx, epi_port_type(a, INPUT))));
}

const epi_class epi_sequence_to_array_class = {
    .name = "ptolemy.domains.sdf.lib.SequenceToArray",
    .doc = "Gathers each block of inputs into an array.",
    EPI_PORTS(to_array_ports),
    .params = array_params,
    .param_count = ENFORCE_LENGTH,
    .types = "output >= array(input)",
    .widths = "output ~ 1",
    EPI_BLOCK_STATE,
    .ready = ready_to_array,
    .fire = fire_to_array,
};

enum { ROWS, COLUMNS, ENFORCE_SIZE };

static const epi_param_def matrix_params[] = {
    [ROWS] = {"rows", "1", "int", EPI_POSITIVE},
    [COLUMNS] = {"columns", "1", "int", EPI_POSITIVE},
    [ENFORCE_SIZE] = {"enforceMatrixSize", "true", "boolean"},
};
static const epi_param_def double_params[] = {
    [ROWS] = {"rows", "2", "int", EPI_POSITIVE},
    [COLUMNS] = {"columns", "2", "int", EPI_POSITIVE},
};

static int element_count(const epi_actor *a) {
    const int64_t count = (int64_t)epi_param_int(a, ROWS) * epi_param_int(a, COLUMNS);
    if (count > EPI_MAX_ELEMENTS)
        epi_fail(a, "rows * columns must be at most %d", EPI_MAX_ELEMENTS);
    return (int)count;
}

static _Noreturn void fail_shape(const epi_actor *a) {
    const epi_value x = epi_in(a, INPUT);
    const int columns = epi_matrix_columns(a->cx, x);
    epi_fail(a, "the input is %d by %d, but rows and columns say %d by %d",
             columns ? epi_length(a->cx, x) / columns : 0, columns, epi_param_int(a, ROWS),
             epi_param_int(a, COLUMNS));
}

static const epi_port_def from_matrix_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_NEEDED},
    [OUTPUT] = {"output", EPI_OUT, .rate = "rows * columns"},
};

static void declare_from_matrix(epi_elab *e, epi_unit *unit) {
    epi_block_declare_elements(e, unit, INPUT);
}

static void fire_from_matrix(epi_actor *a, void *state) {
    const epi_value x = epi_in(a, INPUT);
    if (epi_param_bool(a, ENFORCE_SIZE) &&
        (epi_matrix_columns(a->cx, x) != epi_param_int(a, COLUMNS) ||
         epi_length(a->cx, x) != element_count(a)))
        fail_shape(a);
    send_elements(a);
}

const epi_class epi_matrix_to_sequence_class = {
    .name = "ptolemy.domains.sdf.lib.MatrixToSequence",
    .doc = "Sends the elements of each matrix, row by row.",
    EPI_PORTS(from_matrix_ports),
    EPI_PARAMS(matrix_params),
    .declare = declare_from_matrix,
    .fire = fire_from_matrix,
};

static const epi_port_def to_double_ports[] = {
    [INPUT] = {"input", EPI_IN | EPI_NEEDED, "[double]"},
    [OUTPUT] = {"output", EPI_OUT, "double", .rate = "rows * columns"},
};

static void fire_to_double(epi_actor *a, void *state) {
    if (epi_domain_of(a) == EPI_DOMAIN_SDF &&
        epi_length(a->cx, epi_in(a, INPUT)) != element_count(a))
        fail_shape(a);
    send_elements(a);
}

const epi_class epi_matrix_to_double_class = {
    .name = "ptolemy.domains.sdf.lib.MatrixToDouble",
    .doc = "Sends the elements of each matrix of doubles, row by row.",
    EPI_PORTS(to_double_ports),
    EPI_PARAMS(double_params),
    .fire = fire_to_double,
};

static const epi_port_def to_matrix_ports[] = {
    [INPUT] = {"input", EPI_BLOCK_INPUT, .rate = "rows * columns"},
    [OUTPUT] = {"output", EPI_OUT},
};

static const epi_type *matrix_type(epi_elab *e, void *element) {
    const epi_type *type = epi_elab_type(e, element);
    return type->kind == EPI_UNKNOWN ? type : epi_type_matrix(epi_elab_ctx(e), type);
}

static void declare_to_matrix(epi_elab *e, epi_unit *unit) {
    epi_type_at_least_rule(e, &unit->ports[OUTPUT].type, matrix_type, &unit->ports[INPUT].type);
}

static void fire_to_matrix(epi_actor *a, void *block) {
    epi_send(a, OUTPUT,
             epi_matrix(a->cx, epi_block_read(a, block, element_count(a)), epi_param_int(a, ROWS),
                        epi_param_int(a, COLUMNS)));
}

const epi_class epi_sequence_to_matrix_class = {
    .name = "ptolemy.domains.sdf.lib.SequenceToMatrix",
    .doc = "Fills a matrix row by row from each block of inputs.",
    EPI_PORTS(to_matrix_ports),
    .params = matrix_params,
    .param_count = ENFORCE_SIZE,
    EPI_BLOCK_STATE,
    .declare = declare_to_matrix,
    .fire = fire_to_matrix,
};

static const epi_port_def from_double_ports[] = {
    [INPUT] = {"input", EPI_BLOCK_INPUT, "double", .rate = "rows * columns"},
    [OUTPUT] = {"output", EPI_OUT, "[double]"},
};

const epi_class epi_double_to_matrix_class = {
    .name = "ptolemy.domains.sdf.lib.DoubleToMatrix",
    .doc = "Fills a matrix row by row from each block of doubles.",
    EPI_PORTS(from_double_ports),
    EPI_PARAMS(double_params),
    EPI_BLOCK_STATE,
    .fire = fire_to_matrix,
};
