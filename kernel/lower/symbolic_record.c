/* Records of symbolic values, with the rules of tokens. */
#include "kernel/lower/symbolic.h"

#include "kernel/value/layout.h"

#include <stdlib.h>

static int terms_in(epi_symbolic w) { return w.array ? w.array->count : 1; }

static int by_label(const void *a, const void *b) {
    return strcmp(((const epi_symbolic_field *)a)->label, ((const epi_symbolic_field *)b)->label);
}

epi_symbolic_field *epi_symbolic_new_fields(epi_tape *tape, int count) {
    return epi_tape_alloc(tape, (size_t)count, sizeof(epi_symbolic_field));
}

epi_symbolic epi_symbolic_record(epi_tape *tape, epi_symbolic_field *fields, int count,
                                 epi_record_order order) {
    int size = 0;
    for (int k = 0; k < count; k++) {
        size += terms_in(fields[k].value);
        if ((!fields[k].value.term && !fields[k].value.array) || size > EPI_MOST_SYMBOLIC_TERMS)
            return epi_symbolic_unknown();
    }
    if (!count) return epi_symbolic_unknown();
    if (order == EPI_SORTED) qsort(fields, (size_t)count, sizeof *fields, by_label);
    epi_symbolic_array *record = epi_tape_alloc(tape, 1, sizeof *record);
    epi_term *terms = epi_tape_alloc(tape, (size_t)size, sizeof *terms);
    *record = (epi_symbolic_array){EPI_UNKNOWN, size, .terms = terms, .fields = fields, count,
                                   order,       tape};
    for (const epi_symbolic_field *f = fields; f < fields + count; f++)
        for (int i = 0; i < terms_in(f->value); i++)
            *terms++ = f->value.array ? f->value.array->terms[i] : f->value.term;
    return (epi_symbolic){EPI_RECORD, 0, record};
}

/* The labels are copied, since a token may move. */
epi_symbolic epi_symbolic_constant_record(epi_tape *tape, epi_value v) {
    const int count = (int)v.box->count - 1;
    epi_symbolic_field *fields = epi_symbolic_new_fields(tape, count);
    for (int k = 0; k < count; k++) {
        const size_t size = strlen(epi_record_label(v, k)) + 1;
        fields[k].label = memcpy(epi_tape_alloc(tape, size, 1), epi_record_label(v, k), size);
        fields[k].value = epi_symbolic_constant(tape, v.box->items[k]);
    }
    return epi_symbolic_record(tape, fields, count, v.detail);
}

epi_symbolic epi_symbolic_field_of(epi_symbolic w, const char *label) {
    for (int k = 0; w.array && k < w.array->field_count; k++)
        if (epi_same(w.array->fields[k].label, label)) return w.array->fields[k].value;
    return epi_symbolic_unknown();
}

epi_symbolic epi_symbolic_with_terms(epi_tape *tape, epi_symbolic like, const epi_term *terms) {
    if (!like.array) return (epi_symbolic){like.kind, *terms};
    const epi_symbolic_array *shape = like.array;
    if (like.kind != EPI_RECORD) {
        epi_symbolic *items = epi_tape_alloc(tape, (size_t)shape->count, sizeof *items);
        for (int i = 0; i < shape->count; i++) items[i] = (epi_symbolic){shape->element, terms[i]};
        return epi_symbolic_gather(tape, items, shape->count, shape->columns);
    }
    epi_symbolic_field *fields = epi_symbolic_new_fields(tape, shape->field_count);
    for (int k = 0; k < shape->field_count; terms += terms_in(fields[k++].value)) {
        fields[k].label = shape->fields[k].label;
        fields[k].value = epi_symbolic_with_terms(tape, shape->fields[k].value, terms);
    }
    return epi_symbolic_record(tape, fields, shape->field_count, shape->order);
}

