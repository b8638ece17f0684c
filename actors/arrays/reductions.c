/* One figure from a whole array. */
#include "actors/arrays/arrays.h"

enum { INDEX = OUTPUT + 1 };

static const epi_port_def length_ports[] = {
    [INPUT] = {"input", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT, "int"},
};

static void length(epi_actor *a, void *state) {
    if (epi_present(a, INPUT)) epi_send(a, OUTPUT, epi_int(input_elements(a, 0).count));
}

static bool lower_length(epi_lowering *l, epi_actor *a) {
    const epi_symbolic in = epi_lower_in(l, INPUT, 0);
    if (in.kind == EPI_ARRAY)
        epi_lower_out(l, OUTPUT, 0,
                      epi_symbolic_constant(epi_lower_tape(l), epi_int(in.array->count)));
    return in.kind == EPI_ARRAY || in.kind == EPI_ABSENT;
}

const epi_class epi_array_length_class = {
    .name = "ptolemy.actor.lib.ArrayLength",
    .doc = "Sends the length of an array.",
    EPI_PORTS(length_ports),
    .fire = length,
    .lower = lower_length,
};

/* ArraySum and ArrayAverage */

static const epi_port_def ports[] = {
    [INPUT] = {"input", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT},
};

static epi_value total(const epi_actor *a, epi_elements in) {
    epi_value sum = in.items[0];
    for (int i = 1; i < in.count; i++) sum = epi_arithmetic(a, EPI_ADD, sum, in.items[i]);
    return sum;
}

static void sum(epi_actor *a, void *state) {
    const epi_elements in = input_elements(a, 0);
    if (in.count) epi_send(a, OUTPUT, total(a, in));
}

static void average(epi_actor *a, void *state) {
    const epi_elements in = input_elements(a, 0);
    if (in.count)
        epi_send(a, OUTPUT, epi_arithmetic(a, EPI_DIVIDE, total(a, in), epi_int(in.count)));
}

static bool lower_total(epi_lowering *l, const epi_actor *a, bool is_mean) {
    epi_tape *tape = epi_lower_tape(l);
    const epi_symbolic in = epi_lower_in(l, INPUT, 0);
    if (in.kind != EPI_ARRAY) return in.kind == EPI_ABSENT;
    epi_symbolic result = epi_symbolic_call_in(tape, a->unit->dialect, "sum", &in, 1);
    if (is_mean)
        result = epi_symbolic_binary_in(tape, a->unit->dialect, EPI_DIVIDE, result,
                                        epi_symbolic_constant(tape, epi_int(in.array->count)));
    epi_lower_out(l, OUTPUT, 0, result);
    return true;
}

static bool lower_sum(epi_lowering *l, epi_actor *a) { return lower_total(l, a, false); }
static bool lower_average(epi_lowering *l, epi_actor *a) { return lower_total(l, a, true); }

const epi_class epi_array_sum_class = {
    .name = "ptolemy.actor.lib.ArraySum",
    .doc = "Sends the sum of the elements of an array, unless it is empty.",
    EPI_PORTS(ports),
    .types = "output >= elem(input)",
    .fire = sum,
    .lower = lower_sum,
};

const epi_class epi_array_average_class = {
    .name = "ptolemy.actor.lib.ArrayAverage",
    .doc = "Sends the mean of the elements of an array, unless it is empty.",
    EPI_PORTS(ports),
    .traits = EPI_DIVIDES,
    .types = "output >= elem(input)",
    .fire = average,
    .lower = lower_average,
};

/* ArrayMaximum and ArrayMinimum */

static const epi_port_def extreme_ports[] = {
    [INPUT] = {"input", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT},
    [INDEX] = {"index", EPI_OUT, "int"},
};

static void send_extreme(epi_actor *a, epi_operator direction) {
    if (!epi_present(a, INPUT)) return;
    const epi_elements in = input_elements(a, 0);
    if (!in.count) epi_fail(a, "the array is empty, so it has no extreme element");
    int best = 0;
    for (int i = 1; i < in.count; i++)
        if (epi_beats(a->cx, direction, in.items[i], in.items[best])) best = i;
    epi_send(a, OUTPUT, in.items[best]);
    epi_send(a, INDEX, epi_int(best));
}

static void maximum(epi_actor *a, void *state) { send_extreme(a, EPI_GREATER); }
static void minimum(epi_actor *a, void *state) { send_extreme(a, EPI_LESS); }

static bool lower_extreme(epi_lowering *l, epi_operator direction) {
    epi_tape *tape = epi_lower_tape(l);
    const epi_symbolic in = epi_lower_in(l, INPUT, 0);
    if (in.kind != EPI_ARRAY) return in.kind == EPI_ABSENT;
    epi_symbolic best = epi_symbolic_element(in, 0),
                 index = epi_symbolic_constant(tape, epi_int(0));
    for (int i = 1; i < in.array->count; i++) {
        const epi_symbolic x = epi_symbolic_element(in, i),
                           beats = epi_symbolic_binary(tape, direction, x, best);
        best = epi_symbolic_select(tape, beats, x, best);
        index = epi_symbolic_select(tape, beats, epi_symbolic_constant(tape, epi_int(i)), index);
    }
    epi_lower_out(l, OUTPUT, 0, best);
    epi_lower_out(l, INDEX, 0, index);
    return true;
}

static bool lower_maximum(epi_lowering *l, epi_actor *a) { return lower_extreme(l, EPI_GREATER); }
static bool lower_minimum(epi_lowering *l, epi_actor *a) { return lower_extreme(l, EPI_LESS); }

const epi_class epi_array_maximum_class = {
    .name = "ptolemy.actor.lib.ArrayMaximum",
    .doc = "Sends the largest element of an array, and its index.",
    EPI_PORTS(extreme_ports),
    .types = "output >= elem(input)",
    .fire = maximum,
    .lower = lower_maximum,
};

const epi_class epi_array_minimum_class = {
    .name = "ptolemy.actor.lib.ArrayMinimum",
    .doc = "Sends the smallest element of an array, and its index.",
    EPI_PORTS(extreme_ports),
    .types = "output >= elem(input)",
    .fire = minimum,
    .lower = lower_minimum,
};
