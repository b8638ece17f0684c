/* Making the tokens that hold others: arrays, matrices and records. */
#include "kernel/value/layout.h"

#include <stdlib.h>

enum { DEEPEST = 200, HEAVIEST = 4 * EPI_MAX_ELEMENTS };

static epi_summary *summary(epi_box *box) { return epi_box_bytes(box); }

static epi_summary summary_of(epi_value v) {
    if (v.kind < EPI_STRING) return (epi_summary){1};
    if (v.kind == EPI_STRING) return (epi_summary){1 + (uint32_t)(v.box->size / sizeof v)};
    return v.kind == EPI_MATRIX ? (epi_summary){v.box->count} : *summary(v.box);
}

epi_value epi_container(epi_ctx *cx, epi_kind kind, uint32_t detail, epi_box *box) {
    uint64_t weight = 1;
    int depth = 0;
    for (uint32_t k = 0; k < box->count; k++) {
        const epi_summary item = summary_of(box->items[k]);
        weight += item.weight;
        if (item.depth > depth) depth = item.depth;
    }
    if (depth >= DEEPEST) epi_raise(cx, "a value is nested more than %d deep", DEEPEST);
    if (weight > HEAVIEST)
        epi_raise(cx, "a value is too large: the limit is %d elements in all", HEAVIEST);
    *summary(box) = (epi_summary){(uint32_t)weight, (uint16_t)(depth + 1), EPI_GENERAL};
    return (epi_value){.kind = kind, .detail = detail, .box = box};
}

static epi_box *filled(epi_box *box, const epi_value *items, int count) {
    if (count) memcpy(box->items, items, (size_t)count * sizeof *items);
    return box;
}

/* Converts the items to their least upper bound, and returns its kind. */
static epi_kind unify(epi_ctx *cx, epi_box *box) {
    const epi_kind first = epi_kind_of(box->items[0]);
    uint32_t alike = 1;
    while (alike < box->count && epi_kind_of(box->items[alike]) == first) alike++;
    if (alike == box->count && (first <= EPI_STRING || alike == 1)) return first;
    const epi_type *bound = epi_type_basic(EPI_UNKNOWN);
    for (uint32_t k = 0; k < box->count; k++)
        bound = epi_type_lub(cx, bound, epi_type_of(cx, box->items[k]));
    for (uint32_t k = 0; k < box->count; k++) box->items[k] = epi_convert(cx, box->items[k], bound);
    return bound->kind;
}

int epi_checked_length(epi_ctx *cx, int64_t length) {
    if (length < 0 || length > EPI_MAX_ELEMENTS)
        epi_raise(cx, "cannot make %lld elements: the number must be from 0 to %d",
                  (long long)length, EPI_MAX_ELEMENTS);
    return (int)length;
}

epi_value epi_array_in(epi_ctx *cx, epi_box *box) {
    if (!box->count) return epi_empty_array(cx, epi_nil());
    const epi_kind element = unify(cx, box);
    const epi_value array = epi_container(cx, EPI_ARRAY, EPI_FILLED, box);
    summary(box)->element = (uint16_t)element;
    return array;
}

epi_value epi_array(epi_ctx *cx, const epi_value *items, int count) {
    epi_box *box = epi_container_new(cx, (size_t)epi_checked_length(cx, count));
    return epi_array_in(cx, filled(box, items, count));
}

epi_value epi_hollow_array(epi_ctx *cx, epi_value like, uint32_t detail) {
    epi_box *box = filled(epi_container_new(cx, 1), &like, 1);
    const epi_value array = epi_container(cx, EPI_ARRAY, detail, box);
    summary(box)->element = (uint16_t)epi_kind_of(like);
    return array;
}

epi_value epi_empty_array(epi_ctx *cx, epi_value like) {
    return epi_hollow_array(cx, like, EPI_EMPTY);
}

epi_value epi_repeat(epi_ctx *cx, epi_value v, int count) {
    if (!epi_checked_length(cx, count)) return epi_empty_array(cx, v);
    epi_box *box = epi_container_new(cx, (size_t)count);
    for (int k = 0; k < count; k++) box->items[k] = v;
    const epi_value array = epi_container(cx, EPI_ARRAY, EPI_FILLED, box);
    summary(box)->element = (uint16_t)epi_kind_of(v);
    return array;
}

epi_value epi_tuple(epi_ctx *cx, const epi_value *items, int count) {
    epi_box *box = filled(epi_container_new(cx, (size_t)count), items, count);
    return epi_container(cx, EPI_ARRAY, EPI_FILLED, box);
}

epi_kind epi_element_kind(epi_value v) {
    return v.kind == EPI_MATRIX ? v.box->items[0].kind : (epi_kind)summary(v.box)->element;
}

