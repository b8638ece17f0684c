/* Sorting arrays, and finding elements by value. */
#include "actors/arrays/arrays.h"

/* ArraySort */

enum { ASCENDING, ALLOW_DUPLICATES };

static const epi_port_def sort_ports[] = {
    [INPUT] = {"input", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT},
};
static const epi_param_def sort_params[] = {
    [ASCENDING] = {"ascending", "true", "boolean"},
    [ALLOW_DUPLICATES] = {"allowDuplicates", "true", "boolean"},
};

static void sort(epi_actor *a, void *state) {
    if (!epi_present(a, INPUT)) return;
    epi_value array = epi_in(a, INPUT);
    if (input_elements(a, 0).count > 1)
        array = epi_call_function(
            a->cx, epi_param_bool(a, ASCENDING) ? "sortAscending" : "sortDescending", &array, 1);
    const epi_elements sorted = epi_elements_of(a->cx, &array);
    const bool keeps_all = epi_param_bool(a, ALLOW_DUPLICATES);
    EPI_VECTOR(epi_value) kept = {0};
    for (int i = 0; i < sorted.count; i++)
        if (keeps_all || i == 0 ||
            !epi_holds(a->cx, EPI_EQUAL, sorted.items[i], sorted.items[i - 1]))
            EPI_APPEND(a->cx, kept, sorted.items[i]);
    epi_send_elements(a, kept.items, kept.count);
}

const epi_class epi_array_sort_class = {
    .name = "ptolemy.actor.lib.ArraySort",
    .doc = "Sorts an array of numbers or strings, and can drop repeats.",
    EPI_PORTS(sort_ports),
    EPI_PARAMS(sort_params),
    .declare = epi_declare_any_length,
    .fire = sort,
    .lower = epi_lower_reactive,
};

/* ArrayContains and ArrayRemoveElement */

enum { ELEMENT };

static const epi_param_def params[] = {[ELEMENT] = {"element"}};

static const epi_port_def contains_ports[] = {
    [INPUT] = {"array", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT, "boolean"},
    {"element", EPI_IN | EPI_PARAMETER},
};

static void contains(epi_actor *a, void *state) {
    if (!epi_present(a, INPUT)) return;
    const epi_elements in = input_elements(a, 0);
    const epi_value sought = epi_param_value(a, ELEMENT);
    if (!epi_is_present(sought)) epi_fail(a, "there is nothing to look for; set or feed 'element'");
    bool found = false;
    for (int i = 0; i < in.count && !found; i++)
        found = epi_holds(a->cx, EPI_EQUAL, in.items[i], sought);
    epi_send(a, OUTPUT, epi_bool(found));
}

const epi_class epi_array_contains_class = {
    .name = "ptolemy.actor.lib.ArrayContains",
    .doc = "Tells whether an array has an element equal to the given one.",
    EPI_PORTS(contains_ports),
    EPI_PARAMS(params),
    .fire = contains,
    .lower = epi_lower_reactive,
};

static const epi_port_def remove_ports[] = {
    [INPUT] = {"array", EPI_IN},
    [OUTPUT] = {"output", EPI_OUT},
    {"element", EPI_IN | EPI_PARAMETER},
};

static void remove_element(epi_actor *a, void *state) {
    if (!epi_present(a, INPUT)) return;
    const epi_elements in = input_elements(a, 0);
    EPI_VECTOR(epi_value) kept = {0};
    for (int i = 0; i < in.count; i++)
        if (!epi_identical(in.items[i], epi_param_value(a, ELEMENT)))
            EPI_APPEND(a->cx, kept, in.items[i]);
    epi_send_elements(a, kept.items, kept.count);
}

const epi_class epi_array_remove_element_class = {
    .name = "ptolemy.actor.lib.ArrayRemoveElement",
    .doc = "Sends an array without the elements that have the type and value of the given one.",
    EPI_PORTS(remove_ports),
    EPI_PARAMS(params),
    .declare = epi_declare_any_length,
    .fire = remove_element,
    .lower = epi_lower_reactive,
};
