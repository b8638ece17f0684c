/* Built-in functions of arrays of any type. */
#include "kernel/expr/builtin.h"

typedef EPI_VECTOR(epi_value) value_list;

/* An array of some of the elements of `source`, whose type an empty one takes. */
static epi_value selection(epi_ctx *cx, const epi_value *items, int count, epi_value source) {
    return count ? epi_array(cx, items, count) : epi_empty_array(cx, source.box->items[0]);
}

static epi_value repeat(epi_ctx *cx, const epi_value *a, int option) {
    return epi_repeat(cx, a[1], (int)a[0].integer);
}

static epi_value array_type(epi_ctx *cx, const epi_value *a, int option) {
    if (epi_is_present(a[1])) return epi_repeat(cx, a[0], (int)a[1].integer);
    return epi_hollow_array(cx, a[0], (uint32_t)option);
}

static epi_value sequence(epi_ctx *cx, const epi_value *a, int option) {
    const int count = epi_checked_length(cx, a[2].integer);
    if (!count) return epi_empty_array(cx, a[0]);
    epi_box *box = epi_container_new(cx, (size_t)count);
    for (int k = 0; k < count; k++)
        box->items[k] = k ? epi_binary(cx, EPI_ADD, box->items[k - 1], a[1]) : a[0];
    return epi_array_in(cx, box);
}

epi_value epi_builtin_concatenate(epi_ctx *cx, const epi_value *a, int option) {
    const epi_value *parts = epi_is_present(a[1]) ? a : a[0].box->items;
    const int count = epi_is_present(a[1]) ? 2 : epi_length(cx, a[0]);
    int64_t length = 0;
    for (int k = 0; k < count; k++)
        length += parts[k].kind == EPI_ARRAY ? epi_length(cx, parts[k]) : 1;
    if (!length) return count ? parts[0] : a[0];
    epi_box *box = epi_container_new(cx, (size_t)epi_checked_length(cx, length));
    epi_value *next = box->items;
    for (int k = 0; k < count; k++) {
        if (parts[k].kind != EPI_ARRAY)
            *next++ = parts[k];
        else
            for (int j = 0; j < epi_length(cx, parts[k]); j++) *next++ = parts[k].box->items[j];
    }
    return epi_array_in(cx, box);
}

epi_value epi_builtin_subarray(epi_ctx *cx, const epi_value *a, int option) {
    const int64_t start = a[1].integer;
    if (start < 0) epi_raise(cx, "a subarray cannot start at %d", (int)start);
    int64_t count = epi_length(cx, a[0]) - start;
    if (epi_is_present(a[2]) && a[2].integer < count) count = a[2].integer;
    return count > 0 ? epi_array(cx, a[0].box->items + start, (int)count)
                     : selection(cx, NULL, 0, a[0]);
}

static epi_value sum(epi_ctx *cx, const epi_value *a, int option) {
    const int count = epi_length(cx, a[0]);
    if (!count) epi_raise(cx, "an empty array has no sum");
    epi_value total = a[0].box->items[0];
    for (int k = 1; k < count; k++) total = epi_binary(cx, EPI_ADD, total, a[0].box->items[k]);
    return total;
}

static bool precedes(epi_ctx *cx, epi_operator order, epi_value x, epi_value y) {
    if (x.kind != EPI_STRING || y.kind != EPI_STRING) return epi_holds(cx, order, x, y);
    return epi_holds(cx, order, epi_int(strcmp(epi_string_chars(x), epi_string_chars(y))),
                     epi_int(0));
}

/* qsort is not stable, and a comparison that fails would unwind through it. */
static void merge_sort(epi_ctx *cx, epi_operator order, epi_value *items, epi_value *spare,
                       int count) {
    if (count < 2) return;
    const int half = count / 2;
    merge_sort(cx, order, items, spare, half);
    merge_sort(cx, order, items + half, spare, count - half);
    memcpy(spare, items, (size_t)half * sizeof *items);
    for (int left = 0, right = half; left < half;) {
        const int to = left + right - half;
        items[to] = right < count && precedes(cx, order, items[right], spare[left]) ? items[right++]
                                                                                    : spare[left++];
    }
}

static epi_value sort(epi_ctx *cx, const epi_value *a, int option) {
    const int count = epi_length(cx, a[0]);
    const epi_value sorted = selection(cx, a[0].box->items, count, a[0]);
    merge_sort(cx, option, sorted.box->items, EPI_NEW(cx, epi_value, count / 2), count);
    return sorted;
}

static epi_value find(epi_ctx *cx, const epi_value *a, int option) {
    const epi_value wanted = epi_is_present(a[1]) ? a[1] : epi_bool(true);
    value_list found = {0};
    for (int k = 0; k < epi_length(cx, a[0]); k++)
        if (epi_identical(a[0].box->items[k], wanted)) EPI_APPEND(cx, found, epi_int(k));
    return found.count ? epi_array(cx, found.items, found.count) : epi_empty_array(cx, epi_int(0));
}