epi_value epi_map_items(epi_ctx *cx, epi_value v, int count,
                        epi_value (*change)(epi_ctx *cx, epi_value item, const void *arg),
                        const void *arg) {
    epi_box *box = NULL;
    for (int k = 0; k < count; k++) {
        const epi_value old = v.box->items[k], item = change(cx, old, arg);
        if (item.kind == old.kind && item.detail == old.detail && item.integer == old.integer)
            continue;
        if (!box)
            box =
                filled(epi_box_new(cx, v.box->count, v.box->size), v.box->items, (int)v.box->count);
        box->items[k] = item;
    }
    if (!box) return v;
    if (v.kind == EPI_MATRIX) return epi_matrix_in(cx, box, epi_columns(v));
    if (v.kind != EPI_ARRAY) return epi_container(cx, v.kind, v.detail, box);
    return v.detail == EPI_FILLED ? epi_array_in(cx, box)
                                  : epi_hollow_array(cx, box->items[0], v.detail);
}

epi_box *epi_matrix_new(epi_ctx *cx, int64_t rows, int64_t columns) {
    if (rows < 1 || columns < 1)
        epi_raise(cx, "a matrix needs at least one row and one column, not %lld and %lld",
                  (long long)rows, (long long)columns);
    return epi_box_new(cx, (size_t)epi_checked_length(cx, rows * columns), 0);
}

epi_value epi_matrix_in(epi_ctx *cx, epi_box *box, int columns) {
    for (uint32_t k = 0; k < box->count; k++) {
        const epi_value item = box->items[k];
        if (item.kind == EPI_SMOOTH) box->items[k] = epi_double(epi_real(cx, item));
        if (item.kind == EPI_NIL || !epi_is_scalar(item.kind))
            epi_raise(cx, "a matrix cannot hold %s; an array {...} can", epi_describe(cx, item));
    }
    const epi_type *element = epi_type_basic(unify(cx, box));
    if (epi_type_matrix(cx, element)->element != element)
        epi_raise(cx,
                  "the elements of a matrix must all be boolean, int, long, double, complex or "
                  "fixedpoint, but these are %s",
                  element->kind == EPI_SCALAR ? "of types that do not mix"
                                              : epi_type_print(cx, element));
    return (epi_value){.kind = EPI_MATRIX, .detail = (uint32_t)columns, .box = box};
}

epi_value epi_matrix(epi_ctx *cx, const epi_value *items, int rows, int columns) {
    epi_box *box = epi_matrix_new(cx, rows, columns);
    return epi_matrix_in(cx, filled(box, items, (int)box->count), columns);
}

epi_value epi_identity(epi_ctx *cx, epi_value like, int size) {
    epi_box *box = epi_matrix_new(cx, size, size);
    const epi_value zero = epi_zero(cx, like), one = epi_one(cx, like);
    for (int k = 0; k < size * size; k++) box->items[k] = k % (size + 1) ? zero : one;
    return epi_matrix_in(cx, box, size);
}

typedef struct {
    const char *label;
    epi_value value;
} field;

static int by_label(const void *a, const void *b) {
    return strcmp(((const field *)a)->label, ((const field *)b)->label);
}

/* The offset of each label, and then the labels. */
static epi_value pack_labels(epi_ctx *cx, const field *fields, int count) {
    size_t at = (size_t)count * sizeof(uint32_t), size = at + 1;
    for (int k = 0; k < count; k++) size += strlen(fields[k].label) + 1;
    epi_box *box = epi_box_new(cx, 0, size);
    uint32_t *offsets = epi_box_bytes(box);
    char *bytes = epi_box_bytes(box);
    for (int k = 0; k < count; k++) {
        offsets[k] = (uint32_t)at;
        at = (size_t)(stpcpy(bytes + at, fields[k].label) - bytes) + 1;
    }
    bytes[at] = '\0';
    return (epi_value){.kind = EPI_STRING, .box = box};
}

epi_value epi_record(epi_ctx *cx, const char *const *labels, const epi_value *fields, int count,
                     epi_record_order order) {
    field *all = EPI_NEW(cx, field, count);
    for (int k = 0; k < count; k++) all[k] = (field){labels[k], fields[k]};
    if (order == EPI_SORTED) qsort(all, (size_t)count, sizeof *all, by_label);
    epi_box *box = epi_container_new(cx, (size_t)count + 1);
    for (int k = 0; k < count; k++) box->items[k] = all[k].value;
    box->items[count] = pack_labels(cx, all, count);
    if (order == EPI_ORDERED) qsort(all, (size_t)count, sizeof *all, by_label);
    for (int k = 1; k < count; k++)
        if (epi_same(all[k - 1].label, all[k].label))
            epi_raise(cx, "the label '%s' is repeated in a record", all[k].label);
    return epi_container(cx, EPI_RECORD, order, box);
}

epi_value epi_record_like(epi_ctx *cx, epi_value like, const epi_value *fields) {
    const int count = epi_length(cx, like);
    epi_box *box = filled(epi_container_new(cx, (size_t)count + 1), fields, count);
    box->items[count] = like.box->items[count];
    return epi_container(cx, like.kind, like.detail, box);
}

const char *epi_record_label(epi_value record, int index) {
    const void *bytes = epi_box_bytes(record.box->items[record.box->count - 1].box);
    return (const char *)bytes + ((const uint32_t *)bytes)[index];
}

int epi_record_find(epi_value record, const char *label) {
    for (int k = 0; k < (int)record.box->count - 1; k++)
        if (epi_same(epi_record_label(record, k), label)) return k;
    return -1;
}