epi_value epi_symbolic_record_token(epi_ctx *cx, epi_symbolic w, epi_term_reader *read,
                                    const void *user) {
    const int count = w.array->field_count;
    const char **labels = EPI_NEW(cx, const char *, count);
    epi_value *values = EPI_NEW(cx, epi_value, count);
    for (int k = 0; k < count; k++) {
        labels[k] = w.array->fields[k].label;
        values[k] = epi_symbolic_token(cx, w.array->fields[k].value, read, user);
    }
    return epi_record(cx, labels, values, count, w.array->order);
}

epi_value epi_symbolic_part(const epi_symbolic_array *shape, epi_value whole, int index) {
    if (!shape->fields) {
        const bool fits = shape->columns
                              ? whole.kind == EPI_MATRIX && epi_columns(whole) == shape->columns
                              : whole.kind == EPI_ARRAY && whole.detail == EPI_FILLED;
        if (!fits || (int)whole.box->count != shape->count) return epi_absent();
        return whole.box->items[index].kind == shape->element ? whole.box->items[index]
                                                              : epi_absent();
    }
    int k = 0;
    while (index >= terms_in(shape->fields[k].value)) index -= terms_in(shape->fields[k++].value);
    if (whole.kind != EPI_RECORD || whole.detail != shape->order ||
        (int)whole.box->count != shape->field_count + 1 ||
        !epi_same(epi_record_label(whole, k), shape->fields[k].label))
        return epi_absent();
    const epi_symbolic field = shape->fields[k].value;
    const epi_value v = whole.box->items[k];
    if (field.array) return epi_symbolic_part(field.array, v, index);
    return v.kind == field.kind ? v : epi_absent();
}

/* Fields that the type lacks stay as they are. */
epi_symbolic epi_symbolic_convert_fields(epi_symbolic w, const epi_type *type) {
    epi_tape *tape = w.array->tape;
    const int count = w.array->field_count;
    epi_symbolic_field *fields = epi_symbolic_new_fields(tape, count);
    int found = 0;
    bool is_same = true;
    for (int k = 0; k < count; k++) {
        const epi_symbolic_field old = w.array->fields[k];
        const epi_type *wanted = epi_type_field(type, old.label);
        fields[k] = (epi_symbolic_field){old.label, epi_symbolic_convert(old.value, wanted)};
        found += wanted != NULL;
        is_same &=
            fields[k].value.kind == old.value.kind && fields[k].value.array == old.value.array;
    }
    if (found < type->count) return epi_symbolic_unknown();
    return is_same ? w : epi_symbolic_record(tape, fields, count, w.array->order);
}

/* Of the fields that both have. */
epi_symbolic epi_symbolic_on_fields(epi_tape *tape, epi_dialect dialect, epi_operator op,
                                    epi_symbolic a, epi_symbolic b) {
    if (op > EPI_MODULO || a.kind != b.kind) return epi_symbolic_unknown();
    epi_symbolic_field *fields = epi_symbolic_new_fields(tape, a.array->field_count);
    int count = 0;
    for (int k = 0; k < a.array->field_count; k++) {
        const epi_symbolic_field left = a.array->fields[k];
        const epi_symbolic right = epi_symbolic_field_of(b, left.label);
        if (right.kind == EPI_UNKNOWN) continue;
        fields[count++] = (epi_symbolic_field){
            left.label, epi_symbolic_binary_in(tape, dialect, op, left.value, right)};
    }
    return epi_symbolic_record(tape, fields, count, a.array->order);
}

epi_symbolic epi_symbolic_select_fields(epi_tape *tape, epi_symbolic condition, epi_symbolic a,
                                        epi_symbolic b) {
    const int count = a.array->field_count;
    if (count != b.array->field_count || a.array->order != b.array->order)
        return epi_symbolic_unknown();
    epi_symbolic_field *fields = epi_symbolic_new_fields(tape, count);
    for (int k = 0; k < count; k++) {
        const epi_symbolic_field yes = a.array->fields[k], no = b.array->fields[k];
        if (!epi_same(yes.label, no.label)) return epi_symbolic_unknown();
        fields[k] = (epi_symbolic_field){yes.label,
                                         epi_symbolic_select(tape, condition, yes.value, no.value)};
    }
    return epi_symbolic_record(tape, fields, count, a.array->order);
}
