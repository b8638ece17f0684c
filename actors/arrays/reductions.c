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

const epi_class epi_array_length_class = {
    .name = "ptolemy.actor.lib.ArrayLength",
    .doc = "Sends the length of an array.",
    EPI_PORTS(length_ports),
    .fire = length,
    .lower = epi_lower_reactive,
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

const epi_class epi_array_sum_class = {
    .name = "ptolemy.actor.lib.ArraySum",
    .doc = "Sends the sum of the elements of an array, unless it is empty.",
    EPI_PORTS(ports),
    .types = "output >= elem(input)",
    .fire = sum,
    .lower = epi_lower_reactive,
};

const epi_class epi_array_average_class = {
    .name = "ptolemy.actor.lib.ArrayAverage",
    .doc = "Sends the mean of the elements of an array, unless it is empty.",
    EPI_PORTS(ports),
    .traits = EPI_DIVIDES,
    .types = "output >= elem(input)",
    .fire = average,
    .lower = epi_lower_reactive,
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

const epi_class epi_array_maximum_class = {
    .name = "ptolemy.actor.lib.ArrayMaximum",
    .doc = "Sends the largest element of an array, and its index.",
    EPI_PORTS(extreme_ports),
    .types = "output >= elem(input)",
    .fire = maximum,
    .lower = epi_lower_reactive,
};

const epi_class epi_array_minimum_class = {
    .name = "ptolemy.actor.lib.ArrayMinimum",
    .doc = "Sends the smallest element of an array, and its index.",
    EPI_PORTS(extreme_ports),
    .types = "output >= elem(input)",
    .fire = minimum,
    .lower = epi_lower_reactive,
};
