/* Where tokens and types meet: the type of a token, a token of a type, and conversion. */
#include "kernel/value/fix.h"
#include "kernel/value/layout.h"

static const epi_type **types_of(epi_ctx *cx, const epi_value *items, int count) {
    const epi_type **types = EPI_NEW(cx, const epi_type *, count);
    for (int k = 0; k < count; k++) types[k] = epi_type_of(cx, items[k]);
    return types;
}

static bool has_parts(epi_kind kind) { return kind >= EPI_ARRAY && kind <= EPI_FUNCTION; }

static const epi_type *type_of_array(epi_ctx *cx, epi_value v) {
    const epi_type *element = epi_type_basic(epi_element_kind(v));
    if (has_parts(element->kind)) {
        element = epi_type_basic(EPI_UNKNOWN);
        for (uint32_t k = 0; k < v.box->count; k++)
            element = epi_type_lub(cx, element, epi_type_of(cx, v.box->items[k]));
    }
    return epi_type_array(cx, element, v.detail == EPI_ANY_LENGTH ? -1 : epi_length(cx, v));
}

static const epi_type *type_of_record(epi_ctx *cx, epi_value v) {
    const int count = epi_length(cx, v);
    const char **labels = EPI_NEW(cx, const char *, count);
    for (int k = 0; k < count; k++) labels[k] = epi_record_label(v, k);
    return epi_type_labelled(cx, v.kind, labels, types_of(cx, v.box->items, count), count);
}

static const epi_type *type_of_function(epi_ctx *cx, epi_value v) {
    const int count = (int)v.detail;
    const epi_type **types =
        types_of(cx, v.box->items[EPI_FUNCTION_SIGNATURE].box->items, count + 1);
    return epi_type_function(cx, types, count, types[count]);
}

const epi_type *epi_type_of(epi_ctx *cx, epi_value v) {
    switch (v.kind) {
    case EPI_ARRAY: return type_of_array(cx, v);
    case EPI_MATRIX: return epi_type_matrix(cx, epi_type_basic(epi_element_kind(v)));
    case EPI_RECORD:
    case EPI_UNION: return type_of_record(cx, v);
    case EPI_FUNCTION: return type_of_function(cx, v);
    default: return epi_type_basic(epi_kind_of(v));
    }
}

/* There is room for one more at the end. */
static epi_value *member_examples(epi_ctx *cx, const epi_type *type) {
    epi_value *examples = EPI_NEW(cx, epi_value, type->count + 1);
    for (int k = 0; k < type->count; k++) examples[k] = epi_type_example(cx, type->members[k]);
    return examples;
}

static epi_value function_example(epi_ctx *cx, const epi_type *type) {
    epi_value *signature = member_examples(cx, type);
    signature[type->count] = epi_type_example(cx, type->element);
    const epi_value text = epi_string(cx, epi_type_print(cx, type));
    epi_box *box = epi_container_new(cx, EPI_FUNCTION_CAPTURES);
    for (int k = 0; k < EPI_FUNCTION_CAPTURES; k++) box->items[k] = epi_absent();
    box->items[EPI_FUNCTION_SIGNATURE] = epi_tuple(cx, signature, type->count + 1);
    box->items[EPI_FUNCTION_TEXT] = epi_tuple(cx, &text, 1);
    return epi_container(cx, EPI_FUNCTION, (uint32_t)type->count, box);
}

epi_value epi_type_example(epi_ctx *cx, const epi_type *type) {
    epi_value v;
    switch (type->kind) {
    case EPI_UNKNOWN:
    case EPI_NIL:
    case EPI_SCALAR:
    case EPI_GENERAL: return epi_nil_of(type->kind);
    case EPI_COMPLEX: return epi_complex(cx, 0, 0);
    case EPI_FIX: return epi_fix(cx, 0, 1, 1);
    case EPI_STRING: return epi_string(cx, "");
    case EPI_ARRAY:
        v = epi_type_example(cx, type->element);
        return type->count < 0 ? epi_hollow_array(cx, v, EPI_ANY_LENGTH)
                               : epi_repeat(cx, v, type->count);
    case EPI_MATRIX:
        if (!type->element) return epi_nil_of(EPI_MATRIX);
        v = epi_type_example(cx, type->element);
        return epi_matrix(cx, &v, 1, 1);
    case EPI_RECORD:
    case EPI_UNION:
        v = epi_record(cx, type->labels, member_examples(cx, type), type->count, EPI_SORTED);
        v.kind = type->kind;
        return v;
    case EPI_FUNCTION: return function_example(cx, type);
    default: return (epi_value){.kind = type->kind};
    }
}

_Noreturn static void cannot_convert(epi_ctx *cx, epi_value v, const epi_type *type) {
    epi_raise(cx, "cannot convert %s to %s%s", epi_describe(cx, v), epi_type_print(cx, type),
              epi_is_whole(type->kind) ? epi_whole_advice(v) : "");
}

static epi_value convert_item(epi_ctx *cx, epi_value item, const void *type) {
    return epi_convert(cx, item, type);
}

