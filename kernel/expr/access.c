/* The postfix forms: indices, calls, fields and methods. */
#include "kernel/expr/builtin.h"

static int index_within(epi_ctx *cx, epi_value index, int size, const char *what, epi_value whole) {
    if (index.kind == EPI_DOUBLE) index = epi_narrowed(EPI_INT, index.real);
    if (index.kind != EPI_INT)
        epi_raise(cx, "an index must be an int, not %s%s", epi_describe(cx, index),
                  epi_whole_advice(index));
    if (index.integer < 0 || index.integer >= size)
        epi_raise(cx, "index %d is out of range: %s has %d %s%s, counted from 0",
                  (int)index.integer, epi_describe(cx, whole), size, what, size == 1 ? "" : "s");
    return (int)index.integer;
}

epi_value epi_subscript(epi_ctx *cx, const epi_value *arguments, int count) {
    const epi_value v = arguments[0];
    if (v.kind == EPI_FUNCTION) return epi_apply(cx, v, arguments + 1, count - 1);
    if (v.kind == EPI_ARRAY && count == 2)
        return v.box->items[index_within(cx, arguments[1], epi_length(cx, v), "element", v)];
    if (v.kind == EPI_MATRIX && count == 3) {
        const int row = index_within(cx, arguments[1], epi_rows(v), "row", v);
        return v.box->items[row * epi_columns(v) +
                            index_within(cx, arguments[2], epi_columns(v), "column", v)];
    }
    if (!epi_is_scalar(v.kind) || count < 2 || count > 3)
        epi_raise(cx, "cannot index %s%s", epi_describe(cx, v),
                  v.kind == EPI_ARRAY    ? " so: an array takes one index, as in a(k) or a(j)(k)"
                  : v.kind == EPI_MATRIX ? " so: a matrix takes two indices, as in m(row, column)"
                                         : ", nor call it");
    for (int k = 1; k < count; k++) index_within(cx, arguments[k], 1, "element", v);
    return v;
}

static bool has_fields(epi_value v) { return v.kind == EPI_RECORD || v.kind == EPI_UNION; }

_Noreturn static void no_member(epi_ctx *cx, epi_value receiver, const char *name) {
    epi_near near = {.wanted = name};
    for (int k = 0; has_fields(receiver) && k < epi_length(cx, receiver); k++)
        epi_near_offer(&near, epi_record_label(receiver, k));
    if (!near.best) epi_builtin_suggest(EPI_METHODS, &near);
    epi_raise(cx, "%s has no %s '%s'%s", epi_describe(cx, receiver),
              has_fields(receiver) ? "field" : "method", name, epi_near_hint(cx, &near));
}

static epi_value index_field(epi_ctx *cx, epi_value field, const epi_value *arguments, int count) {
    epi_value *operands =
        memcpy(EPI_NEW(cx, epi_value, count), arguments, (size_t)count * sizeof field);
    operands[0] = field;
    return epi_subscript(cx, operands, count);
}

epi_value epi_member(epi_ctx *cx, int id, const char *name, const epi_value *arguments, int count) {
    const epi_value receiver = arguments[0];
    const int field = has_fields(receiver) ? epi_record_find(receiver, name) : -1;
    if (field >= 0 && count == 1) return receiver.box->items[field];
    if (field >= 0 && id < 0) return index_field(cx, receiver.box->items[field], arguments, count);
    const bool takes_anything = id >= 0 && epi_builtin_at(id)->signature[0] == '*';
    if (receiver.kind == EPI_OBJECT && receiver.integer && !takes_anything) {
        if (!cx->objects)
            epi_raise(cx, "'%s' of an element of the model cannot be read here", name);
        return cx->objects->member(cx->objects, cx, receiver, name, arguments + 1, count - 1);
    }
    if (id < 0) no_member(cx, receiver, name);
    return epi_builtin_call(cx, id, arguments, count);
}

epi_value epi_call_method(epi_ctx *cx, const char *name, const epi_value *arguments, int count) {
    return epi_member(cx, epi_builtin_find(EPI_METHODS, EPI_DIALECT_PLAIN, name), name, arguments,
                      count);
}