/* A function of several arguments is given the items of the element. */
static epi_value apply_to_element(epi_ctx *cx, epi_value element, const void *function) {
    const epi_value f = *(const epi_value *)function;
    if (f.detail <= 1 || element.kind != EPI_ARRAY) return epi_apply(cx, f, &element, 1);
    return epi_apply(cx, f, element.box->items, epi_length(cx, element));
}

static epi_value map(epi_ctx *cx, const epi_value *a, int option) {
    const int count = epi_length(cx, a[1]);
    if (count) return epi_map_items(cx, a[1], count, apply_to_element, &a[0]);
    return epi_empty_array(cx, epi_type_example(cx, epi_type_of(cx, a[0])->element));
}

static epi_value filter(epi_ctx *cx, const epi_value *a, int option) {
    const int64_t most = a[2].integer > 0 ? a[2].integer : INT64_MAX;
    const epi_value *items = a[1].box->items;
    value_list kept = {0};
    for (int k = 0; k < epi_length(cx, a[1]) && kept.count < most; k++)
        if (epi_truth(cx, epi_apply(cx, a[0], &items[k], 1))) EPI_APPEND(cx, kept, items[k]);
    return selection(cx, kept.items, kept.count, a[1]);
}

static epi_value fold(epi_ctx *cx, const epi_value *a, int option) {
    epi_value result = a[1];
    for (int k = 0; k < epi_length(cx, a[2]); k++)
        result = epi_apply(cx, a[0], (const epi_value[]){result, a[2].box->items[k]}, 2);
    return result;
}

static epi_value iterate(epi_ctx *cx, const epi_value *a, int option) {
    if (a[1].integer < 2)
        epi_raise(cx, "iterate needs a length of at least 2, not %d", (int)a[1].integer);
    epi_box *box = epi_container_new(cx, (size_t)epi_checked_length(cx, a[1].integer));
    for (uint32_t k = 0; k < box->count; k++)
        box->items[k] = k ? epi_apply(cx, a[0], &box->items[k - 1], 1) : a[2];
    return epi_array_in(cx, box);
}

/* The static types that a letter cannot say. */

static const epi_type *array_of_first(epi_ctx *cx, const epi_type *const *t, int count) {
    return epi_type_array(cx, t[0], -1);
}

static const epi_type *array_of_second(epi_ctx *cx, const epi_type *const *t, int count) {
    return epi_type_array(cx, t[1], -1);
}

static const epi_type *sequence_type(epi_ctx *cx, const epi_type *const *t, int count) {
    return epi_type_array(cx, epi_type_lub(cx, t[0], t[1]), -1);
}

static const epi_type *array_element(const epi_type *type) {
    return type->kind == EPI_ARRAY ? type->element : type;
}

static const epi_type *joined_type(epi_ctx *cx, const epi_type *const *t, int count) {
    const epi_type *first = array_element(t[0]);
    return epi_type_array(
        cx, count == 1 ? array_element(first) : epi_type_lub(cx, first, array_element(t[1])), -1);
}

static const epi_type *result_of(const epi_type *f) { return f->element ? f->element : f; }

static const epi_type *map_type(epi_ctx *cx, const epi_type *const *t, int count) {
    return epi_type_array(cx, result_of(t[0]), -1);
}

static const epi_type *filter_type(epi_ctx *cx, const epi_type *const *t, int count) {
    return epi_type_array(cx, array_element(t[1]), -1);
}

static const epi_type *fold_type(epi_ctx *cx, const epi_type *const *t, int count) {
    return epi_type_lub(cx, result_of(t[0]), t[1]);
}

static const epi_type *iterate_type(epi_ctx *cx, const epi_type *const *t, int count) {
    return epi_type_array(cx, epi_type_lub(cx, result_of(t[0]), t[2]), -1);
}

const epi_builtin epi_array_functions[] = {
    {"repeat", "i*>?", repeat, .type = array_of_second},
    {"emptyArray", "*>?", array_type, EPI_EMPTY, array_of_first},
    {"arrayType", "*>?", array_type, EPI_ANY_LENGTH, array_of_first},
    {NULL, "*i>?", array_type, .type = array_of_first},
    {"createSequence", "**i>?", sequence, .type = sequence_type},
    {"concatenate", "a>?", epi_builtin_concatenate, .type = joined_type},
    {NULL, "aa>?", epi_builtin_concatenate, .type = joined_type},
    {"subarray", "aii>A", epi_builtin_subarray},
    {"sum", "a>e", sum},
    {NULL, "m>e", sum},
    {"sort", "a>0", sort, EPI_LESS},
    {"sortAscending", "a>0", sort, EPI_LESS},
    {"sortDescending", "a>0", sort, EPI_GREATER},
    {"find", "B>a", find},
    {NULL, "a*>a", find},
    {"map", "fa>?", map, .type = map_type},
    {"filter", "fa>?", filter, .type = filter_type},
    {NULL, "fai>?", filter, .type = filter_type},
    {"fold", "f*a>?", fold, .type = fold_type},
    {"iterate", "fi*>?", iterate, .type = iterate_type},
    {0},
};