static epi_value to_array(epi_ctx *cx, epi_value v, const epi_type *type) {
    if (epi_is_nil(v)) return v;
    const int length = v.kind == EPI_ARRAY ? epi_length(cx, v) : 1;
    if (type->count >= 0 && type->count != length) cannot_convert(cx, v, type);
    if (v.kind != EPI_ARRAY) return epi_repeat(cx, epi_convert(cx, v, type->element), 1);
    const epi_kind element = type->element->kind;
    if (element == EPI_GENERAL || (element == epi_element_kind(v) && !has_parts(element))) return v;
    return epi_map_items(cx, v, (int)v.box->count, convert_item, type->element);
}

static epi_value to_matrix(epi_ctx *cx, epi_value v, const epi_type *type) {
    if (!epi_type_may_fit(cx, epi_type_of(cx, v), type)) cannot_convert(cx, v, type);
    if (!type->element) return v;
    if (v.kind != EPI_MATRIX) {
        const epi_value element = epi_convert(cx, v, type->element);
        return epi_matrix(cx, &element, 1, 1);
    }
    if (epi_element_kind(v) == type->element->kind) return v;
    return epi_map_items(cx, v, epi_length(cx, v), convert_item, type->element);
}

typedef struct {
    epi_value record;
    const epi_type *type;
    int *next;
} field_walk;

static epi_value convert_field(epi_ctx *cx, epi_value field, const void *arg) {
    const field_walk *walk = arg;
    const char *label = epi_record_label(walk->record, (*walk->next)++);
    const epi_type *type = epi_type_field(walk->type, label);
    if (!type && walk->type->kind == EPI_UNION) cannot_convert(cx, walk->record, walk->type);
    return type ? epi_convert(cx, field, type) : field;
}

static epi_value to_record(epi_ctx *cx, epi_value v, const epi_type *type) {
    if (v.kind != type->kind) cannot_convert(cx, v, type);
    int found = 0;
    for (int k = 0; k < epi_length(cx, v); k++)
        found += epi_type_field(type, epi_record_label(v, k)) != NULL;
    if (type->kind == EPI_RECORD && found < type->count) cannot_convert(cx, v, type);
    return epi_map_items(cx, v, epi_length(cx, v), convert_field,
                         &(field_walk){v, type, &(int){0}});
}

static epi_value to_simple(epi_ctx *cx, epi_value v, const epi_type *type) {
    if (v.kind == EPI_DOUBLE && epi_is_whole(type->kind) && epi_kind_holds(type->kind, v.real))
        return epi_narrowed(type->kind, v.real);
    if (!epi_kind_fits(v.kind, type->kind)) cannot_convert(cx, v, type);
    switch (type->kind) {
    case EPI_SCALAR: return v;
    case EPI_STRING: return epi_string(cx, epi_print(cx, v));
    case EPI_COMPLEX: return epi_complex(cx, epi_real(cx, v), 0);
    case EPI_DOUBLE: return epi_double(epi_real(cx, v));
    case EPI_FLOAT: return epi_float(epi_real(cx, v));
    default: return epi_whole(type->kind, v.integer);
    }
}

epi_value epi_convert(epi_ctx *cx, epi_value v, const epi_type *type) {
    const epi_kind to = type->kind;
    if ((to == epi_kind_of(v) && !has_parts(to)) || to == EPI_GENERAL || to == EPI_UNKNOWN)
        return v;
    if (v.kind == EPI_NIL) return to <= EPI_STRING && to != EPI_OBJECT ? epi_nil_of(to) : v;
    switch (to) {
    case EPI_ARRAY: return to_array(cx, v, type);
    case EPI_MATRIX: return to_matrix(cx, v, type);
    case EPI_RECORD:
    case EPI_UNION: return to_record(cx, v, type);
    case EPI_FUNCTION:
        if (!epi_type_fits(epi_type_of(cx, v), type)) cannot_convert(cx, v, type);
        return v;
    default: return to_simple(cx, v, type);
    }
}

epi_value epi_convert_inferred(epi_ctx *cx, epi_value v, const epi_type *type) {
    const bool has_outgrown = v.kind == EPI_DOUBLE && epi_is_whole(type->kind) &&
                              !epi_kind_holds(type->kind, trunc(v.real));
    return has_outgrown ? v : epi_convert(cx, v, type);
}

const epi_type *epi_type_real(epi_ctx *cx, const epi_type *type) {
    if (epi_is_whole(type->kind)) return epi_type_basic(EPI_DOUBLE);
    if (type->kind == EPI_ARRAY)
        return epi_type_array(cx, epi_type_real(cx, type->element), type->count);
    if (type->kind == EPI_MATRIX && type->element)
        return epi_type_matrix(cx, epi_type_real(cx, type->element));
    if (type->kind != EPI_RECORD) return type;
    const epi_type **fields = EPI_NEW(cx, const epi_type *, type->count);
    for (int k = 0; k < type->count; k++) fields[k] = epi_type_real(cx, type->members[k]);
    return epi_type_record(cx, type->labels, fields, type->count);
}

bool epi_type_may_fit(epi_ctx *cx, const epi_type *type, const epi_type *wanted) {
    return epi_type_fits(type, wanted) || (epi_type_equal(type, epi_type_real(cx, type)) &&
                                           epi_type_fits(type, epi_type_real(cx, wanted)));
}
